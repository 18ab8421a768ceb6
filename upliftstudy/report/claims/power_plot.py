"""Power, as a curve for each claim."""

from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter, StrMethodFormatter

from upliftstudy.claims.power import Power
from upliftstudy.errors import InputError
from upliftstudy.report.common.figures import label, new_figure

MOST_CURVES = 10


def power_plot(results: Sequence[Power]) -> Figure:
    curves = [power for power in results if power.chances]
    if not 0 < len(curves) <= MOST_CURVES:
        raise InputError(f"a plot of power needs from 1 to {MOST_CURVES} claims that have any; got {len(curves)}.")
    with new_figure(7, 4) as figure:
        axes = figure.subplots()
        lines = [axes.plot(list(one.chances), list(one.chances.values()), "o-")[0] for one in curves]
        axes.set(xscale="log", ylim=(0, 1.02), xlabel="units", ylabel="chance of passing")
        axes.set_xticks(sorted({size for one in curves for size in one.chances}))
        axes.xaxis.set(major_formatter=StrMethodFormatter("{x:,.0f}"), minor_locator=NullLocator())
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.legend(lines, [label(one.id) for one in curves])
    return figure
