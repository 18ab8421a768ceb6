"""Rows that are not independent: people who repeat, and groups that were given one treatment together.

Both show as rows that share a value of some column. Many sound columns have such rows too, so each rule below also says
what it must not be fooled by.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import lgamma
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from upliftstudy.metrics.sample import Flags, Floats, Indices

SURPRISE = 20
"""A finding's chance under independence is below exp(−20), so that thousands of columns raise no false doubt."""
FEW_REPEATS = 0.01
"""If fewer of the rows are repeats, no interval is noticeably too narrow."""
MOST_MIXING = 0.1
"""Treatment "never varies" in groups whose rows differ in arm at most this share as often as chance would have them."""
FEWEST_GROUPS, FEWEST_NAMED_GROUPS = 4, 2
"""In each arm. Fewer values are taken for versions of the treatment."""
MOST_ROWS_OF_A_PERSON = 5
"""On average. Larger groups that share their scores are taken for segments, unless their column is named like an id."""
MANY_PEOPLE = 100
ROWS_OF_A_FIRST_LOOK = 15_000

_ID = r"(_?(id|key|no|nr|num|number|code|hash|uuid))?"
_names_people = re.compile(
    rf"(g?u?u?id|obs|e_?mail_address|(\w+_)?(cust(omer)?|user|person|client|patient|subject|member|visitor|account){_ID})"
).fullmatch
_names_groups = re.compile(
    rf"(\w+_)?(cluster|store|shop|branch|site|school|class(room)?|clinic|hospital|village|city|town|county|state|region"
    rf"|market|geo|dma|zip|postcode|household|family|team|day|week|date){_ID}"
).fullmatch
_names_results = re.compile(
    r"spen[dt]|revenue|amount|price|paid|cost|discount|open|click|sales|dose|sent|received"
).search


@dataclass(frozen=True)
class Dependence:
    kind: Literal["groups", "both arms"]
    column: str | None
    """None if only their equal scores show that rows belong together."""
    groups: int
    """How many values stand in several rows."""
    rows: int
    """The rows that hold those values."""
    in_several_arms: int
    same_scores: bool
    is_label: bool
    """Whether the column could serve as the cluster."""
    values: pl.Series

    @property
    def clusters(self) -> Indices:
        """A row with a gap is a cluster of its own."""
        ranks = self.values.rank("dense").cast(pl.Int64).fill_null(0).to_numpy()
        return np.unique(np.where(ranks > 0, ranks, -np.arange(len(ranks))), return_inverse=True)[1]


def plain_name(column: str) -> str:
    return re.sub(r"\W+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", column.strip())).casefold()


def names_people(column: str) -> bool:
    return bool(_names_people(plain_name(column)))


def names_groups(column: str) -> bool:
    return bool(_names_groups(plain_name(column)))


def find_dependence(
    columns: Iterable[pl.Series], rows: "Rows", crossed_with: Iterable[pl.Series] = ()
) -> Dependence | None:
    """The dependence that ties the most rows together, and that their clusters do not already cover.

    A column that is only the arm crossed with one of `crossed_with`, as "treated-north" is, names no groups.
    """
    found = [(one, groups) for column in columns if (groups := rows.grouped(column)) and (one := groups.dependence())]
    # Clustering on the coarsest column also covers those that lie within it.
    found.sort(key=lambda pair: (not pair[0].is_label, -pair[0].rows / pair[0].groups, pair[0].column))
    for dependence, groups in found:
        if groups.named or dependence.kind != "groups" or not groups.is_arm_crossed_with(crossed_with):
            return dependence
    # Rows that share all their scores share the first, which is far quicker to look at.
    groups = None if rows.is_cleared(pl.Series(rows.first_score)) else rows.grouped(rows.score_key.alias(""))
    return groups.copies() if groups else None


def holds_fractions(column: pl.Series) -> bool:
    if column.dtype == pl.String:
        return any(cell and _is_fraction(cell) for cell in column.to_list())
    return column.dtype.is_float() and any(cell and cell % 1 > 0 for cell in column.to_list())


