"""The people that models are judged on, validated once."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from upliftstudy.errors import InputError, counted

Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]
Form: TypeAlias = Literal["", "_weighted", "_residual", "_randomized"]

# Sums of squares of anything larger overflow.
LARGEST_VALUE = 1e100


@dataclass(frozen=True)
class Sample:
    treated: Flags
    outcome: Floats
    propensity: Floats | None = None
    effect: Floats | None = None
    adjust: Floats | None = None
    randomized: Flags | None = None

    def __len__(self) -> int:
        return len(self.treated)

    @cached_property
    def treated_share(self) -> float:
        return float(self.treated.mean())

    @cached_property
    def binary(self) -> bool:
        return bool(((self.outcome == 0) | (self.outcome == 1)).all())

    @property
    def has_both_arms(self) -> bool:
        return len(self) > 0 and 0 < self.treated_share < 1

    @property
    def forms(self) -> list[Form]:
        """The forms of the ranking metrics that these columns allow."""
        inputs: dict[Form, object] = {
            "": self.outcome,
            "_weighted": self.propensity,
            "_residual": self.adjust,
            "_randomized": self.randomized,
        }
        return [form for form, column in inputs.items() if column is not None]

    def take(self, rows: Indices | Flags) -> "Sample":
        columns: dict[str, Any] = {field.name: getattr(self, field.name) for field in fields(self)}
        return Sample(**{name: column[rows] for name, column in columns.items() if column is not None})

    def weights(self, form: Form) -> Floats | None:
        """What each row counts for in its arm; None when all count 1."""
        if form != "_weighted" or self.propensity is None:
            return None
        share = self.treated_share
        return np.where(self.treated, share / self.propensity, (1 - share) / (1 - self.propensity))

    def response(self, form: Form) -> Floats:
        return self.outcome - self.adjust if form == "_residual" and self.adjust is not None else self.outcome

    def require_both_arms(self, name: str) -> None:
        _require_both_arms(self.treated, name, "")
        if self.randomized is not None:
            _require_both_arms(self.treated[self.randomized], name, " among the randomized ones")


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
    return array
