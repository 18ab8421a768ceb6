"""What a manager reads of a decision, whether `compare` or `allocate` made it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from rich.text import Text

from upliftstudy.errors import counted
from upliftstudy.inference.arrays import Floats
from upliftstudy.inference.interval import Estimate, Settings
from upliftstudy.predictions.predictions import Wording
from upliftstudy.report.common.numbers import percent
from upliftstudy.report.common.pages import render
from upliftstudy.report.common.text import columns, paragraph
from upliftstudy.report.decisions.comparison_record import figures

USUAL_PEOPLE = 1000
MOST_LISTED = 10
"""Models in a table, unless all are asked for."""


@dataclass(frozen=True)
class Spending:
    """One model's return as more is spent. Amounts are for each person in the whole population."""

    model: str
    across: str
    upward: str
    x: Floats
    y: Floats
    half_width: Floats
    at_random: Floats
    shares: dict[str, Floats]
    x_is_share: bool = False
    cutoff: tuple[float, str] | None = None
    """Where the policy stops, and that in words."""
    others: dict[str, tuple[float, float]] = field(default_factory=dict)
    """Policies that need no model."""


@dataclass(frozen=True)
class Amounts:
    """What the totals describe."""

    name: str
    shares: dict[str, float]
    amounts: dict[str, tuple[str, Estimate]]
    """By JSON key: its name in words, and the amount for each person in the whole population."""


@dataclass(frozen=True)
class Brief:
    action: str
    reasons: list[str]
    setting: str
    control: str
    policy: Amounts | None
    spending: Spending | None
    warnings: list[str]


def total(each: Estimate, people: int) -> tuple[str, str]:
    """An amount for so many people, to three digits, and its interval."""
    whole = each.mapped(lambda amount: amount * people)
    if whole.value is None:
        return "n/a", ""
    largest = max(abs(amount) for amount in (whole.value, *(whole.bounds or ())))
    decimals = 2 - math.floor(math.log10(largest)) if largest else 0
    value, *bounds = (f"{round(one, decimals):z,.{max(decimals, 0)}f}" for one in (whole.value, *(whole.bounds or ())))
    return value, " to ".join(bounds)


def head_counts(brief: Brief, people: int) -> dict[str, int]:
    """By arm, with the control last. They add up."""
    counts, reached, share_so_far = {}, 0, 0.0
    for arm, share in brief.policy.shares.items() if brief.policy else ():
        share_so_far += share
        counts[arm] = round(min(share_so_far, 1) * people) - reached
        reached += counts[arm]
    return counts | {brief.control: people - reached}


def total_lines(brief: Brief, people: int | None) -> Iterator[Text]:
    if people and brief.policy:
        rows = [[name, *total(amount, people)] for name, amount in brief.policy.amounts.values()]
        rows += [[f'given "{arm}"', f"{count:,}", ""] for arm, count in head_counts(brief, people).items() if count]
        yield Text(f"\nFor {people:,} people, {brief.policy.name}", "bold")
        yield from columns(["", "total", "interval"], rows)


def share_in_words(share: float) -> str:
    return f"{share:.0%}" if 0.095 <= share < 0.995 else f"{share * 100:.{2 if share < 0.5 else 4}g}%"


def joined(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def capital(words: str) -> str:
    return words[0].upper() + words[1:]


def gain_name(labels: Wording) -> str:
    return f"{'reduction' if labels.minimized else 'gain'} in {labels.outcome}"


def resampling_words(settings: Settings, labels: Wording, units: int) -> str:
    resampled = f'{counted(units, "cluster")} of "{labels.cluster}"' if labels.cluster else "people"
    return (
        f"{percent(settings.confidence)} intervals from {settings.replicates:,} resamples of {resampled}, seed "
        f"{settings.seed}."
    )


def negated(estimate: Estimate) -> Estimate:
    bounds = estimate.bounds and (-estimate.bounds[1], -estimate.bounds[0])
    return Estimate(estimate.value and -estimate.value, bounds, estimate.reason)


def totals_record(brief: Brief, people: int | None) -> dict[str, Any] | None:
    if not (people and brief.policy):
        return None
    amounts = {key: figures(each.mapped(lambda one: one * people)) for key, (_, each) in brief.policy.amounts.items()}
    return {"people": people, **amounts, "arms": head_counts(brief, people)}


def opening_lines(brief: Brief, people: int | None) -> Iterator[Text]:
    yield paragraph(brief.action, style="bold")
    yield paragraph(" ".join(brief.reasons))
    yield from total_lines(brief, people)
    yield Text()
    yield paragraph(brief.setting, style="dim")


def decision_page(template: str, brief: Brief, people: int | None, confidence: float, **details: Any) -> str:
    from upliftstudy.report.common.figures import embedded
    from upliftstudy.report.decisions.spending_plots import spending_plot

    people, curve = people or USUAL_PEOPLE, brief.spending
    kinds = {"returns": curve.upward, "shares": "Shares of the arms"} if curve else {}
    return render(
        template,
        brief=brief,
        people=people,
        confidence=confidence,
        totals={name: total(each, people) for name, each in brief.policy.amounts.values()} if brief.policy else {},
        counts=head_counts(brief, people),
        charts={
            f"{title} against {curve.across}": embedded(spending_plot(curve, [kind], people))
            for kind, title in kinds.items()
            if curve and (kind == "returns" or len(curve.shares) > 1)
        },
        **details,
    )