_is_fraction = re.compile(r"\s*[-+]?\d*[.,]\d*[1-9]\d*([eE][-+]?\d+)?\s*").fullmatch


def _rows_of_some_values(hashes: NDArray[np.uint64]) -> Indices:
    """A sample of the values, each with all its rows. A sample of the rows would part those who repeat."""
    if len(hashes) > 2 * ROWS_OF_A_FIRST_LOOK:
        rows = np.flatnonzero(hashes < 2**64 // len(hashes) * ROWS_OF_A_FIRST_LOOK)
        # Too few are left if the sample passed over values that fill much of the column.
        if len(rows) > 0.9 * ROWS_OF_A_FIRST_LOOK:
            return rows
    return np.arange(len(hashes))


@dataclass(frozen=True)
class Rows:
    arm: Indices
    first_score: Floats
    scores: Callable[[], Sequence[Floats]]
    """All of them, which a sound holdout seldom needs."""
    clusters: Indices | None

    @cached_property
    def score_key(self) -> pl.Series:
        """Equal for rows whose scores are all equal."""
        return pl.DataFrame({str(place): score for place, score in enumerate(self.scores())}).hash_rows()

    @cached_property
    def ranks(self) -> Floats:
        """Of the score that tells the most rows apart, from 0 to 1."""
        finest = max((pl.Series(score) for score in self.scores()), key=lambda score: (score.n_unique(), score.max()))
        return np.asarray(finest.rank().to_numpy() / len(finest))

    def is_cleared(self, column: pl.Series) -> bool:
        """A quick way out for most columns: hardly any rows share a value, or those that do are strangers."""
        hashes, bits = column.hash().to_numpy(), len(column).bit_length()
        rows = _rows_of_some_values(hashes)
        # With each row's place in the low bits of its hash, one sort brings equal values together.
        keys = np.sort(hashes[rows] >> bits << bits | rows.astype(np.uint64))
        paired = np.diff(keys >> bits) == 0
        first = np.flatnonzero(paired & ~np.append(False, paired[:-1]))
        last = np.flatnonzero(paired & ~np.append(paired[1:], False)) + 1
        if len(first) < 100 or self.clusters is not None or not column.name or names_people(column.name):
            return bool(paired.sum() < FEW_REPEATS / 2 * len(rows))
        one, other = ((keys[ends] & ((1 << bits) - 1)).astype(np.intp) for ends in (first, last))
        by_chance = 1 - np.sum((np.bincount(self.arm[rows]) / len(rows)) ** 2)
        mixed, apart = (np.mean(values[one] != values[other]) for values in (self.arm, self.first_score))
        return bool(mixed > by_chance / 2 and apart > 0.5)

    def grouped(self, column: pl.Series) -> "_Groups | None":
        """None if hardly any rows share a value."""
        if self.is_cleared(column):
            return None
        if column.dtype == pl.String and (numbers := column.cast(pl.Float64, strict=False)).count() == column.count():
            column = numbers if not (numbers.abs() > 2**53).any() else column
        column = column.fill_nan(None) if column.dtype.is_float() else column
        if column.count() - column.drop_nulls().n_unique() < max(FEW_REPEATS * len(column), 2):
            return None
        frame = pl.DataFrame({"value": column, "arm": self.arm, "rank": self.ranks, "scores": self.score_key})
        if self.clusters is not None:
            # A cluster is already one unit, so only a value that spans several of them can tie more together.
            frame = frame.with_columns(cluster=self.clusters).filter(pl.col("cluster").n_unique().over("value") > 1)
            frame = frame.group_by("value", "cluster", "arm").agg(pl.col("rank", "scores").min())
        arms = [(pl.col("arm") == one).sum().alias(f"arm {one}") for one in range(int(self.arm.max()) + 1)]
        values = (
            frame.drop_nulls("value")
            .group_by("value")
            .agg(
                *arms,
                same=pl.col("scores").min() == pl.col("scores").max(),
                low=pl.col("rank").min(),
                high=pl.col("rank").max(),
            )
        )
        groups = _Groups(column, self, values.sort("value"))
        return groups if groups.repeated.any() else None


@dataclass(frozen=True)
class _Groups:
    """The rows of each value of one column, in the order of the values."""

    column: pl.Series
    rows: Rows
    values: pl.DataFrame

    @cached_property
    def counts(self) -> Floats:
        """Values × arms."""
        return np.asarray(self.values.select("^arm .*$").to_numpy(), dtype=float)

    @cached_property
    def sizes(self) -> Floats:
        return np.asarray(self.counts.sum(axis=1))

    @cached_property
    def repeated(self) -> Flags:
        return self.sizes > 1

    @cached_property
    def pure(self) -> Flags:
        return np.asarray(self.counts.max(axis=1) == self.sizes)

    @cached_property
    def shares(self) -> Floats:
        return np.asarray(self.counts.sum(axis=0) / self.counts.sum())

    @cached_property
    def chance_of_one_arm(self) -> Floats:
        """The logarithm of Σₖ pₖᵐ, the chance that all m rows of a value get the same arm."""
        return np.asarray(np.logaddexp.reduce(self.sizes[:, None] * np.log(np.maximum(self.shares, 1e-300)), axis=1))

    @property
    def named(self) -> bool:
        return names_people(self.column.name) or names_groups(self.column.name)

    @property
    def is_label(self) -> bool:
        measured = holds_fractions(self.values["value"].head(100)) or _names_results(plain_name(self.column.name))
        return self.named or not measured

    @property
    def same_scores(self) -> bool:
        return bool(self.values["same"].to_numpy()[self.repeated].mean() >= 0.9)

    def dependence(self) -> Dependence | None:
        # A placeholder such as "guest" or −1 stands for many people, and must not hide those who repeat.
        placeholder = ~self.pure & (self.sizes > 20 * np.median(self.sizes[self.repeated]))
        if placeholder.any():
            known = self.column.is_in(self.values["value"].filter(~placeholder).implode())
            column = self.column.to_frame().select(pl.when(known).then(pl.first())).to_series()
            rest = _Groups(column, self.rows, self.values.filter(~placeholder))
            return rest.dependence() if rest._scores_go_by_value() else None
        # A treatment may set a price or an amount, but cannot make the scores of two strangers alike.
        if self._treated_together() and (self.is_label or self._scores_go_by_value()):
            return self._found("groups", self.column.name)
        if not self.is_label or not self._scores_go_by_value():
            return None
        if names_people(self.column.name):
            return self._found("both arms", self.column.name) if len(self.sizes) >= MANY_PEOPLE else None
        # Where the scores are worked out from a store or a postcode alone, its strangers share them too.
        people = self.same_scores and not self.named and self.sizes[self.repeated].mean() <= MOST_ROWS_OF_A_PERSON
        return self._found("both arms", self.column.name) if people else None

    def copies(self) -> Dependence | None:
        """For rows that are grouped by their scores, where no column names the person."""
        if self._treated_together() and not self._arms_lie_apart(np.argsort(self.values["low"].to_numpy())):
            return self._found("groups", None)
        # Matched pairs also have one row in each arm, but then every row has a partner.
        pairs, chance = self.sizes == 2, 1 - np.sum(self.shares**2)
        split = pairs.any() and np.mean(~self.pure[pairs]) >= 0.9 and np.mean(self.sizes == 1) > 0.25
        return (
            self._found("both arms", None)
            if split and _surprise(np.log(chance), ~self.pure[pairs]) > SURPRISE
            else None
        )

    def _found(self, kind: Literal["groups", "both arms"], column: str | None) -> Dependence:
        rows = self.column.is_in(self.values["value"].filter(self.repeated).implode()).sum()
        counts = int(self.repeated.sum()), int(rows), int(np.sum(~self.pure))
        return Dependence(kind, column, *counts, self.same_scores, self.is_label, self.column)

    def _treated_together(self) -> bool:
        counts, sizes, usual_arm = self.counts[self.repeated], self.sizes[self.repeated], self.counts.argmax(axis=1)
        # A recoding of the treatment has few values in each arm, and a column that only one arm has, none in the other.
        in_each_arm = np.bincount(usual_arm[self.repeated], minlength=len(self.shares))
        fewest = FEWEST_NAMED_GROUPS if self.named else FEWEST_GROUPS
        if in_each_arm[0] < fewest or in_each_arm[1:].max() < fewest:
            return False
        # Σₖ cₖ(m − cₖ)/(m − 1) counts a value's rows that differ in arm from another of its rows, drawn at random.
        mixed = np.sum(counts * (sizes[:, None] - counts) / (sizes[:, None] - 1))
        if mixed > MOST_MIXING * (1 - np.sum(self.shares**2)) * sizes.sum():
            return False
        ordered = self.column.dtype.is_numeric() and self.column.name and not self.named
        if ordered and self._arms_lie_apart(np.arange(len(usual_arm))) and not self._is_numbering():
            return False
        # Each value's rows are as surprising as m·KL(its shares ‖ all shares), less what its own shares took to fit.
        own = np.log(np.maximum(counts, 1) / sizes[:, None] / np.maximum(self.shares, 1e-300))
        nearly = np.sum(counts * own) - (len(self.shares) - 1) * np.log(sizes + 1).sum()
        return bool(max(nearly, _surprise(self.chance_of_one_arm[self.repeated], self.pure[self.repeated])) > SURPRISE)

    def _arms_lie_apart(self, order: Indices) -> bool:
        """Low values in one arm and high ones in another, as with an amount that the treatment raised."""
        usual_arm = self.counts.argmax(axis=1)[order]
        by_chance = (1 - np.sum((np.bincount(usual_arm) / len(usual_arm)) ** 2)) * len(usual_arm)
        return bool(np.count_nonzero(np.diff(usual_arm)) < max(by_chance / 3, len(self.shares)))

    def _is_numbering(self) -> bool:
        """Such as stores 1 to 40, of which the first 20 were treated. An amount has gaps, or thin tails."""
        steps, ends = np.diff(self.values["value"].cast(pl.Float64).to_numpy()), self.sizes[[0, 1, -2, -1]]
        return bool(len(steps) >= 15 and np.all(steps == 1) and ends.mean() > np.median(self.sizes) / 3)

    def _scores_go_by_value(self) -> bool:
        """Whether one value's rows have far closer scores than the rows of neighbouring values have.

        A person's do. With a feature that the scores were made from, the neighbours are about as close.
        """
        low, high = self.values["low"].to_numpy(), self.values["high"].to_numpy()
        # Of m random ranks, the range averages (m − 1)/(m + 1), and for two that is 1/3.
        sizes = self.sizes[self.repeated]
        within = np.mean((high - low)[self.repeated] * (sizes + 1) / (sizes - 1) / 3)
        between = np.mean(np.abs(np.diff((low + high) / 2))) if len(low) > 1 else 0.0
        unordered = between > 0.1 or names_people(self.column.name)
        return bool(len(sizes) >= 20 and unordered and within < (between if between > 0.1 else 0.1) / 2)

    def is_arm_crossed_with(self, others: Iterable[pl.Series]) -> bool:
        for other in others:
            if other.name != self.column.name and other.n_unique() < len(self.sizes):
                frame = pl.DataFrame({"value": self.column, "arm": self.rows.arm, "other": other})
                if frame.n_unique() == frame.n_unique(["arm", "other"]) == self.column.n_unique():
                    return True
        return False


def _surprise(log_chances: Floats, happened: Flags) -> float:
    """−log of a bound on the chance that so many independent events happen, whichever of them they are."""
    count, missed = len(happened), int(np.sum(~happened))
    ways = lgamma(count + 1) - lgamma(missed + 1) - lgamma(count - missed + 1)
    likeliest = np.sort(np.broadcast_to(log_chances, happened.shape))[missed:]
    return float(-likeliest.sum() - ways)
