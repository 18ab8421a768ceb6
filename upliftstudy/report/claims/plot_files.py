"""Which plots a report has, and their files. Matplotlib is imported only when one is drawn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from upliftstudy.claims.findings import Finding, Findings, SpecFindings
from upliftstudy.report.claims import claim_text
from upliftstudy.report.claims.claim_text import MOST_PLOTTED
from upliftstudy.report.claims.macros import slug, unique_names

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_EACH_PLOTS = 40
"""Each takes about a second to draw."""


@dataclass(frozen=True)
class ReportPlot:
    stem: str
    """Its files' name, without the ending."""
    spec: SpecFindings
    finding: Finding | None = None
    """A claim with `each`. Without one, this is the forest plot of the spec's claims."""

    def figure(self, for_a_paper: bool = False) -> "Figure":
        from upliftstudy.report.claims.each_plots import each_plot
        from upliftstudy.report.claims.plots import forest_plot

        if self.finding is None:
            return forest_plot([self.spec], for_a_paper)
        return each_plot(self.finding, claim_text.standing(self.finding, self.spec))

    def files(self) -> Iterator[tuple[str, bytes]]:
        """The SVG goes with the report, and the PDF into a paper."""
        from upliftstudy.report.common.figures import image

        yield f"{self.stem}.svg", image(self.figure(), "svg")
        yield f"{self.stem}.pdf", image(self.figure(for_a_paper=True), "pdf")

    def embedded(self) -> str:
        from upliftstudy.report.common.figures import embedded

        return embedded(self.figure())


def forest_plots(findings: Findings) -> list[ReportPlot]:
    return [
        ReportPlot("forest" if len(findings.specs) == 1 else f"forest-{number}", spec)
        for number, spec in enumerate(findings.specs, start=1)
        if 0 < sum(not finding.claim.statistic.exact for finding in spec.findings) <= MOST_PLOTTED
    ]


def each_plots(findings: Findings) -> list[ReportPlot]:
    claims = [(spec, finding) for spec in findings.specs for finding in spec.findings]
    named = zip(unique_names(findings, slug), claims, strict=True)
    plots = [ReportPlot(f"each-{name}", spec, finding) for name, (spec, finding) in named if finding.combinations]
    return plots[:MOST_EACH_PLOTS]


def plot_of(plots: Sequence[ReportPlot], spec: SpecFindings, finding: Finding | None = None) -> ReportPlot | None:
    return next((plot for plot in plots if plot.spec is spec and plot.finding is finding), None)
