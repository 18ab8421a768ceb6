"""How well the arms overlap, and what else a reader should know before trusting any metric."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from upliftstudy.metrics.diagnostics import confounded_curve_warnings, effective_sizes, propensity_warnings
from upliftstudy.predictions.nuisances import Fitted
from upliftstudy.predictions.predictions import Predictions

MANY_CLIPPED, TOO_MANY_CLIPPED = 0.05, 0.25
SUSPICIOUSLY_EXPLAINED = 0.005


@dataclass(frozen=True)
class Overlap:
    """Each pair is of the treated arm and the control arm."""

    rows: tuple[int, int]
    effective_rows: tuple[float, float]
    propensity_range: tuple[float, float] | None
    fitted: Fitted | None


def overlap_of(predictions: Predictions) -> Overlap | None:
    """None for a plain trial, in which every row counts alike."""
    sample, chance = predictions.sample, predictions.sample.propensity
    if chance is None and sample.row_weight is None:
        return None
    rows = int(sample.treated.sum()), int(np.sum(~sample.treated))
    span = None if chance is None else (float(chance.min()), float(chance.max()))
    return Overlap(rows, effective_sizes(sample), span, predictions.fitted)


def overlap_warnings(predictions: Predictions) -> list[str]:
    fitted, rows = predictions.fitted, len(predictions.sample)
    warnings = propensity_warnings(predictions.sample, bool(fitted and fitted.propensity), predictions.clusters)
    return [*fit_warnings(fitted, rows), *warnings]


def curve_warnings(predictions: Predictions) -> list[str]:
    return confounded_curve_warnings(predictions.sample, bool(predictions.fitted and predictions.fitted.propensity))


def lacks_overlap(fitted: Fitted | None, rows: int) -> bool:
    """Then so much rests on extrapolation that no verdict is given."""
    return bool(fitted and fitted.clipped > TOO_MANY_CLIPPED * rows)


def fit_warnings(fitted: Fitted | None, rows: int) -> Iterator[str]:
    if fitted and fitted.clipped > MANY_CLIPPED * rows:
        yield (
            f"The features all but decide who was treated: the fitted propensity was clipped in {fitted.clipped:,} of "
            f"{rows:,} rows. Their effects rest on the outcome models alone, and the intervals do not allow for that. "
            "Check that no feature was measured after treatment, or keep only people who could have had either arm."
        )
    if fitted and fitted.unexplained < SUSPICIOUSLY_EXPLAINED:
        yield (
            f"The features all but determine the outcome: they leave {fitted.unexplained:.2%} of its variance. If one "
            "was measured after treatment, it hides the effect, and every doubly robust figure is wrong."
        )


def budget_warnings(percents: Sequence[float], rows: int) -> list[str]:
    return [
        f"--at {percent:g} is {percent:g}%: {int(np.ceil(percent * rows / 100)):,} of {rows:,} people. "
        f"For a share of {percent:g}, write --at {100 * percent:g}."
        for percent in percents
        if percent < 1
    ]
