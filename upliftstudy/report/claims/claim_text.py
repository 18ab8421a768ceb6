"""The wording of a claim's result, shared by every format."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from upliftstudy._version import __version__
from upliftstudy.assumptions import MEANINGS
from upliftstudy.claims.cohorts import cohort_of
from upliftstudy.claims.findings import Finding, Findings, SpecFindings
from upliftstudy.claims.kinds.base import Estimated, Exact
from upliftstudy.errors import counted
from upliftstudy.report.common.axis import Axis
from upliftstudy.report.common.numbers import Printer, percent
from upliftstudy.spec.claim import Level
from upliftstudy.spec.model import plain, yaml_text
from upliftstudy.spec.where import conditions, describe

MOST_PLOTTED = 200
"""Claims in one forest plot."""


@dataclass(frozen=True)
class LevelWords:
    title: str
    meaning: str
    passing: str


LEVELS: dict[Level, LevelWords] = {
    "identity": LevelWords(
        "Exact identity", "Exact mathematics, checked by running the metric code.", "verified numerically"
    ),
    "signature": LevelWords(
        "Observed signature",
        "A pattern observed in these data. It need not hold in others.",
        "observed, at this unit and n",
    ),
    "mechanism": LevelWords(
        "Candidate mechanism",
        "A candidate explanation. Data can agree with it, but cannot prove it.",
        "consistent with the data",
    ),
}
VERIFY = "upliftstudy verify FILE.zip"
"""A pack's bytes must not depend on its name."""
_METHODS = {
    "guarded": "guarded interval, which holds the Student t and the studentized bootstrap interval and allows for "
    "heavy tails ({replicates:,} draws, seed {seed})",
    "refit_t": "resampled t interval, widened beyond Nadeau and Bengio's for models that are refitted on each split",
    "studentized": "studentized bootstrap interval ({replicates:,} draws of Beta(1/2, 3/2) unit weights, seed {seed})",
    "percentile": "percentile bootstrap interval ({replicates:,} resamples, seed {seed})",
    "bca": "BCa bootstrap interval ({replicates:,} resamples, seed {seed})",
    "bootstrap": "interval from the bootstrap standard error ({replicates:,} resamples, seed {seed})",
    "bounded": "bounded interval of Gaffke ({replicates:,} Dirichlet draws, seed {seed})",
    "padded": "padded interval, a heuristic narrowing of Gaffke's ({replicates:,} Dirichlet draws, seed {seed})",
    "corrected_t": "corrected resampled t interval of Nadeau and Bengio",
    "t": "Student t interval",
    "normal": "normal-approximation interval",
    "exact": "exact binomial interval",
}
# A claim that the data leave open is not one that they refute, so only the second is called a failure.
_LABELS = {"supported": "pass", "contradicted": "fail", "inconclusive": "open", "not_evaluable": "n/a"}
_EXACT_METHODS = {"median": "exact interval from order statistics", "typical": "Wilcoxon signed-rank interval"}
_SUMMARIES = {
    "mean": "the mean of",
    "median": "the median of",
    "typical": "the typical (Hodges-Lehmann) value of",
    "share_positive": "the share of positive values of",
    "min": "the least value of",
    "max": "the greatest value of",
    "sum": "the sum of",
}
_SUMMARIES_OF_FACTORS = {"mean": "the geometric mean of", "share_positive": "the share of values above 1 of"}


