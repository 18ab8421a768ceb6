"""What a verdict on a holdout rests on, with the words for each doubt. The other files here hold the tests."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from upliftstudy.assumptions import (
    AS_A_FLAG,
    ASSUMED,
    CHECKED,
    IN_A_SPEC,
    IN_PYTHON,
    Assessment,
    Assessments,
    Assumption,
    assess,
    doubted,
)
from upliftstudy.errors import listing
from upliftstudy.metrics.adjustment import ROBUST, TRUE, Adjustment
from upliftstudy.metrics.diagnostics import misfit
from upliftstudy.metrics.sample import Floats, Indices, Sample
from upliftstudy.predictions.assumptions.columns import columns_to_search
from upliftstudy.predictions.assumptions.independence import Dependence, Rows, find_dependence
from upliftstudy.predictions.assumptions.randomization import Imbalance, expected_chances, find_imbalance
from upliftstudy.predictions.assumptions.strata import strata_of
from upliftstudy.predictions.overlap import lacks_overlap
from upliftstudy.predictions.predictions import Predictions

ROUNDING_ERROR = 0.005
"""The correlation between a score and the treatment that given chances may leave, as they are often rounded."""
FITTING_ERROR = 2 / 3
"""Fitted chances may leave this times n^(−1/4), the rate at which a doubly robust estimate can bear their error."""
MOST_ROWS_FOR_A_WARNING = 50_000
"""So many show a correlation of 0.02. A weaker one matters only to an interval, and `score` gives none."""

_OPTIONS = {
    AS_A_FLAG: {"propensity": "--propensity", "features": "--feature", "cluster": "--cluster {}"},
    IN_PYTHON: {"propensity": "propensity=", "features": "features=", "cluster": 'cluster="{}"'},
    IN_A_SPEC: {"propensity": "data.propensity", "features": "data.features", "cluster": '"unit: {}"'},
}
"""How each front door spells the remedies."""


@dataclass(frozen=True)
class Basis:
    holdout: Predictions
    adjustment: Adjustment
    """Of the metric that the verdict reads. A propensity explains nothing for a metric that ignores it."""
    options: dict[str, str]
    searches: bool = True

    @cached_property
    def dependence(self) -> Dependence | None:
        return dependence_in(self.holdout) if self.searches else None

    @cached_property
    def clusters(self) -> Indices | None:
        """Rows that were assigned together would otherwise make a random treatment look chosen."""
        return self.dependence.clusters if self.dependence else self.holdout.clusters

    @property
    def chances(self) -> Floats | None:
        return self.holdout.chances if self.adjustment.weights != "none" or self.adjustment == ROBUST else None

    @property
    def chances_are_fitted(self) -> bool:
        return self.chances is not None and bool(self.holdout.fitted and self.holdout.fitted.propensity)

    def among_at_most(self, count: int) -> "Basis":
        """Rows drawn at random, in the clusters that the whole showed."""
        if (size := len(self.holdout.sample)) <= count:
            return self
        rows = np.sort(np.random.default_rng(0).choice(size, count, replace=False, shuffle=False))
        return replace(self, holdout=replace(self.holdout, clusters=self.clusters).take(rows), searches=False)

    def arm_name(self, arm: int) -> str:
        return f'got "{self.holdout.labels.arms[arm]}"' if self.holdout.several else "were treated"


def dependence_in(holdout: Predictions) -> Dependence | None:
    if holdout.people is None:
        return None
    first = np.atleast_2d(holdout.scores[min(holdout.scores)].T)[0]
    columns, others = columns_to_search(holdout, first)
    return find_dependence(columns, Rows(holdout.arm, first, lambda: holdout.score_columns, holdout.clusters), others)


def assess_holdout(
    holdout: Predictions,
    assume: Collection[str] = (),
    spelling: str = IN_A_SPEC,
    adjustment: Adjustment | None = None,
    whole: Assessments | None = None,
) -> Assessments:
    """For a holdout whose nuisances are fitted. A segment's rows are as independent as those of the `whole`."""
    adjustment = adjustment or (ROBUST if holdout.several else holdout.adjustment)
    basis = Basis(holdout, adjustment, _OPTIONS[spelling], searches=whole is None)
    if whole is None:
        return assess(OF_HOLDOUTS, basis, assume, spelling)
    own = dict(assess([one for one in OF_HOLDOUTS if one.name != "independent_units"], basis, assume, spelling))
    return Assessments(tuple((name, own.get(name, found)) for name, found in whole))


