"""The kinds at level `identity`."""

import math
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from upliftstudy.claims.identities import IDENTITIES, TRIALS
from upliftstudy.claims.kinds.base import Exact
from upliftstudy.errors import suggestion
from upliftstudy.inference.interval import Estimate
from upliftstudy.metrics.catalog import all_metrics, checked_percents, find_column
from upliftstudy.metrics.evaluation import Evaluation
from upliftstudy.metrics.sample import Sample, flags, numbers
from upliftstudy.spec.base import Name, Number, Strict

TOLERANCE = 1e-9


class Identity(Exact):
    """An identity, verified by running the metric code on generated trials.

    >>> upliftstudy.check({"claims": [{"id": "lemma", "level": "identity", "statement": "Lemma 5.1.",
    ...     "statistic": upliftstudy.kinds.Identity(name="qini_is_weighted_auuc")}]}).passed
    True
    """

    kind: Literal["identity"] = "identity"
    name: Annotated[str, Field(json_schema_extra={"enum": list(IDENTITIES)})]

    @field_validator("name")
    @classmethod
    def _known(cls, name: str) -> str:
        if name not in IDENTITIES:
            raise ValueError(f'no identity "{name[:80]}". {suggestion(name, IDENTITIES)}')
        return name

    def verify(self, seed: int) -> tuple[Estimate, bool, dict[str, Any]]:
        error = IDENTITIES[self.name].largest_error(seed)
        return Estimate(error, (0.0, error)), error < TOLERANCE, {"trials": TRIALS, "tolerance": TOLERANCE}

    def describe(self) -> str:
        return "largest relative error"

    def procedure(self) -> str:
        return (
            f"We verified that {IDENTITIES[self.name].words} on {TRIALS} generated trials with ties, uneven arms and "
            f"heavy tails, to a relative tolerance of {TOLERANCE:g}."
        )


class ExampleRows(Strict):
    treatment: list[bool | Literal[0, 1]]
    outcome: list[Number]
    effect: list[Number] | None = None


class Example(Exact):
    """A worked example, in which each named metric must prefer the named model.

    >>> example = upliftstudy.kinds.Example(rows={"treatment": [1, 0, 1, 0], "outcome": [1, 0, 0, 0]},
    ...     scores={"a": [4, 3, 2, 1], "b": [1, 2, 3, 4]}, prefers={"qini": "a"})
    >>> upliftstudy.check({"claims": [{"id": "a", "level": "identity", "statement": "Qini prefers a.",
    ...     "statistic": example}]}).passed
    True
    """

    kind: Literal["example"] = "example"
    rows: ExampleRows
    scores: Annotated[dict[Name, list[Number]], Field(min_length=2, max_length=100)]
    prefers: Annotated[dict[Name, Name], Field(min_length=1, max_length=100)]

    @model_validator(mode="after")
    def _computable(self) -> Self:
        for model in self.prefers.values():
            if model not in self.scores:
                raise ValueError(f'prefers: no model "{model}" in scores. {suggestion(model, self.scores)}')
        self._metrics()
        return self

    def _metrics(self) -> dict[str, dict[str, float]]:
        """Each preferred metric's value for each model."""
        rows, size = self.rows, len(self.rows.treatment)
        effect = None if rows.effect is None else numbers(rows.effect, "rows.effect", size)
        sample = Sample(
            flags(rows.treatment, "rows.treatment"), numbers(rows.outcome, "rows.outcome", size), effect=effect
        )
        sample.require_both_arms("rows.treatment")
        percents = checked_percents(column.percent for name in self.prefers if (column := find_column(name)))
        by_model = {
            model: all_metrics(Evaluation(numbers(score, f"scores.{model}", size), sample), percents)
            for model, score in self.scores.items()
        }
        known = next(iter(by_model.values()))
        for metric in self.prefers:
            if metric not in known:
                raise ValueError(f'prefers: these rows give no metric "{metric}". {suggestion(metric, known)}')
            if any(math.isnan(values[metric]) for values in by_model.values()):
                raise ValueError(f'prefers: "{metric}" is undefined on these rows, for lack of an arm')
        return {metric: {model: values[metric] for model, values in by_model.items()} for metric in self.prefers}

    def verify(self, seed: int) -> tuple[Estimate, bool, dict[str, Any]]:
        metrics, leads = self._metrics(), []
        for metric, preferred in self.prefers.items():
            column = find_column(metric)
            sign = -1 if column and column.metric.better == "lower" else 1
            values = {model: sign * value for model, value in metrics[metric].items()}
            own, rival = values.pop(preferred), max(values.values())
            leads.append(0.0 if np.isclose(own, rival, rtol=1e-12, atol=1e-14) else own - rival)
        lead = min(leads)
        return Estimate(lead, (lead, lead)), lead > 0, {"metrics": metrics}

    def describe(self) -> str:
        return "smallest lead"

    def procedure(self) -> str:
        preferences = ", ".join(f"{metric} prefers {model}" for metric, model in self.prefers.items())
        return f"On {len(self.rows.treatment)} given rows, we checked that {preferences}."
