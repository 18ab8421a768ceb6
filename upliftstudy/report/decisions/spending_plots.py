"""A model's return and its arms' shares against spend, in Matplotlib."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, PercentFormatter

from upliftstudy.errors import InputError, suggestion
from upliftstudy.report.common.figures import INK, OURS, SOFT, label, look, new_figure
from upliftstudy.report.decisions.decision_summary import Spending

_AMOUNT = FuncFormatter(lambda amount, _: f"{amount:z,.8g}".replace("-", "−"))
_HATCHES = ("", "////", "....", "\\\\\\\\", "xxxx")


def _returns(axes: Axes, spending: Spending, x: np.ndarray, people: int) -> None:
    y, half = spending.y * people, spending.half_width * people
    axes.axhline(0, color=SOFT, linewidth=0.6)
    axes.fill_between(x, y - half, y + half, color=OURS, alpha=0.14, linewidth=0)
    axes.plot(x, y, color=OURS, linewidth=1.6, label=_entry(spending.model))
    axes.plot(x, spending.at_random * people, "--", color=SOFT, linewidth=1, label="the same shares at random")
    for index, (name, (spend, worth)) in enumerate(spending.others.items()):
        style = look(index + 1)
        style.update(linestyle="none")
        axes.plot(spend * people, worth * people, markersize=5, label=_entry(name), **style)
    axes.yaxis.set_major_formatter(_AMOUNT)
    axes.set_title(label(spending.upward, 40))


def _shares(axes: Axes, spending: Spending, x: np.ndarray, _: int) -> None:
    layers = axes.stackplot(x, *spending.shares.values(), labels=map(_entry, spending.shares), alpha=0.75)
    for index, layer in enumerate(layers):
        layer.set(facecolor=look(index + 1)["color"], edgecolor="white", hatch=_HATCHES[index % 5], linewidth=0.5)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set(title="Share of people given each arm", ylim=(0, 1))


def _entry(name: str) -> str:
    """Matplotlib leaves a name out of the legend if it starts with an underscore."""
    return label(name, 26).replace("_", "\u200b_", name.startswith("_"))


KINDS = {"returns": _returns, "shares": _shares}


def spending_plot(spending: Spending, kinds: Sequence[str], people: int = 1) -> Figure:
    for kind in kinds:
        if kind not in KINDS:
            raise InputError(f'no plot "{kind}". {suggestion(kind, KINDS)}')
    scale, whom = (1 if spending.x_is_share else people), "a person" if people == 1 else f"for {people:,} people"
    legend_rows = (max(len(spending.shares), len(spending.others) + 2) + 1) // 2
    with new_figure(4.6 * len(kinds), 3.1 + 0.18 * legend_rows) as figure:
        for panel, kind in zip(figure.subfigures(1, len(kinds), squeeze=False)[0], kinds, strict=True):
            axes = panel.add_subplot()
            KINDS[kind](axes, spending, spending.x * scale, people)
            if spending.cutoff:
                place, words = spending.cutoff
                axes.axvline(place * scale, color=INK, linewidth=1, linestyle=":", label=label(words, 30))
            axes.xaxis.set_major_locator(MaxNLocator(5))
            axes.xaxis.set_major_formatter(PercentFormatter(1) if spending.x_is_share else _AMOUNT)
            axes.set(xlabel=spending.across + ("" if spending.x_is_share else f", {whom}"))
            axes.set(ylabel=whom if kind == "returns" else "", xlim=(0, None))
            panel.legend(loc="outside lower center", ncols=2)
    return figure
