"""A model's return and its arms' shares against cost, in Matplotlib."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, PercentFormatter

from upliftstudy.errors import InputError, suggestion
from upliftstudy.holdout.allocation import ModelAllocation
from upliftstudy.holdout.judgement import Judgement
from upliftstudy.holdout.policy.trial import COST, WORTH
from upliftstudy.inference.arrays import Floats
from upliftstudy.report.common.figures import INK, OURS, SOFT, label, look, new_figure
from upliftstudy.report.decisions.verdict import WHOLE, capital, worth_name

_AMOUNT = FuncFormatter(lambda amount, _: f"{amount:z,.8g}".replace("-", "−"))
_HATCHES = ("", "////", "....", "\\\\\\\\", "xxxx")


@dataclass(frozen=True)
class Spending:
    """One model's return as more is spent. Amounts are for each person in the whole population."""

    model: str
    upward: str
    x: Floats
    x_is_share: bool
    y: Floats
    half_width: Floats
    at_random: Floats
    shares: dict[str, Floats]
    cutoff: tuple[float, str] | None
    """Where the policy stops, and that in words."""
    others: dict[str, tuple[float, float]]
    """Policies that need no model."""

    @property
    def across(self) -> str:
        return "share treated" if self.x_is_share else "cost"


def spending_of(found: Judgement, model: str | None = None) -> Spending:
    """By default, of the model that is recommended, or else of the leader."""
    decision = found.decision
    plan = decision.plan if decision.plan and decision.model else decision.leader
    model = model or str(plan.model)
    trace, cutoff, others = found.traces[model], None, {}
    by_share = not trace.amounts[COST].any()
    x = trace.shares.sum(axis=1) if by_share else trace.amounts[COST]
    if found.names_a_policy:
        cost, share = found.planned[model, plan.budget]
        limited = plan.budget and (cost if found.terms.allocates else share) >= plan.budget * WHOLE
        cutoff = share if by_share else cost, "the budget" if limited else "the model's cutoff"
    if isinstance(found, ModelAllocation) and not by_share:
        arms = zip(found.arms, found.everyone[COST], found.everyone[WORTH], strict=True)
        near = sorted((arm for arm in arms if arm[1] <= 1.5 * x[-1]), key=lambda arm: -arm[2])
        others = {f"{arm} for everyone": (cost, worth) for arm, cost, worth in near[:3]}
    curves = trace.amounts[WORTH], trace.half_widths[WORTH], trace.untargeted[WORTH]
    shares = dict(zip(found.arms, trace.shares.T, strict=True))
    return Spending(model, capital(worth_name(found)), x, by_share, *curves, shares, cutoff, others)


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
