"""The one bootstrap of a holdout. It knows nothing of what is measured: a kernel is a function from counts to vectors.

`resample` runs several kernels side by side, and keeps only running moments. `Bootstrap` runs one at a time on the same
draws and keeps its replicates, for kernels that are too large to be held together. Both end in `BootstrapMoments`.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from upliftstudy.errors import InputError
from upliftstudy.holdout.draws import Counts, bytes_drawn, draws
from upliftstudy.holdout.floors import Floor
from upliftstudy.holdout.moments import BootstrapMoments as BootstrapMoments
from upliftstudy.holdout.moments import Kept
from upliftstudy.holdout.skew import Probes
from upliftstudy.inference.interval import MIN_UNITS, Settings
from upliftstudy.metrics.sample import Floats
from upliftstudy.predictions.predictions import Predictions
from upliftstudy.predictions.threads import in_threads
from upliftstudy.progress import progress

Vectors: TypeAlias = dict[Hashable, Floats]

OUT_OF_FOLD = 2**0.5
"""Each row also helped to fit the other folds' scores, which can double the variance. The bootstrap cannot see that."""
LEFT_OUT_GROUPS = 10
MOST_KEPT_REPLICATES = 20_000
MOST_BYTES_OF_DRAWS = 64_000_000


@dataclass(frozen=True)
class Resampled:
    """Named vectors, such as a metric of each model: their exact values, and their values on resamples."""

    exact: Vectors
    resampled: Callable[[Counts], Vectors]
    """From how often each row is drawn to the vectors (replicates × length)."""
    floors: dict[Hashable, Floor] = field(default_factory=dict)
    widening: float = 1
    keeps: dict[Hashable, Kept] = field(default_factory=dict)
    """For the vectors that do not need everything."""


def refuse_few_units(units: int, clustered: bool) -> None:
    if units < MIN_UNITS:
        raise InputError(f"resampling needs at least {MIN_UNITS} {'clusters' if clustered else 'rows'}; got {units}.")


def check_replicates(replicates: int) -> None:
    if replicates > MOST_KEPT_REPLICATES:
        raise InputError(f"a policy takes at most {MOST_KEPT_REPLICATES:,} replicates; got {replicates:,}.")


def widening_of(predictions: Predictions) -> float:
    return OUT_OF_FOLD if len(predictions.parts) > 1 else 1


def observe(kernels: Sequence[Resampled], counts: Counts) -> Vectors:
    with np.errstate(divide="ignore", invalid="ignore"):
        return {name: values for kernel in kernels for name, values in kernel.resampled(counts).items()}


def _draws(predictions: Predictions, replicates: int, seed: int) -> Iterator[Counts]:
    return (counts.in_clusters(predictions.clusters) for counts in draws(predictions.units, replicates, seed))


def resample(
    predictions: Predictions, kernels: Sequence[Resampled], replicates: int, seed: int
) -> dict[Hashable, BootstrapMoments]:
    """Every kernel sees the same draws, so all differences are paired."""
    units, rows, probes = predictions.units, len(predictions.sample), Probes.of(predictions)
    moments = {
        name: BootstrapMoments(
            exact, units, predictions.degrees, kernel.floors.get(name), kernel.widening, kernel.keeps.get(name, "wins")
        )
        for kernel in kernels
        for name, exact in kernel.exact.items()
    }
    # Resampled curves are known at fewer depths than exact ones. Only their deviations are used, so that cancels.
    centres = observe(kernels, Counts.once(rows))
    if probes:
        for name, values in observe(kernels, probes.counts).items():
            moments[name].add_probes(probes, values - centres[name])
    batches = in_threads(lambda counts: observe(kernels, counts), _draws(predictions, replicates, seed), rows)
    with progress("Resampling", replicates) as advance:
        for observed in batches:
            for name, values in observed.items():
                moments[name].add(values - centres[name])
            advance(len(values))
    return moments


def dealt(units: int, groups: int) -> np.typing.NDArray[np.int32]:
    """Each unit's group. Fixed, not seeded: no point estimate may depend on the seed."""
    return (np.random.default_rng(0).permutation(units) % groups).astype(np.int32)


def left_out(predictions: Predictions, kernels: Sequence[Resampled]) -> Vectors:
    """The vectors without each of a few groups of units in turn."""
    groups = min(LEFT_OUT_GROUPS, predictions.units)
    return observe(kernels, Counts(1 - np.eye(groups), dealt(predictions.units, groups)[predictions.unit_of_row]))


class Bootstrap:
    """The draws of `resample`, for one kernel after another. Their replicates can then be added and subtracted."""

    def __init__(self, predictions: Predictions, settings: Settings) -> None:
        self.units, self.degrees, self.widening = predictions.units, predictions.degrees, widening_of(predictions)
        self.rows, replicates = len(predictions.sample), min(settings.replicates, MOST_KEPT_REPLICATES)
        self._groups, self._probes = min(LEFT_OUT_GROUPS, self.units), Probes.of(predictions)
        whole_then_left_out = np.column_stack([np.ones(self._groups), 1 - np.eye(self._groups)])
        self._fixed = [Counts(whole_then_left_out, dealt(self.units, self._groups)[predictions.unit_of_row])]
        self._fixed += [self._probes.counts] if self._probes else []
        self._draw = partial(_draws, predictions, replicates, settings.seed)
        # Draws take longer to make than to use.
        small = bytes_drawn(self.units, self.rows, replicates) <= MOST_BYTES_OF_DRAWS
        self._draws = list(self._draw()) if small else None

    def batches(self) -> Iterator[Counts]:
        """The holdout itself, then without each group of units in turn, then any probes, then the resamples."""
        yield from self._fixed
        yield from self._draws or self._draw()

    def run(self, kernel: Callable[..., Floats], *by_batch: Iterable[Any]) -> Floats:
        """The kernel's values on all the batches, along the last axis. It also gets its item of each of `by_batch`."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.concatenate(list(map(kernel, self.batches(), *by_batch)), axis=-1)

    def left_out(self, exact: Floats, changes: Floats) -> Floats:
        """Groups × entries: the vector without each group of units."""
        return np.asarray(exact + changes[:, : self._groups].T)

    def moments(
        self, exact: Floats, changes: Floats, floor: Floor | None = None, by_score: bool = True, keeps: Kept = "errors"
    ) -> BootstrapMoments:
        """Of a vector, from its `changes_of` (entries × replicates). Folds widen it only if a score enters it."""
        moments = BootstrapMoments(exact, self.units, self.degrees, floor, self.widening if by_score else 1, keeps)
        resampled = sum(counts.of_group.shape[1] for counts in self._fixed) - 1
        moments.add(np.ascontiguousarray(changes[:, resampled:].T))
        if self._probes:
            moments.add_probes(self._probes, changes[:, self._groups : resampled].T)
        return moments


def changes_of(values: Floats) -> Floats:
    """What `Bootstrap.run` gave, less its value on the holdout itself. That cancels any coarseness of the kernel."""
    return np.asarray(values[..., 1:] - values[..., :1])
