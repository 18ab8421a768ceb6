"""One holdout of any number of arms: what `run` makes, and `score`, `compare`, `allocate` and claims read."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from upliftstudy.metrics.adjustment import PLAIN, RANDOMIZED, RESIDUAL, ROBUST, WEIGHTED, WEIGHTED_RESIDUAL, Adjustment
from upliftstudy.metrics.diagnostics import degrees_of_freedom
from upliftstudy.metrics.evaluation import Evaluation
from upliftstudy.metrics.ranking import Ties
from upliftstudy.metrics.sample import Floats, Indices, Sample
from upliftstudy.predictions.nuisances import Fitted
from upliftstudy.tables.people import People


@dataclass(frozen=True)
class Lazy(Mapping[str, Floats]):
    """Scores that are read when wanted and not kept, so that memory does not grow with the models."""

    names: Sequence[str]
    read: Callable[[str], Floats]

    def __getitem__(self, name: str) -> Floats:
        return self.read(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)


@dataclass(frozen=True)
class Wording:
    """The user's own words for what was read."""

    treatment: str = "treatment"
    outcome: str = "outcome"
    arms: Sequence[str] = ("control", "treated")
    cluster: str | None = None
    minimized: bool = False
    flipped: bool = False
    columns: Mapping[str, list[str]] = field(default_factory=dict)
    """Each model's columns of scores, one for each treated arm."""


@dataclass(frozen=True)
class Outcome:
    observed: Floats
    expected: Floats | None = None
    """Its outcome models, as people × arms with the control first."""


@dataclass(frozen=True)
class SeveralArms:
    """What a `Sample` cannot hold, where treated arms are kept apart. Arrays by arm have the control first."""

    arm: Indices
    chances: Floats | None = None
    expected: Floats | None = None


@dataclass(frozen=True)
class OtherColumns:
    """What a decision reads beside the outcome."""

    guardrails: Mapping[str, Outcome] = field(default_factory=dict)
    costs: Floats | None = None
    """People × treated arms, if any cost is a column."""
    values: Floats | None = None
    """What one unit of each person's outcome is worth, if that is a column."""

    @property
    def columns(self) -> list[Any]:
        return _columns_of(self.costs, self.values, *(outcome.observed for outcome in self.guardrails.values()))

    def take(self, rows: Indices) -> "OtherColumns":
        guardrails = {name: _taken(outcome, rows) for name, outcome in self.guardrails.items()}
        taken: OtherColumns = _taken(self, rows)
        return replace(taken, guardrails=guardrails)


