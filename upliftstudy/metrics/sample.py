"""The people that models are judged on, validated once."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from upliftstudy.errors import InputError, counted
from upliftstudy.metrics.adjustment import WEIGHTED, Adjustment
from upliftstudy.metrics.robust import arm_score

Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]

# Sums of squares of anything larger overflow.
LARGEST_VALUE = 1e100
SMALLEST_PROPENSITY = 1e-30


@dataclass(frozen=True)
class Sample:
    """Past the first two, each field is the role of that name in `spec.roles`."""

    treated: Flags
    outcome: Floats
    propensity: Floats | None = None
    effect: Floats | None = None
    adjust: Floats | None = None
    randomized: Flags | None = None
    mu0: Floats | None = None
    mu1: Floats | None = None
    weight: Floats | None = None

    def __len__(self) -> int:
        return len(self.treated)

    @property
    def columns(self) -> dict[str, Any]:
        """The fields that are filled."""
        return {field.name: column for field in fields(self) if (column := getattr(self, field.name)) is not None}

    def take(self, rows: Indices | Flags) -> "Sample":
        return Sample(**{name: column[rows] for name, column in self.columns.items()})

    @cached_property
    def row_weight(self) -> Floats | None:
        """The sampling weights, scaled to a mean of 1. None if all rows count alike."""
        return None if self.weight is None or not np.ptp(self.weight) else self.weight / self.weight.mean()

    def mean(self, values: Floats | Flags) -> float:
        return float(np.average(values, weights=self.row_weight))

    @cached_property
    def treated_share(self) -> float:
        return self.mean(self.treated)

    @cached_property
    def binary(self) -> bool:
        return is_binary(self.outcome)

    @cached_property
    def events(self) -> Flags:
        return np.asarray(self.outcome != 0)

    @property
    def has_both_arms(self) -> bool:
        return bool(self.treated.any() and not self.treated.all())

    @property
    def chance(self) -> Floats | float:
        """Of treatment: the propensity, or else the treated share."""
        return self.treated_share if self.propensity is None else self.propensity

    def allows(self, adjustment: Adjustment) -> bool:
        needs = {
            "randomized": self.randomized,
            "propensity": self.propensity,
            "residual": self.adjust,
            "dr": self.mu1,
            "effect": self.effect,
        }
        return all(needs.get(part, True) is not None for part in vars(adjustment).values())

    def balancing(self, adjustment: Adjustment) -> Floats | None:
        """What a row counts for in its arm, so that each arm stands for everyone. None where that is 1."""
        if self.propensity is None or (adjustment.by_arm and adjustment.weights == "none"):
            return None
        share = self.treated_share
        return np.where(self.treated, share / self.propensity, (1 - share) / (1 - self.propensity))

    def weights(self, adjustment: Adjustment) -> Floats | None:
        """The balancing and the sampling weights together."""
        balancing = self.balancing(adjustment)
        if balancing is None or self.row_weight is None:
            return self.row_weight if balancing is None else balancing
        return np.asarray(balancing * self.row_weight)

    def response(self, adjustment: Adjustment) -> Floats:
        if adjustment.response == "residual":
            return np.asarray(self.outcome - np.asarray(self.adjust))
        if adjustment.response == "effect":
            return np.asarray(self.effect)
        return self.robust_effect if adjustment.response == "dr" else self.outcome

    @cached_property
    def robust_untreated(self) -> Floats:
        return arm_score(~self.treated, self.outcome, np.asarray(self.mu0), 1 - self.chance)

    @cached_property
    def robust_effect(self) -> Floats:
        """D, whose mean over any rows picked by a score is their effect."""
        return arm_score(self.treated, self.outcome, np.asarray(self.mu1), self.chance) - self.robust_untreated

    @cached_property
    def residuals(self) -> tuple[Floats, Floats]:
        """The outcome and the treatment, each minus its expectation."""
        expected = self.chance * np.asarray(self.mu1) + (1 - self.chance) * np.asarray(self.mu0)
        return self.outcome - expected, self.treated - np.asarray(self.chance)

    def with_arm_means(self) -> "Sample":
        """With each arm's mean as its outcome model."""
        weights = self.weights(WEIGHTED)
        mu0, mu1 = (
            np.full(len(self), np.average(self.outcome, weights=arm if weights is None else arm * weights))
            for arm in (~self.treated, self.treated)
        )
        return replace(self, mu0=mu0, mu1=mu1)

    def require_both_arms(self, name: str) -> None:
        _require_both_arms(self.treated, name, "")
        if self.randomized is not None:
            _require_both_arms(self.treated[self.randomized], name, " among the randomized ones")


def is_binary(outcome: Floats) -> bool:
    return bool(((outcome == 0) | (outcome == 1)).all())


def _require_both_arms(treated: Flags, name: str, among: str) -> None:
    for arm, present in (("treated", treated.any()), ("control", not treated.all())):
        if not present:
            raise InputError(f"{name} has no {arm} rows{among}. Uplift needs both arms.")


def refuse_rows(bad: Flags, name: str, fault: str, rows: Indices | None = None) -> None:
    """Refuse if any row is bad, naming the first few. `rows` gives their places in the file, if some were left out."""
    if bad.any():
        places = np.flatnonzero(bad) if rows is None else rows[bad]
        shown = ", ".join(str(place + 1) for place in places[:5]) + (", ..." if len(places) > 5 else "")
        raise InputError(f"{name} is {fault} in {counted(len(places), 'row')} (data row {shown}).")


def numbers(values: ArrayLike, name: str, size: int | None = None, rows: Indices | None = None) -> Floats:
    try:
        array = np.asarray(values, dtype=np.float64)
        if np.ma.isMaskedArray(values):
            array = np.where(np.ma.getmaskarray(values), np.nan, array)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers: {error}.") from error
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise InputError(f"{name} must hold one number per row; its shape is {array.shape}.")
    if size is not None and len(array) != size:
        raise InputError(f"{name} has {counted(len(array), 'row')}; expected {size:,}.")
    if len(array) and not (array.min() >= -LARGEST_VALUE and array.max() <= LARGEST_VALUE):
        refuse_rows(np.isnan(array), name, "missing", rows)
        refuse_rows(np.abs(array) > LARGEST_VALUE, name, f"infinite or beyond {LARGEST_VALUE:g}", rows)
    return array


def flags(values: ArrayLike, name: str, size: int | None = None) -> Flags:
    array = numbers(values, name, size)
    refuse_rows((array != 0) & (array != 1), name, "neither 0 nor 1")
    return array > 0


def propensities(values: ArrayLike, name: str, size: int | None = None, rows: Indices | None = None) -> Floats:
    array = numbers(values, name, size, rows)
    refuse_rows((array <= 0) | (array >= 1), name, "outside (0, 1), where a propensity must lie,", rows)
    refuse_rows(array < SMALLEST_PROPENSITY, name, f"below {SMALLEST_PROPENSITY:g}, too small to divide by,", rows)
    return array


def sampling_weights(values: ArrayLike, name: str, size: int | None = None, rows: Indices | None = None) -> Floats:
    array = numbers(values, name, size, rows)
    refuse_rows(array < 0, name, "negative, which a weight cannot be,", rows)
    if not array.any():
        raise InputError(f"{name} is 0 in every row. Some weights must be positive.")
    return array
