"""Causal estimators behind scikit-learn's interface. This imports scikit-learn, so it is itself imported late."""

import inspect
from copy import deepcopy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone

from upliftstudy.errors import InputError, suggestion
from upliftstudy.metrics.sample import Floats

_ARGUMENTS = {"outcome": ("y", "Y"), "treatment": ("treatment", "T"), "sample_weight": ("sample_weight",)}
"""What EconML, CausalML and scikit-uplift call each argument of `fit`."""


class Searchable(BaseEstimator):  # type: ignore[misc]
    """Fits as `fit(X, y, treatment=)`, and predicts uplift. Its parameters are those of the estimator inside."""

    __metadata_request__fit = {"treatment": True, "sample_weight": True}

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def __sklearn_clone__(self) -> "Searchable":
        return Searchable(clone(self.estimator, safe=False))

    def set_params(self, **parameters: Any) -> Self:
        if hasattr(self.estimator, "set_params"):
            self.estimator.set_params(**parameters)
            return self
        # EconML's estimators have no set_params, but read their settings from attributes when they are fitted.
        known = [name for name in inspect.signature(type(self.estimator)).parameters if hasattr(self.estimator, name)]
        for path, value in sorted(parameters.items()):
            name, _, inner = path.partition("__")
            if name not in known:
                raise InputError(f'{type(self.estimator).__name__} has no setting "{name}". {suggestion(name, known)}')
            setattr(
                self.estimator,
                name,
                deepcopy(getattr(self.estimator, name)).set_params(**{inner: value}) if inner else value,
            )
        return self

    def fit(
        self, X: Any, y: ArrayLike, treatment: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        if treatment is None or not np.isin(arm := np.asarray(treatment), (0, 1)).all():
            raise InputError("fit needs treatment=..., with 0 or False for the control and 1 or True for the treated.")
        fitted = clone(self.estimator, safe=False)
        given = {"outcome": np.asarray(y), "treatment": _in_own_labels(arm.astype(int), fitted)}
        given |= {} if sample_weight is None else {"sample_weight": np.asarray(sample_weight)}
        accepted, arguments = inspect.signature(fitted.fit).parameters, {"X": X}
        for role, values in given.items():
            if not (names := [name for name in _ARGUMENTS[role] if name in accepted]):
                raise InputError(f"{type(fitted).__name__}.fit takes no {role}.")
            arguments[names[0]] = values
        fitted.fit(**arguments)
        self.estimator_ = fitted
        return self

    def predict(self, X: Any) -> Floats:
        fitted = self.estimator_
        uplift = np.asarray(fitted.effect(X) if hasattr(fitted, "effect") else fitted.predict(X), dtype=float)
        uplift = uplift.reshape(len(uplift), -1)
        # CausalML's single uplift tree gives the outcome under the control, then under treatment.
        return np.asarray(uplift[:, 1] - uplift[:, 0] if uplift.shape[1] == 2 else uplift[:, 0])


def _in_own_labels(arm: Any, estimator: Any) -> Any:
    """CausalML knows the control by its `control_name`, which its uplift trees need to be text."""
    control = getattr(estimator, "control_name", 0)
    return np.where(arm, f"not {control}" if isinstance(control, str) else int(control == 0), control)
