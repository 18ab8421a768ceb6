"""The optional parts of the install."""

from importlib.util import find_spec

from upliftstudy.errors import InputError

_MODULES = {
    "fit": ("sklearn", "lightgbm"),
    "bench": ("sklearn", "joblib", "cloudpickle", "lightgbm", "xgboost", "econml"),
    "cluster": ("distributed",),
}
_NEEDS = "needs the extra upliftstudy"


def require_extra(extra: str, purpose: str) -> None:
    if missing := [module for module in _MODULES[extra] if find_spec(module) is None]:
        raise InputError(
            f"{purpose} {_NEEDS}[{extra}], and {missing[0]} is not installed. "
            f'In the project\'s folder, run: pip install ".[{extra}]"'
        )


def lacks_extra(error: InputError) -> bool:
    """Whether the fault is this install's, not the input's. Only its words survive being listed among a spec's."""
    return _NEEDS in str(error)