def doubts_for_score(holdout: Predictions) -> Iterator[str]:
    """A table of scores has no verdict to withhold, so it warns."""
    basis = Basis(holdout, holdout.adjustment, _OPTIONS[AS_A_FLAG])
    if (found := _scores_predict_treatment(basis.among_at_most(MOST_ROWS_FOR_A_WARNING))).status == "doubted":
        yield f"{found.seen} So these metrics mix the effect with who was treated. {' '.join(found.remedies)}"
    if (found := _independent_units(basis)).status == "doubted":
        yield f"{found.seen} So these metrics are less certain than the number of rows suggests."


def _randomized(basis: Basis) -> Assessment | None:
    if basis.adjustment == TRUE:
        return None
    holdout, chances = basis.holdout, basis.holdout.chances
    # Whatever the metric, arms that are not of their planned sizes are a sign of lost rows.
    if chances is not None and not (holdout.fitted and holdout.fitted.propensity):
        for arm in range(chances.shape[1] == 2, chances.shape[1]):
            sample = Sample(holdout.arm == arm, holdout.sample.outcome, weight=holdout.sample.weight)
            if misfit(sample, chances[:, arm], basis.clusters):
                return doubted(
                    f"The propensities do not fit who got which arm. They average {sample.mean(chances[:, arm]):.3g}, "
                    f"where {sample.treated_share:.3g} of the rows {basis.arm_name(arm)}"
                    + (", or that share does not rise with them." if np.ptp(chances[:, arm]) else "."),
                    "Give each person's chance of the arm among the rows kept, not that of the arm received. If "
                    "they are right, look for rows that were lost from one arm.",
                )
    return _scores_predict_treatment(basis)


def _scores_predict_treatment(basis: Basis) -> Assessment:
    holdout, clusters, flagged = basis.holdout, basis.clusters, basis.holdout.sample.randomized
    if basis.adjustment.rows == "randomized" and flagged is not None:
        holdout, clusters = holdout.take(np.flatnonzero(flagged)), None if clusters is None else clusters[flagged]
    arm, weight, chances = holdout.arm, holdout.sample.row_weight, basis.chances
    tolerance = FITTING_ERROR / len(arm) ** 0.25 if basis.chances_are_fitted else ROUNDING_ERROR * (chances is not None)
    predictors = {f"the score {name}": score for name, score in _score_columns(holdout).items()}
    if chances is None:
        chances = expected_chances(arm, weight, holdout.folds)
        # The metric ignores the propensity, and whatever moves that may move the outcome too.
        if (ignored := holdout.sample.propensity) is not None and np.ptp(ignored):
            predictors["the propensity"] = ignored
    strata = {f'the column "{column.name}"': (column, places) for column, places in strata_of(holdout)}
    predictors |= {name: places for name, (_, places) in strata.items()}
    if not (found := find_imbalance(predictors, arm, chances, weight, clusters, tolerance)):
        return CHECKED
    options, seen = basis.options, _imbalance_in_words(found, basis)
    if found.score in strata:
        column = strata[found.score][0]
        return doubted(
            _imbalance_in_words(found, basis, column),
            f'If the chance of treatment went by "{column.name}", give it with {options["propensity"]}, or have it '
            f"fitted from that column with {options['features']}.",
        )
    if basis.chances_are_fitted:
        return doubted(
            seen, f"Add what the scores were made from, or the scores themselves, with {options['features']}."
        )
    if basis.chances is None and holdout.chances is not None:
        return doubted(seen, "This metric ignores the propensity. Use its _weighted or _dr form.")
    return doubted(
        seen,
        f"If the chance of treatment varied, as in a gradual roll-out, give it with {options['propensity']}.",
        f"If people were chosen by a rule, give all that the rule used with {options['features']}.",
    )


