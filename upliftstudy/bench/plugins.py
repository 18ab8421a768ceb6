"""Estimators that are not ours: any object with `fit` and `predict`, passed in or installed."""

import copy
import inspect
import io
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from upliftstudy.bench.boosters import fingerprint
from upliftstudy.bench.estimators import ESTIMATORS, Estimator, Training
from upliftstudy.errors import InputError, suggestion
from upliftstudy.files import sha256
from upliftstudy.metrics.sample import Floats

ENTRY_POINTS = "upliftstudy.estimators"
_ARGUMENTS = {"treatment": ("treatment", "t", "T", "w", "W"), "outcome": ("y", "Y", "outcome")}


def find_estimators(names: Sequence[str], own: Mapping[str, Any]) -> dict[str, Estimator]:
    installed = entry_points(group=ENTRY_POINTS)
    found = {}
    for name in dict.fromkeys([*names, *own]):
        if name in own:
            found[name] = adapted(name, own[name])
        elif name in ESTIMATORS:
            found[name] = ESTIMATORS[name]
            if library := found[name].missing_library:
                raise InputError(f'"{name}" needs {library}, which is not installed. Run: pip install {library}')
        elif name in installed.names:
            try:
                model = installed[name].load()
            except Exception as error:
                raise InputError(f'the installed estimator "{name}" failed to load: {error!r}') from error
            found[name] = adapted(name, model, getattr(installed[name].dist, "version", ""))
        else:
            raise InputError(f'no estimator "{name}". {suggestion(name, [*ESTIMATORS, *installed.names, *own])}')
    return found


class _SteadyPickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Gives the same bytes in every process, for hashing only. cloudpickle tags a script's classes with a random id."""

    def reducer_override(self, value: Any) -> Any:
        reduced = super().reducer_override(value)
        if isinstance(value, type) and reduced is not NotImplemented and len(reduced) > 2:
            return type, (value.__qualname__, value.__bases__), reduced[2]
        return reduced


def adapted(name: str, model: Any, version: str = "") -> Estimator:
    """An object, or a class or function that makes one."""
    try:
        model = model() if isinstance(model, type) or inspect.isfunction(model) else model
        pickled = io.BytesIO()
        _SteadyPickler(pickled).dump(model)
    except Exception as error:
        raise InputError(f'model "{name}" cannot be made and sent to a worker: {error!r}') from error
    if not name or not all(callable(getattr(model, method, None)) for method in ("fit", "predict")):
        raise InputError(f'model "{name}" needs a name, and the methods fit(X, treatment, y) and predict(X).')
    # Libraries disagree on whether the treatment or the outcome comes first, so both are passed by name.
    parameters = inspect.signature(model.fit).parameters
    keywords = [next((word for word in words if word in parameters), "") for words in _ARGUMENTS.values()]
    if not all(keywords):
        raise InputError(f'the fit of model "{name}" must take the features, then arguments named treatment and y.')
    # A class that can be imported is pickled by name alone, so its code is part of the cell's identity too.
    files = {getattr(sys.modules.get(kind.__module__), "__file__", None) for kind in type(model).__mro__}
    code = sorted(sha256(Path(file)) for file in files if file and Path(file).is_file())
    return Estimator(
        partial(_fit_predict, model, keywords), boosted=False, revision=fingerprint(pickled.getvalue(), code, version)
    )


def _fit_predict(model: Any, keywords: list[str], train: Training, rows: Floats) -> Floats:
    np.random.seed(train.seed)  # noqa: NPY002  A model that uses the global generator is then repeatable too.
    model = copy.deepcopy(model)
    answers = train.treated.astype(np.intp), train.outcome.copy()
    model.fit(train.features.copy(), **dict(zip(keywords, answers, strict=True)))
    return np.asarray(model.predict(rows.copy()))
