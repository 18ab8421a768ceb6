"""Checking claims from Python, and the results that show themselves."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from upliftstudy.claims.engine import evaluate, plan_all
from upliftstudy.claims.findings import Finding, Findings, SpecFindings
from upliftstudy.errors import InputError, suggestion
from upliftstudy.files import relative_path
from upliftstudy.report.claims.bundle import FORMATS, write_bundle
from upliftstudy.report.claims.claim_text import Worded, standing
from upliftstudy.report.claims.each_text import combinations_table
from upliftstudy.report.claims.html import claims_page
from upliftstudy.report.claims.record import finding_record, tidy
from upliftstudy.report.claims.terminal import statistic_lines
from upliftstudy.report.common.pages import framed
from upliftstudy.report.common.text import plain_text
from upliftstudy.saving import writable, write_file
from upliftstudy.spec.loading import SpecLike
from upliftstudy.spec.model import Spec
from upliftstudy.spec.source import Source
from upliftstudy.spec.validation import validated
from upliftstudy.tables.reading import TableLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Printout(str):
    """Text that shows as itself at a prompt, not as a quoted string."""

    def __repr__(self) -> str:
        return str(self)


def _units(finding: Finding) -> pl.DataFrame:
    if finding.units is None:
        raise InputError(
            f'claim "{finding.claim.id}" has no value for each unit: it is an identity, or on one holdout.'
        )
    return finding.units.frame()


def _plot(finding: Finding, spec: SpecFindings) -> "Figure":
    from upliftstudy.report.claims.each_plots import each_plot
    from upliftstudy.report.claims.plots import statistic_plot

    if finding.claim.statistic.exact:
        raise InputError(f'claim "{finding.claim.id}" is an identity, which has no interval to draw.')
    return each_plot(finding, standing(finding, spec)) if finding.combinations else statistic_plot(Worded(finding))


class CheckResult:
    """The claims of one or more specs, each with its interval and verdict."""

    def __init__(self, findings: Findings) -> None:
        self._findings = findings

    @property
    def passed(self) -> bool:
        """Whether every claim passes."""
        return self._findings.passed

    def tidy(self) -> pl.DataFrame:
        """One row for each claim, with the JSON's column names."""
        return tidy(self._findings)

    def summary(self) -> str:
        """The text that `upliftstudy check` prints."""
        return Printout(self.render("text"))

    def plot(self, claim: str | None = None, *, for_a_paper: bool = False) -> "Figure":
        """The forest plot of all claims, or the plot of the claim with this id, as a statistic's `plot` draws it.

        `for_a_paper` labels the forest plot's rows by their statements, and leaves out its caption on the data.
        """
        from upliftstudy.report.claims.plots import forest_plot

        return forest_plot(self._findings.specs, for_a_paper) if claim is None else _plot(*self._find(claim))

    def units(self, claim: str) -> pl.DataFrame:
        """The value of each unit behind the claim with this id."""
        return _units(self._find(claim)[0])

    def combinations(self, claim: str) -> pl.DataFrame:
        """Of the claim with this id, one row for each combination of the choices under `each`."""
        return combinations_table(self._find(claim)[0])

    def _find(self, claim: str) -> tuple[Finding, SpecFindings]:
        found = [
            (finding, spec) for spec in self._findings.specs for finding in spec.findings if finding.claim.id == claim
        ]
        if len(found) > 1:
            raise InputError(f'several of these specs have a claim "{claim}". Check the one that you mean by itself.')
        if not found:
            raise InputError(f'no claim "{claim}". {suggestion(claim, self.tidy()["id"])}')
        return found[0]

    def render(self, format: str) -> str:
        """The result as text, json, markdown, html, latex or csv."""
        if format not in FORMATS:
            raise InputError(f'no format "{format}". {suggestion(format, FORMATS)}')
        return FORMATS[format](self._findings)

    def report(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Write the reviewer's bundle, and return its files."""
        return write_bundle(self._findings, Path(folder))

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return framed(self.render("html"), min(900, 420 + 70 * len(self._findings.all)))


class StatisticResult:
    """One statistic, with its interval and, if something was expected, its verdict."""

    def __init__(self, findings: Findings, spec: Spec) -> None:
        self._findings, self._finding, self._spec = findings, findings.all[0], spec
        record = finding_record(self._finding)
        self.estimate: float | None = record["estimate"]
        self.conf_low: float | None = record["conf_low"]
        self.conf_high: float | None = record["conf_high"]
        self.confidence: float = record["confidence"]
        self.method: str = record["method"]
        self.n_units: int = record["n_units"]
        self.verdict: str | None = record["verdict"]
        self.evidence: str | None = record["evidence"]
        self.assumptions: dict[str, str] = record["assumptions"]
        self.notes: list[str] = record["notes"]
        self.details: dict[str, Any] = record["details"]

    def tidy(self) -> pl.DataFrame:
        """One row, with the JSON's column names."""
        return tidy(self._findings)

    def summary(self) -> str:
        """What was tested, then the estimate, interval, unit, n and verdict."""
        tables = ", ".join(table["path"] for table in self._findings.specs[0].provenance["tables"])
        return Printout(plain_text(statistic_lines(Worded(self._finding), tables)))

    def plot(self) -> "Figure":
        """The interval, above the value of each unit. With `each`, the interval of every combination."""
        return _plot(self._finding, self._findings.specs[0])

    def units(self) -> pl.DataFrame:
        """The value of each unit."""
        return _units(self._finding)

    def combinations(self) -> pl.DataFrame:
        """One row for each combination of the choices under `each`."""
        return combinations_table(self._finding)

    def to_spec(self, path: str | os.PathLike[str] | None = None, *, expect: Any = None) -> Spec:
        """The same claim as a spec, also written as YAML if a path is given. A spec must expect something."""
        values = self._spec.model_dump(exclude_unset=True, exclude={"claims"})
        claim = {name: value for name, value in self._spec.claims[0] if name in self._spec.claims[0].model_fields_set}
        if not (expect := expect or claim.get("expect")):
            raise InputError('a spec needs an expectation, as in to_spec(expect={"above": 0}).')
        if path is not None and self._spec.data.path:
            home = Path(path).resolve().parent
            values["data"]["path"] = [relative_path(Path(one).resolve(), home) for one in self._spec.data.path]
        spec = validated(Spec, Source("to_spec", values | {"claims": [claim | {"expect": expect}]}))
        if path is not None:
            write_file(writable(Path(path), self._findings.inputs), spec.to_yaml())
        return spec

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return claims_page("statistic.html", claim=Worded(self._finding))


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
