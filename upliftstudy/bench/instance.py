"""One realization or split of a data set, as the protocol sees it."""

import zlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from upliftstudy.metrics.sample import Flags, Floats, Indices, Sample

TreatmentDesign: TypeAlias = Literal["randomized", "confounded", "mixed"]
Item = TypeVar("Item", bound=np.generic)


def generator(seed: int, *labels: str | int) -> np.random.Generator:
    """A random stream that depends only on the study's seed and on what it is for."""
    return np.random.default_rng([seed, *(zlib.crc32(str(label).encode()) for label in labels)])


@dataclass(frozen=True)
class Instance:
    name: str
    features: pl.DataFrame
    """Numeric columns, and text columns for categories. Nulls are gaps."""
    sample: Sample
    """Its propensity is the known one. Where there is none, the protocol fits one."""
    design: TreatmentDesign
    rows: Indices | None = None
    """An identifier for each row: the person, or the row's place in its file."""
    test: Flags | None = None
    """People that the data set sets aside. Only the disjoint protocol judges on them, and nothing is fitted on them."""
    stream: str | None = None
    """Seeds the instance in place of a name that may change, such as its file's."""
    clusters: Indices | None = None
    """Rows with one number stay in one fold."""

    def random(self, seed: int, *labels: str | int) -> np.random.Generator:
        return generator(seed, self.stream or self.name, *labels)

    @property
    def ids(self) -> Indices:
        return np.arange(len(self.sample)) if self.rows is None else self.rows

    @property
    def working_rows(self) -> Indices:
        return np.arange(len(self.sample)) if self.test is None else np.flatnonzero(~self.test)

    @property
    def test_rows(self) -> Indices:
        return np.empty(0, dtype=np.intp) if self.test is None else np.flatnonzero(self.test)

    @property
    def categorical(self) -> tuple[bool, ...]:
        return tuple(dtype == pl.String for dtype in self.features.dtypes)

    @cached_property
    def matrix(self) -> Floats:
        """The features as numbers, with NaN for gaps and each category as its alphabetical rank."""
        coded = self.features.with_columns(pl.col(pl.String).rank("dense")).cast(pl.Float64)
        return np.ascontiguousarray(coded.to_numpy())

    def take(self, rows: Indices) -> "Instance":
        return replace(
            self,
            features=self.features[rows],
            sample=self.sample.take(rows),
            rows=self.ids[rows],
            test=taken(self.test, rows),
            clusters=taken(self.clusters, rows),
        )


def taken(column: NDArray[Item] | None, rows: Indices | Flags) -> NDArray[Item] | None:
    return None if column is None else column[rows]


def numbered_features(matrix: Floats) -> pl.DataFrame:
    return pl.DataFrame({f"x{column + 1}": matrix[:, column] for column in range(matrix.shape[1])})


def strata(sample: Sample) -> Indices:
    """Treatment, crossed with the outcome where it is binary."""
    return sample.treated.astype(np.intp) + (2 * sample.outcome.astype(np.intp) if sample.binary else 0)
