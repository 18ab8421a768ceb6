"""Checking claims from Python."""

from collections.abc import Sequence

from upliftstudy.api.results import CheckResult
from upliftstudy.claims.engine import evaluate, plan_all
from upliftstudy.spec.loading import SpecLike
from upliftstudy.tables.reading import TableLike


def check(spec: "SpecLike | Sequence[SpecLike]", data: TableLike | None = None, *, stress: bool = False) -> CheckResult:
    """Evaluate the claims of a spec: a path, a `Spec` or a mapping, or a list of them.

    `data`, a frame or a path, replaces the table that the spec names. `stress` also asks how fragile each verdict is.

    >>> claim = {"id": "aligned", "level": "signature", "statement": "AUUC tracks effect accuracy.", "unit": "instance",
    ...          "statistic": {"kind": "alignment", "metric": "auuc", "reference": "sqrt_pehe"}, "expect": {"above": 0}}
    >>> result = upliftstudy.check({"claims": [claim]}, data=upliftstudy.load_example("ihdp"))
    >>> result.tidy().select("id", "n_units", "verdict").row(0)
    ('aligned', 100, 'pass')
    """
    specs = spec if isinstance(spec, Sequence) and not isinstance(spec, str) else [spec]
    return CheckResult(evaluate(plan_all(specs, data), stress))
