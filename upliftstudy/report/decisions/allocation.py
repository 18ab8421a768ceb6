"""What follows the first screen of an allocation: each model at each budget, and the baselines."""

from collections.abc import Iterator
from dataclasses import replace

from rich.text import Text

from upliftstudy.errors import counted
from upliftstudy.holdout.allocation import ModelAllocation
from upliftstudy.holdout.decision import negated
from upliftstudy.holdout.policy.policies import Budget
from upliftstudy.inference.interval import Estimate
from upliftstudy.report.common.numbers import in_full, with_interval
from upliftstudy.report.common.text import paragraph
from upliftstudy.report.decisions.decision_summary import MOST_LISTED, Listing, decision_page, summary_lines
from upliftstudy.report.decisions.verdict import headline, worth_name
from upliftstudy.spec.allocation import BEST_MIX, ONLY, UNTARGETED

MOST_ROWS = 20
"""Of models at budgets, in the text."""
MOST_OF_A_KIND = 3


def _ranked(found: ModelAllocation, budget: Budget) -> list[str]:
    return sorted(found.models, key=lambda model: -(found.returns[model, budget].worth.value or 0))


def _models(found: ModelAllocation, most: int, wide: bool) -> Listing:
    """`wide` adds what does not fit in a terminal."""
    priced, rows = found.terms.priced, []
    for budget in found.budgets:
        for model in _ranked(found, budget)[:most]:
            returns, lead = found.returns[model, budget], found.differences[model, UNTARGETED, budget].worth
            row = [model, "none" if budget is None else in_full(budget), in_full(returns.cost, 3)]
            row += [with_interval(returns.worth, [0]), with_interval(lead, [0])]
            gain = [with_interval(returns.gain, [0])] if priced else []
            rows.append(row + ([*gain, *(f"{share:.1%}" for share in returns.shares)] if wide else []))
    shown = f" (the best {most} of {len(found.models)})" if most < len(found.models) else ""
    header = ["model", "budget", "cost", "profit" if priced else "gain", "over untargeted"]
    header += [*(["gain"] if priced else []), *found.arms] if wide else []
    return Listing(f"Models by {worth_name(found)}{shown}", header, rows, "A person. Each interval holds on its own.")


def _baselines(found: ModelAllocation, model: str, budget: Budget, most: int) -> Listing:
    """Of each kind of baseline, the nearest. With one arm, some are the same as others."""
    kinds = dict[str, list[tuple[str, Estimate]]]()
    for (first, second, at), difference in found.differences.items():
        repeats = len(found.arms) == 1 and (second == BEST_MIX or second.startswith(ONLY))
        if at == budget and model in (first, second) and not repeats:
            lead, name = (difference.worth, second) if first == model else (negated(difference.worth), first)
            kinds.setdefault("" if name in found.models else name.partition(":")[0], []).append((name, lead))
    nearest = [pair for kind in kinds.values() for pair in sorted(kind, key=lambda pair: pair[1].value or 0)[:most]]
    title = f"{model} minus each baseline" + ("" if budget is None else f", at a budget of {in_full(budget)}")
    rows = [[name, with_interval(lead, [0])] for name, lead in nearest]
    return Listing(title, ["baseline", "profit" if found.terms.priced else "gain"], rows, "On the same resamples.")


def _leaders_baselines(found: ModelAllocation, most: int) -> Listing:
    return _baselines(found, str(found.decision.leader.model), found.decision.leader.budget, most)


def allocation_lines(found: ModelAllocation, people: int | None, everything: bool) -> Iterator[Text]:
    yield from summary_lines(found, people)
    most = len(found.models) if everything else max(min(MOST_LISTED, MOST_ROWS // len(found.budgets)), 1)
    yield from _models(found, most, everything).lines()
    if everything:
        for budget in found.budgets:
            for model in _ranked(found, budget):
                yield from _baselines(found, model, budget, max(len(found.models), len(found.arms))).lines()
        return
    yield from _leaders_baselines(found, MOST_OF_A_KIND).lines()
    if most < len(found.models) or max(len(found.arms), len(found.models) - 1) > MOST_OF_A_KIND:
        yield Text()
        yield paragraph(f"--all shows {counted(len(found.models), 'model')} against every baseline.", style="dim")


def allocation_page(found: ModelAllocation, people: int | None, everything: bool) -> str:
    most = len(found.models) if everything else MOST_LISTED
    budgets = found.by_budget.items() if len(found.budgets) > 1 else ()
    return decision_page(
        "allocate.html",
        found,
        people,
        by_budget={in_full(budget or 0): headline(replace(found, decision=own)) for budget, own in budgets},
        leaders=_models(found, most, wide=True),
        models=_models(found, len(found.models), wide=True) if len(found.models) > most else None,
        baselines=_leaders_baselines(found, most),
    )
