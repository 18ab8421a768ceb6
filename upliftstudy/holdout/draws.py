"""Who is in each resample of a holdout."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from upliftstudy.metrics.sample import Floats, Indices

# Changing any of these changes the intervals that a seed gives.
BATCH = 100
MOST_UNGROUPED = 5000
GROUPS = 1024
"""Few enough that a batch's counts stay in the processor's cache, and enough to add little to the simulation error."""


@dataclass(frozen=True)
class Counts:
    """How often each row is drawn, in a batch of replicates. A row drawn twice counts twice."""

    of_group: Floats
    """Groups × replicates."""
    group_of_row: NDArray[np.int32]

    @classmethod
    def once(cls, rows: int) -> Self:
        """The holdout itself, as a single replicate."""
        return cls(np.ones((1, 1)), np.zeros(rows, dtype=np.int32))

    def in_clusters(self, clusters: Indices | None) -> Self:
        """From counts that were drawn for the clusters to those of their rows. So no kernel knows of clusters."""
        return self if clusters is None else replace(self, group_of_row=self.group_of_row[clusters])

    def sum(self, terms: Any) -> Floats:
        """From a CSR array of terms × rows to terms × replicates."""
        # SciPy adds up entries that share a column, so renumbering the columns is enough to pool a group.
        parts = (terms.data, self.group_of_row.take(terms.indices), terms.indptr)
        pooled = type(terms)(parts, shape=(terms.shape[0], len(self.of_group)))
        if pooled.nnz > math.prod(pooled.shape):
            # Pooling first then saves work. A dense `@` would wake BLAS threads that compete with ours.
            return np.asarray(np.einsum("tg,gr->tr", pooled.toarray(), self.of_group))
        return np.asarray(pooled @ self.of_group)


def draws(units: int, replicates: int, seed: int) -> Iterator[Counts]:
    """Many units are dealt at random into groups, afresh for each batch, and the groups are resampled.

    Random groups of independent units are independent too, so this estimates the same variance.
    """
    random, grouped = np.random.default_rng([seed, units]), units > MOST_UNGROUPED
    groups = GROUPS if grouped else units
    for start in range(0, replicates, BATCH):
        counts = [
            np.bincount(random.integers(groups, size=groups), minlength=groups)
            for _ in range(min(BATCH, replicates - start))
        ]
        dealt = random.integers(groups, size=units, dtype=np.int32) if grouped else np.arange(units, dtype=np.int32)
        yield Counts(np.ascontiguousarray(np.transpose(counts), dtype=np.float64), dealt)


def bytes_drawn(units: int, rows: int, replicates: int) -> int:
    """How much memory all the `draws` would take."""
    return 8 * replicates * (GROUPS if units > MOST_UNGROUPED else units) + 4 * rows * math.ceil(replicates / BATCH)
