"""The optional parts of the install."""

from importlib.util import find_spec

from upliftstudy.errors import InputError

_MODULES = {
    "fit": ("sklearn", "lightgbm"),
    "bench": ("sklearn", "joblib", "cloudpickle", "lightgbm", "xgboost", "econml"),
    "cluster": ("distributed",),
}


def require_extra(extra: str, purpose: str) -> None:
    if missing := [module for module in _MODULES[extra] if find_spec(module) is None]:
        raise InputError(
            f"{purpose} needs the extra upliftstudy[{extra}], and {missing[0]} is not installed. "
            f'In the project\'s folder, run: pip install ".[{extra}]"'
        )