@dataclass(frozen=True)
class Worded:
    finding: Finding

    @property
    def exact(self) -> bool:
        return self.finding.claim.statistic.exact

    @cached_property
    def printer(self) -> Printer:
        finding = self.finding
        limits = finding.claim.expect.region if finding.claim.expect else ()
        if self.of_table:
            return Printer.for_figure(finding.estimate.value, limits, getattr(finding.claim.expect, "decimals", 0))
        return Printer.fitting(finding.estimate, limits)

    @property
    def of_table(self) -> bool:
        return self.finding.claim.about == "table"

    @property
    def result(self) -> str:
        estimate = self.finding.estimate
        if self.exact:
            return f"{self.finding.claim.statistic.describe()} {estimate.value:.2g}"
        return self.printer(estimate.value) if self.of_table else self.printer.estimate(estimate)

    @property
    def outcome(self) -> str:
        """A pass in its level's words, or the way in which the claim failed."""
        evidence, claim = self.finding.evidence, self.finding.claim
        if evidence is None:
            return "nothing was expected"
        if self.of_table and evidence != "not_evaluable":
            return "true of this table" if evidence == "supported" else "contradicted by this table"
        if claim.about == "sample":
            passing = LEVELS[claim.level].passing.partition(",")[0]
            return f"{passing if evidence == 'supported' else evidence.replace('_', ' ')}, in this sample only"
        return LEVELS[claim.level].passing if evidence == "supported" else evidence.replace("_", " ")

    @property
    def label(self) -> str:
        """The one word that opens a verdict."""
        return _LABELS.get(self.finding.evidence or "", "")

    @property
    def assumption_marks(self) -> list[str]:
        """What was vouched for and what is doubted, which no format may show the verdict without."""
        found, statistic = self.finding.assumptions, self.finding.claim.statistic
        dependence = statistic.dependence() if isinstance(statistic, Estimated) else None
        vouched: list[str] = [name for name in found.vouched if not (dependence and name == "independent_units")]
        vouched += [f"rho {dependence[0]:g}"] if dependence else []
        marks: dict[str, list[str]] = {"vouched for": vouched, "doubted": list(found.doubts)}
        return [f"{mark}: {' and '.join(names)}" for mark, names in marks.items() if names]

    @property
    def verdict(self) -> str:
        return f"{self.label}: {self.outcome}" if self.label else ""

    @property
    def short_verdict(self) -> str:
        return "pass" if self.label == "pass" and self.finding.claim.about == "population" else self.verdict

    @property
    def expected(self) -> str:
        return str(self.finding.claim.expect or "")

    @property
    def method(self) -> str:
        settings = self.finding.settings
        return f"{percent(settings.confidence)} {settings.method} interval" if settings else ""

    @property
    def size(self) -> str:
        count, claim = self.finding.n_units, self.finding.claim
        if self.of_table:
            return f"the table's {claim.summary.replace('_', ' ')}, by {claim.unit or 'instance'}; n = {count:,}"
        return f"unit: {self.finding.claim.unit}" + ("" if count is None else f"; n = {count:,}")

    @property
    def sample(self) -> str:
        """Empty for an identity."""
        return (
            self.size
            if self.finding.assumptions.doubts or self.of_table
            else self.method and f"{self.method}; {self.size}"
        )

    @property
    def scale(self) -> str:
        claim = self.finding.claim
        if not isinstance(claim.statistic, Estimated):
            return ""
        if claim.summary == "sum":
            return f"sum of {claim.statistic.describe()}"
        return "share of units" if claim.summary == "share_positive" else claim.statistic.measured_in()

    @property
    def reported_figure(self) -> str:
        reported = self.finding.claim.reported
        if reported is None:
            return ""
        figures = [reported.estimate, *(reported.interval or ())]
        decimals = max(len(np.format_float_positional(figure, 12).partition(".")[2]) for figure in figures)
        return ("{:.{d}f} [{:.{d}f}, {:.{d}f}]" if reported.interval else "{:.{d}f}").format(*figures, d=decimals)

    @property
    def reported(self) -> str:
        reported, holds = self.finding.claim.reported, self.finding.holds_reported
        if reported is None:
            return ""
        place = "" if holds is None else f"; the reported estimate is {'inside' if holds else 'outside'} our interval"
        return self.reported_figure + (f" ({reported.source})" if reported.source else "") + place

    @property
    def notes(self) -> list[str]:
        details = self.finding.details
        own = [_breakdown(details["breakdown_rho"], details["rho"])] if details.get("breakdown_rho") is not None else []
        return [*own, *self.finding.notes]

    @property
    def stress(self) -> list[str]:
        stress = self.finding.details.get("stress")
        if not stress:
            return []
        trials = {
            "units": "Dropping a unit",
            "models": "Dropping a model",
            "methods": "Another interval method",
            "coarser_units": "A coarser unit",
        }
        lines = [_flips(action, stress[name]) for name, action in trials.items() if stress[name]["of"]]
        rho = stress["breakdown_rho"]
        return lines + ([_breakdown(rho, None)] if rho is not None and "rho" not in self.finding.details else [])

    @property
    def methods(self) -> str:
        """A sentence for an author to paste."""
        finding, claim = self.finding, self.finding.claim
        statistic, settings = claim.statistic, finding.settings
        if isinstance(statistic, Exact):
            return statistic.procedure()
        assert isinstance(statistic, Estimated)
        what = statistic.describe()
        summary = (_SUMMARIES | (_SUMMARIES_OF_FACTORS if statistic.in_logs else {}))[claim.summary]
        if statistic.one_sample() and finding.units:
            what = f"{summary} {what}"
        elif claim.summary != "mean" or statistic.in_logs:
            what += f", taking {summary} each"
        if filters := conditions(claim.where) | conditions(statistic.where):
            what += f", where {describe(filters)}"
        if settings is None:
            return f"From the table as it stands, we computed {what}: {self.result}. It is no estimate for other data."
        method = _METHODS[settings.method].format(**vars(settings))
        method = _EXACT_METHODS.get(claim.summary, method) if settings.method == "exact" else method
        how = " ".join(filter(None, (method, statistic.construction())))
        if dependence := statistic.dependence():
            how += f", widened for a correlation of {dependence[0]:g} between units"
        if settings.test_share:
            how += f", for a test share of {settings.test_share:.3g}"
        if "failures_at_random" in finding.assumptions.having("allowed_for"):
            how += ", with lost runs counted against each bound"
        basis = "From the published estimates and spreads"
        if finding.n_units is not None and "published" not in finding.details:
            basis = f"With {claim.unit} as the resampling unit (n = {finding.n_units:,})"
        if finding.estimate.bounds is None:
            return f"{basis}, we estimated {what}: {self.result}. There is no interval: {finding.estimate.reason}."
        return (
            f"{basis}, we estimated {what}: {self.result}, "
            f"a {percent(settings.confidence)} {how}, computed with upliftstudy {__version__}."
            f"{self._among}{self._premises}"
        )

    @property
    def _among(self) -> str:
        if (combinations := self.finding.combinations) is None:
            return ""
        fields = ", ".join(field for field, _ in next(iter(combinations.findings)))
        rule = ", in every one of which the claim must hold" if self.finding.verdict else ""
        return f" This is the weakest of {counted(len(combinations.findings), 'combination')} of {fields}{rule}."

    @property
    def _premises(self) -> str:
        finding = self.finding
        vouched = [MEANINGS[name] for name, found in finding.assumptions.vouched.items() if found.status == "assumed"]
        assumed = f" We assumed that {', and that '.join(vouched)}." if vouched else ""
        return assumed + (" The interval describes this sample only." if finding.claim.about == "sample" else "")

    @property
    def yaml(self) -> str:
        combinations = self.finding.combinations
        return yaml_text([plain(combinations.declared if combinations else self.finding.claim)])


