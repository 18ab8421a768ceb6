"""Claims on the gain or profit of an allocation, with the intervals that `allocate` gives."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain

import numpy as np

from upliftstudy.claims.auditing import blaming
from upliftstudy.claims.kinds.base import PerInstance
from upliftstudy.claims.sources.people import NO_DIFFERENCE, RANDOM, Measurement, OnPeople
from upliftstudy.errors import InputError, suggestion
from upliftstudy.holdout.allocation import held_to
from upliftstudy.holdout.bootstrap import check_replicates
from upliftstudy.holdout.diagnostics import trial_warnings
from upliftstudy.holdout.policy.policies import Appraiser, PolicyOption
from upliftstudy.holdout.policy.trial import GAIN, WORTH, Policy, Trial
from upliftstudy.holdout.terms import Terms
from upliftstudy.inference.interval import Settings
from upliftstudy.metrics.adjustment import ROBUST, Adjustment
from upliftstudy.predictions.predictions import Predictions
from upliftstudy.spec.allocation import BEST_MIX, EVERYONE, ONLY, UNTARGETED, Allocating
from upliftstudy.spec.loading import Declared, Document
from upliftstudy.spec.roles import is_pattern
from upliftstudy.tables.table import matching_labels

METRICS = ("gain", "profit")


def _metric(row: Declared) -> str:
    return str(getattr(row.claim.statistic, row.claim.statistic.metric_fields[0]))


def _baseline(name: str, arms: Sequence[str] | None) -> str:
    """As `allocate` spells it. Without `arms`, any arm will do."""
    for kind in (ONLY, EVERYONE):
        if name.startswith(kind) and (arms is None or (held := matching_labels(name.removeprefix(kind), arms))):
            return name if arms is None else kind + held[0]
    return UNTARGETED if name in (UNTARGETED, RANDOM) else BEST_MIX * (name == BEST_MIX)


def _audit_models(document: Document, row: Declared, models: Collection[str], arms: Sequence[str] | None) -> None:
    for place, field in enumerate(row.claim.statistic.model_name_fields):
        name = getattr(row.claim.statistic, field)
        if name not in models and not (place and _baseline(name, arms)):
            baselines = [UNTARGETED, BEST_MIX, *(kind + arm for kind in (ONLY, EVERYONE) for arm in arms or ["ARM"])]
            advice = suggestion(name, [*models, *(baselines if place else ())])
            among = "neither among data.scores nor a baseline" if place else "not among data.scores"
            document.add_fault(row, f'"{name}" is {among}. {advice}', "statistic", field)


class OnAllocation(OnPeople):
    @staticmethod
    def audit(document: Document, rows: Sequence[Declared]) -> None:
        data = document.spec.data
        for row in rows:
            if isinstance(data.scores, dict) or not any(map(is_pattern, data.scores)):
                _audit_models(document, row, data.scores, list(map(str, data.treated)) or None)
            with blaming(document, row, "interval"):
                check_replicates(row.replicates)
            with blaming(document, row, "statistic", row.claim.statistic.metric_fields[0]):
                if _metric(row) not in METRICS:
                    raise InputError(
                        f'an allocation has no metric "{_metric(row)}". {suggestion(_metric(row), METRICS)}'
                    )
                if _metric(row) == "profit" and not data.value:
                    raise InputError("a profit needs data.value: what one unit of the outcome is worth.")

    def score_columns(self) -> Iterable[str]:
        scores = self.data.scores
        return chain(*scores.values()) if isinstance(scores, dict) else scores

    def roles(self) -> Allocating:
        return self.data.allocating()

    def adjustment(self, row: Declared, holdout: Predictions) -> Adjustment:
        return ROBUST if holdout.several else holdout.adjustment

    def audit_against(self, row: Declared, holdout: Predictions) -> None:
        _audit_models(self.document, row, holdout.scores, holdout.labels.arms[1:])

    def measure(self, row: Declared, holdout: Predictions, settings: Settings) -> Measurement:
        statistic, terms = row.claim.statistic, Terms.of_allocation(self.roles())
        assert isinstance(statistic, PerInstance)
        names, warnings = [name for name, _ in statistic.model_weights()], list(trial_warnings(holdout))
        scores = [holdout.scores[name] for name in names if name in holdout.scores]
        if len(scores) == 2 and np.array_equal(scores[0], scores[1]):
            return Measurement(NO_DIFFERENCE, warnings)
        appraiser, amount = Appraiser(Trial(holdout, terms, settings)), WORTH if _metric(row) == "profit" else GAIN
        own, *rivals = (
            appraiser.options(name, appraiser.paths(name), [*terms.budgets] or [None])[0]
            for name in names
            if name in holdout.scores
        )
        if len(names) == 1:
            chance = float(own.untargeted.exact[amount])
            return Measurement(appraiser.trial.estimate(own.policy, amount), warnings, chance)
        baseline = rivals[0].policy if rivals else _baseline_policy(appraiser, own, names[1])
        return Measurement(appraiser.trial.estimate(own.policy - baseline, amount), warnings)


def _baseline_policy(appraiser: Appraiser, option: PolicyOption, name: str) -> Policy:
    arms = appraiser.trial.arms
    kind, _, arm = _baseline(name, arms).partition(":")
    if not arm:
        return appraiser.mixes.best(option.budget) if kind == BEST_MIX else option.untargeted
    if name.startswith(ONLY):
        return held_to(appraiser, arms.index(arm), [option])[0]
    return appraiser.mixes.alone(arms.index(arm), option.budget)
