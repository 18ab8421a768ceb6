"""Claims on the gain or profit of an allocation, with the intervals that `allocate` gives."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain

import numpy as np

from upliftstudy.claims.auditing import blaming
from upliftstudy.claims.kinds.base import PerInstance
from upliftstudy.claims.sources.people import NO_DIFFERENCE, RANDOM, Measurement, OnPeople
from upliftstudy.errors import InputError, suggestion
from upliftstudy.holdout.policy.panel import Panel
from upliftstudy.holdout.policy.policies import Appraiser, check_replicates
from upliftstudy.holdout.policy.reading import scored_trial
from upliftstudy.inference.interval import Settings
from upliftstudy.metrics.adjustment import ROBUST, Adjustment
from upliftstudy.predictions.predictions import Predictions
from upliftstudy.spec.allocation import EVERYONE, ONLY, UNTARGETED, Allocating
from upliftstudy.spec.loading import Declared, Document
from upliftstudy.spec.roles import is_pattern
from upliftstudy.tables.table import matching_labels

METRICS = ("gain", "profit")


def _metric(row: Declared) -> str:
    return str(getattr(row.claim.statistic, row.claim.statistic.metric_fields[0]))


def _baseline(name: str, arms: Sequence[str] | None) -> str:
    """As an appraisal spells it. Without `arms`, any arm will do."""
    for kind in (ONLY, EVERYONE):
        if name.startswith(kind) and (arms is None or (held := matching_labels(name.removeprefix(kind), arms))):
            return name if arms is None else kind + held[0]
    return UNTARGETED if name in (UNTARGETED, RANDOM) else ""


def _audit_models(document: Document, row: Declared, models: Collection[str], arms: Sequence[str] | None) -> None:
    for place, field in enumerate(row.claim.statistic.model_name_fields):
        name = getattr(row.claim.statistic, field)
        if name not in models and not (place and _baseline(name, arms)):
            baselines = [UNTARGETED, *(kind + arm for kind in (ONLY, EVERYONE) for arm in arms or ["ARM"])]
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
        return ROBUST

    def audit_against(self, row: Declared, holdout: Predictions) -> None:
        _audit_models(self.document, row, holdout.scores, holdout.labels.arms[1:])

    def measure(self, row: Declared, holdout: Predictions, settings: Settings) -> Measurement:
        scored = scored_trial(holdout, self.roles())
        statistic, trial, data = row.claim.statistic, scored.trial, self.data
        assert isinstance(statistic, PerInstance)
        appraiser, names = Appraiser(trial, data.budget, data.value, settings), dict(statistic.model_weights())
        scores = {name: scored.scores[name] for name in names if name in scored.scores}
        if len(scores) == 2 and np.array_equal(scores[min(scores)], scores[max(scores)]):
            return Measurement(NO_DIFFERENCE, trial.warnings)
        appraisals = {name: appraiser.appraise(own) for name, own in scores.items()}
        baselines = next(iter(appraisals.values())).baselines
        # The first stop is the budget, if there is one.
        policies = [
            (appraisals[name].own if name in appraisals else baselines[_baseline(name, trial.arms)])[0]
            for name in names
        ]
        value = data.value if _metric(row) == "profit" else None
        found = Panel(trial, policies).measure(0, 1 if len(policies) > 1 else None, value)
        estimate = found.estimate(settings.quantile(trial.degrees))
        if len(policies) > 1:
            return Measurement(estimate, trial.warnings)
        chance = Panel(trial, baselines[UNTARGETED][:1]).measure(0, None, value).estimate(0).value
        return Measurement(estimate, trial.warnings, chance)