def _breakdown(rho: float, declared: float | None) -> str:
    if rho == 0:
        return "The claim does not pass even if the units are independent, so its breakdown rho is 0."
    allowed = "" if declared is None else f" It allows for {declared:g}."
    if rho >= 0.995:
        return f"The claim holds at nearly any correlation between units: its breakdown rho is {rho:.3g}.{allowed}"
    return f"The claim holds only while the correlation between units is below {rho:.2g}, its breakdown rho.{allowed}"


def _flips(action: str, trial: dict[str, Any]) -> str:
    flips, among = (
        trial["flips"],
        f"{trial['tried']:,}" + (f" tried of {trial['of']:,}" if trial["of"] > trial["tried"] else ""),
    )
    if not trial["tried"]:
        return f"{action} leaves the claim with no interval, so it could not be tried."
    if not flips:
        return f"{action} never flips the verdict (0 of {among})."
    named = [f"{name} ({evidence.replace('_', ' ')})" for name, evidence in list(flips.items())[:6]]
    ending = ", ..." if len(flips) > 6 else "."
    return f"{action} flips the verdict in {len(flips):,} of {among}: {', '.join(named)}{ending}"


def by_level(spec: SpecFindings) -> dict[Level, list[Worded]]:
    grouped = {
        level: [Worded(finding) for finding in spec.findings if finding.claim.level == level] for level in LEVELS
    }
    return {level: claims for level, claims in grouped.items() if claims}


def by_scale(claims: list[Worded]) -> dict[str, list[Worded]]:
    groups: dict[str, list[Worded]] = {}
    for claim in claims:
        groups.setdefault(claim.scale, []).append(claim)
    return groups


def first_verdict(spec: SpecFindings, name: str) -> str:
    """To follow the standing of a claim that was changed or withdrawn."""
    first = spec.first_results.get(name)
    if first is None:
        return ""
    return f"; as first registered, {Worded(first).short_verdict if isinstance(first, Finding) else 'unavailable'}"


def standing(finding: Finding, spec: SpecFindings) -> list[str]:
    """What must stand beside a verdict wherever it is shown: the claim's status, and then what qualifies that."""
    status, cohort = finding.standing.status, cohort_of(spec, finding)
    by_default = finding.details.get("todays_default", {}).get("evidence", "")
    count = len(finding.combinations.findings) if finding.combinations else 0
    marks = {
        f"holds in {finding.details.get('held') or 0:,} of {count:,}": bool(count and finding.verdict),
        status: bool(spec.entries),
        "changed": cohort == "changed" and status != "amended",
        "added later": bool(finding.standing.origin and finding.standing.origin.entry > 1),
        "off plan": bool(finding.deviations),
        f"{by_default.replace('_', ' ')} by today's default": bool(by_default),
    }
    return [*Worded(finding).assumption_marks, *(mark for mark, applies in marks.items() if applies)]


def standing_suffix(claim: Worded, spec: SpecFindings) -> str:
    """For a cell of a table, which may be read without the notes."""
    marks = standing(claim.finding, spec)
    text = ", ".join(f"{mark} (self-declared)" if mark == "preregistered" else mark for mark in marks)
    return f"; {text}{first_verdict(spec, claim.finding.claim.id)}" if marks else ""


def command(findings: Findings) -> str | None:
    """The folder is a fixed name, so that a report's bytes do not depend on where it was written."""
    paths = [spec.path for spec in findings.specs if spec.path]
    if len(paths) < len(findings.specs) or findings.data_replaced:
        return None
    return shlex.join(
        ["upliftstudy", "report", *paths, *(["--stress"] if findings.stressed else []), "--output", "report"]
    )


def axis_of(claims: Iterable[Worded], reported: bool = True) -> Axis:
    values: list[float | None] = []
    for claim in claims:
        estimate, declared = claim.finding.estimate, claim.finding.claim
        values += [estimate.value, *(estimate.bounds or ()), *(declared.expect.region if declared.expect else ())]
        if reported and declared.reported:
            values += [declared.reported.estimate, *(declared.reported.interval or ())]
    return Axis.holding(values)