def _score_columns(holdout: Predictions) -> dict[str, Floats]:
    """With several arms, a policy also goes by which arm scores higher."""
    if not holdout.several:
        return {f'"{name}"': holdout.scores[name] for name in holdout.scores}
    columns, arms = {}, holdout.labels.arms[1:]
    for name in holdout.scores:
        for place, column in enumerate((scores := holdout.scores[name]).T):
            columns[f'"{name}" for "{arms[place]}"'] = column
            if place:
                columns[f'"{name}" for "{arms[place]}" over "{arms[place - 1]}"'] = column - scores[:, place - 1]
    return columns


def _imbalance_in_words(found: Imbalance, basis: Basis, stratum: pl.Series | None = None) -> str:
    low, high = (1 - end for end in found.band[::-1]) if basis.holdout.labels.flipped else found.band
    who = f"the people between its percentiles {100 * low:.0f} and {100 * high:.0f}"
    who = f"its top {1 - low:.0%}" if high == 1 else f"its bottom {high:.0%}" if low == 0 else who
    if stratum is not None:
        start, end = (round(share * len(stratum)) for share in found.band)
        who = f"those with {listing(stratum.sort()[start:end].unique(maintain_order=True).cast(pl.String), 3)}"
    source = "of everyone" if basis.chances is None else "by the propensities"
    return (
        f"Treatment does not look random: {found.score} predicts it. Of {who}, {found.inside:.1%} "
        f"{basis.arm_name(found.arm)}, against {found.expected:.1%} {source}."
    )


def _independent_units(basis: Basis) -> Assessment:
    holdout = basis.holdout
    if holdout.people is None:
        return ASSUMED
    if not (found := basis.dependence):
        return CHECKED
    remedies = ["Keep one row for each person."] if found.same_scores or found.kind == "both arms" else []
    if found.column and found.is_label:
        remedies.append(f"To keep each value's rows together, use {basis.options['cluster'].format(found.column)}.")
    else:
        remedies.append(
            f"Add a column that names the person or the group, and use {basis.options['cluster'].format('COL')}."
        )
    return doubted(_dependence_in_words(found, len(holdout.sample)), *remedies)


def _dependence_in_words(found: Dependence, rows: int) -> str:
    shared = f'values of "{found.column}"' if found.column else "sets of identical scores"
    count = f"{found.rows:,} of the {rows:,} rows share {found.groups:,} {shared}"
    if found.kind == "both arms":
        return (
            f"People seem to repeat: {count}, and {found.in_several_arms:,} of those people stand in more than one arm."
        )
    opening = (
        "People seem to repeat" if found.same_scores else "People seem to repeat, or to have been treated in groups"
    )
    seldom = "hardly ever" if found.in_several_arms else "never"
    return f"{opening}: {count}, and within each the treatment {seldom} varies."


def _overlap(basis: Basis) -> Assessment | None:
    fitted, rows = basis.holdout.fitted, len(basis.holdout.sample)
    if basis.adjustment == TRUE:
        return None
    if fitted is None or not lacks_overlap(fitted, rows):
        return CHECKED
    return doubted(
        "Too few people could have had either arm: the features all but decide who was treated in "
        f"{fitted.clipped:,} of {rows:,} rows.",
        "Check that no feature was measured after treatment, or keep only people who could have had any arm.",
    )


OF_HOLDOUTS: list[Assumption[Basis]] = [
    Assumption("randomized", _randomized, "treatment really was given at random, with these chances"),
    Assumption("independent_units", _independent_units, "each row is another person, who was assigned alone"),
    Assumption("overlap", _overlap, "the outcome models can be trusted for people who never had the other arm"),
    Assumption("held_out", lambda _: ASSUMED),
    Assumption("unconfounded", lambda basis: ASSUMED if basis.chances_are_fitted else None),
]
