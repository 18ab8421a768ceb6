"""What `compare` and `allocate` both do around their kernels: prepare a holdout, and judge its segments."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from upliftstudy.assumptions import Assessments
from upliftstudy.errors import InputError, listing, suggestion
from upliftstudy.holdout.bootstrap import refuse_few_units
from upliftstudy.holdout.decision import Decision
from upliftstudy.holdout.policy.path import NO_ONE, Margin
from upliftstudy.holdout.policy.policies import Appraiser, Budget, PolicyOption, Trace
from upliftstudy.holdout.policy.trial import COST, GAIN, WORTH, Trial
from upliftstudy.holdout.selection import shared
from upliftstudy.holdout.terms import Terms
from upliftstudy.inference.interval import Estimate, Settings
from upliftstudy.predictions.assumptions import assess_holdout
from upliftstudy.predictions.fitting import with_nuisances
from upliftstudy.predictions.nuisances import Fitted
from upliftstudy.predictions.predictions import Predictions, Wording, describe
from upliftstudy.predictions.reading import refuse_many_models
from upliftstudy.tables.ordering import natural_order

MAX_SEGMENTS = 100
DOUBTED = "an assumption is doubted"


@dataclass(frozen=True)
class Footprint:
    """What the overall policy does in one segment, for each of that segment's people."""

    shares: list[float]
    gain: Estimate
    worth: Estimate


@dataclass(frozen=True, kw_only=True)
class Judgement:
    """A decision, with all that its report needs."""

    decision: Decision
    terms: Terms
    settings: Settings
    labels: Wording
    arms: list[str]
    """The treated ones."""
    models: list[str]
    margins: dict[tuple[str, Budget], Margin]
    """Each model's rule for new people, at each budget. Empty if the goal names no policy."""
    planned: dict[tuple[str, Budget], tuple[float, float]]
    """What that rule costs a person on the holdout, and the share that it treats."""
    traces: dict[str, Trace]
    """At least the one of the model that the report draws."""
    warnings: list[str]
    fitted: Fitted | None
    rows: int
    units: int
    folds: int
    segments: Sequence[tuple[dict[str, Any], Any, Footprint | None]] = ()
    """The keys of each, its own judgement of the same class, and what the overall policy does there."""

    @property
    def names_a_policy(self) -> bool:
        return bool(self.margins)


def about(holdout: Predictions, terms: Terms, settings: Settings, options: Collection[PolicyOption]) -> dict[str, Any]:
    """The fields of a `Judgement` that both commands fill alike."""
    return {
        "margins": {(option.model, option.budget): option.margin for option in options},
        "planned": {
            (option.model, option.budget): (option.policy.exact[COST], option.policy.shares.sum()) for option in options
        },
        "terms": terms,
        "settings": settings,
        "labels": holdout.labels,
        "arms": holdout.arm_names[1:],
        "models": list(holdout.scores),
        "fitted": holdout.fitted,
        "rows": len(holdout.sample),
        "units": holdout.units,
        "folds": len(np.bincount(holdout.folds)) if holdout.folds is not None else 1,
    }


Judged = TypeVar("Judged", bound=Judgement)


def prepared(given: Predictions) -> Predictions:
    refuse_few_units(given.units, given.clusters is not None)
    return with_nuisances(given).in_canonical_order()


def judge(
    holdout: Predictions,
    terms: Terms,
    settings: Settings,
    judge_one: Callable[[Predictions, Assessments, Settings], Judged],
) -> Judged:
    """The whole holdout, and each segment as if it stood alone. `judge_one` is given the settings of its verdict."""
    refuse_many_models(len(holdout.scores))
    if terms.champion is not None and terms.champion not in holdout.scores:
        advice = suggestion(terms.champion, holdout.scores)
        raise InputError(f'the champion "{terms.champion}" is not among the scores. {advice}')
    keys = holdout.keys
    if keys is not None and (count := keys.n_unique()) > MAX_SEGMENTS:
        raise InputError(f"--by {listing(keys.columns)} gives {count:,} segments; the limit is {MAX_SEGMENTS}.")
    given = None if keys is None else holdout.loaded()
    holdout = prepared(replace(given or holdout, keys=None))
    assumptions = assess_holdout(holdout, terms.assume, terms.spelling)
    whole = judge_one(holdout, assumptions, settings)
    segments, warnings = [], list(whole.warnings)
    for labels, rows in sorted(given.segments(), key=lambda pair: natural_order(pair[0].values())) if given else ():
        try:
            _require_every_arm(rows)
            segment = prepared(rows)
            own = assess_holdout(segment, terms.assume, terms.spelling, whole=assumptions)
            found = judge_one(segment, own, shared(settings, count))
        except InputError as error:
            warnings.append(f"Left out the segment where {describe(labels)}: {error}")
            continue
        segments.append((labels, found, _footprint(whole, segment, DOUBTED * bool(own.doubts))))
        warnings += [f"Where {describe(labels)}: {text}" for text in found.warnings if text not in whole.warnings]
    return replace(whole, segments=segments, warnings=warnings)


def _require_every_arm(segment: Predictions) -> None:
    segment.sample.require_both_arms(f'column "{segment.labels.treatment}"')
    names = segment.arm_names
    folds = np.zeros(len(segment.arm), np.intp) if segment.folds is None else segment.folds
    counts = np.bincount(folds * len(names) + segment.arm, minlength=(folds.max() + 1) * len(names))
    if lacking := sorted({names[cell % len(names)] for cell in np.flatnonzero(counts == 0)}):
        raise InputError(f"it has no rows of the arm {listing(lacking)}{' in some fold' * bool(folds.any())}.")


def _footprint(whole: Judgement, segment: Predictions, doubt: str) -> Footprint | None:
    """Of the policy that is recommended, or while that is undecided, of the leader's."""
    decision = whole.decision
    plan = decision.plan or decision.leader
    if not whole.names_a_policy:
        return None
    appraiser = Appraiser(trial := Trial(segment, whole.terms, whole.settings, doubt))
    if plan.model is None:
        policy = appraiser.mixes.at_shares(np.array(plan.shares))
    else:
        margin = NO_ONE if decision.action == "treat_none" else whole.margins[plan.model, plan.budget]
        paths = appraiser.paths(plan.model)
        (policy,) = appraiser.policies(paths, [[path.at_margin(margin)] for path in paths])
    return Footprint(policy.shares.tolist(), trial.estimate(policy, GAIN), trial.estimate(policy, WORTH))
