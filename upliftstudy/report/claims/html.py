"""Claims as a page."""

from functools import partial
from typing import Any

from upliftstudy.claims.findings import Findings
from upliftstudy.claims.kinds.base import Estimated
from upliftstudy.inference.dependence import stretched
from upliftstudy.inference.interval import Estimate
from upliftstudy.report.claims import annotations, claim_text, headline
from upliftstudy.report.claims.plot_files import each_plots, plot_of
from upliftstudy.report.common.axis import Axis
from upliftstudy.report.common.pages import render

RHOS = (0.0, 0.05, 0.1, 0.2, 0.3, 0.5)


def html_report(findings: Findings) -> str:
    return claims_page("check.html", findings=findings, plot_of=partial(plot_of, each_plots(findings)))


def claims_page(template: str, **values: Any) -> str:
    return render(template, claim_text=claim_text, annotations=annotations, headline=headline, by_rho=_by_rho, **values)


def _by_rho(claim: claim_text.Worded) -> tuple[Axis, dict[float, Estimate]] | None:
    """The claim's interval at several correlations between units, its own among them."""
    finding = claim.finding
    statistic, bounds = finding.claim.statistic, finding.details.get("independent_interval")
    if not (bounds and isinstance(statistic, Estimated) and (dependence := statistic.dependence())):
        return None
    independent = Estimate(finding.estimate.value, (bounds[0], bounds[1]))
    intervals = {
        rho: stretched(independent, rho, finding.n_units or 0, dependence[1]) for rho in sorted({*RHOS, dependence[0]})
    }
    limits = finding.claim.expect.region if finding.claim.expect else ()
    return Axis.holding(
        [*limits, *(bound for interval in intervals.values() for bound in interval.bounds or ())]
    ), intervals