@dataclass(frozen=True)
class Predictions:
    """Two arms are a case of K arms: `arm`, `chances` and `outcome` serve both."""

    scores: Mapping[str, Floats]
    """Each model's: one a person, or people × treated arms if there are `several`."""
    sample: Sample
    """Any treated arm against the control."""
    ties: Ties = "average"
    clusters: Indices | None = None
    """Each row's cluster, numbered from 0."""
    folds: Indices | None = None
    """Each row's fold, numbered from 0, if the scores are out-of-fold."""
    keys: pl.DataFrame | None = None
    """What divides the rows into segments."""
    features: pl.DataFrame | None = None
    """Until the nuisances are fitted from them."""
    fitted: Fitted | None = None
    labels: Wording = Wording()
    notes: list[str] = field(default_factory=list)
    in_whole: Indices | None = None
    """In one fold, each row's place among those of all the folds."""
    people: People | None = None
    """The rows in the user's file, whose other columns may show who repeats."""
    several: SeveralArms | None = None
    other: OtherColumns = field(default_factory=OtherColumns)

    @cached_property
    def arm(self) -> Indices:
        """0 for the control, and k for the k-th treated arm."""
        return self.several.arm if self.several else self.sample.treated.astype(np.intp)

    @property
    def arm_names(self) -> list[str]:
        """With the control first. Treated arms that are pooled share one name."""
        control, *treated = self.labels.arms
        return [control, *(treated if self.several else [" or ".join(treated)])]

    @property
    def chances(self) -> Floats | None:
        """People × arms, if they were given or fitted."""
        if self.several or (treated := self.sample.propensity) is None:
            return self.several.chances if self.several else None
        return np.column_stack([1 - treated, treated])

    @property
    def outcome(self) -> Outcome:
        sample = self.sample
        if self.several or sample.mu0 is None or sample.mu1 is None:
            return Outcome(sample.outcome, self.several.expected if self.several else None)
        return Outcome(sample.outcome, np.column_stack([sample.mu0, sample.mu1]))

    def with_models(self, chances: Floats | None, expected: Floats | None) -> "Predictions":
        """With those of the propensities and the outcome models that are not None, each as people × arms."""
        if self.several:
            given: dict[str, Any] = {"chances": chances, "expected": expected}
            return replace(self, several=replace(self.several, **{k: v for k, v in given.items() if v is not None}))
        sample = self.sample if chances is None else replace(self.sample, propensity=chances[:, 1].copy())
        if expected is not None:
            sample = replace(sample, mu0=expected[:, 0].copy(), mu1=expected[:, 1].copy())
        return replace(self, sample=sample)

    @cached_property
    def unit_of_row(self) -> Indices:
        return np.arange(len(self.sample)) if self.clusters is None else self.clusters

    @cached_property
    def places(self) -> Indices:
        """The rows' numbers in a resample."""
        return np.arange(len(self.sample)) if self.in_whole is None else self.in_whole

    @cached_property
    def units(self) -> int:
        return int(self.unit_of_row.max()) + 1

    @cached_property
    def degrees(self) -> int:
        """Degrees of freedom. Where an arm is in at most half of the units, an effect rests on those alone."""
        clusters, arms = self.clusters, [self.arm == arm for arm in range(int(self.arm.max()) + 1)]
        fewest = min(int(arm.sum()) if clusters is None else len(np.unique(clusters[arm])) for arm in arms)
        units, weights = fewest if 2 * fewest <= self.units else self.units, self.sample.weights(WEIGHTED)
        return degrees_of_freedom(units, [] if weights is None else [weights[arm] for arm in arms])

    @property
    def adjustment(self) -> Adjustment:
        """The one that verdicts use."""
        sample = self.sample
        if sample.allows(ROBUST) and (sample.propensity is not None or sample.randomized is None):
            return ROBUST
        return self.between_arms

    @property
    def between_arms(self) -> Adjustment:
        """The best for a metric that compares the arms. Removing confounding comes before reducing noise."""
        return next(filter(self.sample.allows, (WEIGHTED_RESIDUAL, WEIGHTED, RANDOMIZED, RESIDUAL, PLAIN)))

    def evaluation(self, model: str) -> Evaluation:
        return Evaluation(self.scores[model], self.sample, self.ties)

    def take(self, rows: Indices) -> "Predictions":
        """Some rows, as a holdout of their own."""
        scores = self.scores
        return replace(
            self,
            scores=Lazy(list(scores), lambda name: scores[name][rows]),
            sample=self.sample.take(rows),
            clusters=_renumbered(self.clusters, rows),
            folds=_renumbered(self.folds, rows),
            keys=None if self.keys is None else self.keys[rows],
            features=None if self.features is None else self.features[rows],
            several=self.several and _taken(self.several, rows),
            other=self.other.take(rows),
            people=None if self.people is None else self.people.take(rows),
        )

    def loaded(self) -> "Predictions":
        return replace(self, scores=dict(self.scores))

    @cached_property
    def parts(self) -> list["Predictions"]:
        """What is ranked and scored apart: each fold, or else the whole."""
        if self.folds is None or not self.folds.any():
            return [self]
        return [replace(self.take(rows), in_whole=rows) for rows in rows_by_group(self.folds)]

    def segments(self) -> Iterator[tuple[dict[str, Any], "Predictions"]]:
        """With the keys of each, in the order in which they first appear."""
        if self.keys is None:
            yield {}, self
            return
        names, whole = self.keys.columns, self.loaded()
        groups = self.keys.with_row_index("\0row").group_by(names, maintain_order=True).agg("\0row")
        for *values, rows in groups.iter_rows():
            yield dict(zip(names, values, strict=True)), replace(whole.take(np.array(rows)), keys=None, notes=[])

    def in_canonical_order(self) -> "Predictions":
        """Draws go by row number, so the rows are put in an order that does not depend on the file's."""
        whole = self.loaded()
        if self.ties == "order":
            return whole
        return whole.take(canonical_order([*whole.score_columns, *self.people_columns])).loaded()

    @property
    def score_columns(self) -> list[Any]:
        return _columns_of(*(self.scores[name] for name in sorted(self.scores)))

    @property
    def people_columns(self) -> list[Any]:
        """All that is known of each row, apart from its scores."""
        observed = list(self.sample.columns.values())
        if several := self.several:
            observed[:2] = [several.arm, self.sample.outcome, several.chances, several.expected]
        return [*_columns_of(self.clusters, *observed, self.folds), *self.other.columns]


def _columns_of(*arrays: Any) -> list[Any]:
    return [column for array in arrays if array is not None for column in np.atleast_2d(array.T)]


def _taken(arrays: Any, rows: Indices) -> Any:
    """A dataclass with those rows of each of its arrays."""
    return replace(arrays, **{name: held[rows] for name, held in vars(arrays).items() if isinstance(held, np.ndarray)})


def canonical_order(columns: Sequence[Any]) -> Indices:
    keys = pl.DataFrame({str(place): column for place, column in enumerate(columns)})
    return np.asarray(keys.select(pl.arg_sort_by(keys.columns)).to_series().to_numpy().astype(np.intp))


def rows_by_group(groups: Indices) -> list[Indices]:
    return np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])


def describe(keys: Mapping[str, Any]) -> str:
    return " and ".join(f'{name} is "{value}"' for name, value in keys.items())


def _renumbered(groups: Indices | None, rows: Indices) -> Indices | None:
    return None if groups is None else np.unique(groups[rows], return_inverse=True)[1]
