"""What follows the first screen of a comparison: the deciding metric, and on request all the others."""

from collections.abc import Iterator
from itertools import combinations

from rich.text import Text

from upliftstudy.holdout.comparison import ModelComparison
from upliftstudy.holdout.decision import negated
from upliftstudy.inference.interval import Estimate
from upliftstudy.report.common.axis import Axis
from upliftstudy.report.common.numbers import with_interval
from upliftstudy.report.common.text import columns, paragraph
from upliftstudy.report.decisions.decision_summary import MOST_LISTED, decision_page, summary_lines
from upliftstudy.report.decisions.verdict import names
from upliftstudy.spec.claim import Expect


def diagnostic_sentences(found: ModelComparison) -> list[str]:
    agreement = found.agreement
    if len(found.models) < 2:
        return ["With one model there is no ranking to agree on."]
    winners = "; ".join(f"{metric}: {names(models)}" for metric, models in agreement.winners.items())
    rhos = "; ".join(f"{a} and {b}: {rho:+.2f}" for (a, b), rho in agreement.correlations.items() if rho is not None)
    if not agreement.same_winner:
        opening = "The metrics disagree on the best model, so the winner is unstable."
    elif agreement.unstable:
        opening = "The metrics pick the same model but order the rest differently, so the winner is unstable."
    else:
        opening = "The metrics agree on the best model."
    return [opening, f"Best by {winners}.", *([f"Rank correlations across models, {rhos}."] if rhos else [])]


def headline_metrics(found: ModelComparison) -> list[str]:
    usual = ("qini", "auuc", "auuc_gain", "rate_qini", f"uplift_at_{found.terms.percent:g}")
    if found.adjustment.by_arm:
        return list(
            dict.fromkeys([found.metric, *(name + found.adjustment.suffix for name in usual if name != "rate_qini")])
        )
    return list(dict.fromkeys([found.metric, *(f"{name}_dr" for name in usual[3:]), "dr_loss", "calibration_slope"]))


def shown(found: ModelComparison, name: str) -> tuple[str, dict[str, Estimate], float | None]:
    """A metric's title, estimates and chance level. A loss's level is mostly noise, so its lead is shown."""
    metric = found.metrics[name]
    if metric.better == "lower" and metric.leads:
        return f"{name}, as the lead over a constant effect", metric.leads, 0.0
    return name, metric.estimates, metric.chance


def _paired(differences: dict[tuple[str, str], Estimate], model: str, baseline: str) -> Estimate:
    return differences[model, baseline] if (model, baseline) in differences else negated(differences[baseline, model])


def _metric_lines(found: ModelComparison, name: str, models: list[str]) -> Iterator[Text]:
    (title, estimates, chance), wins = shown(found, name), found.metrics[name].wins
    some = f", the best {len(models)} of {len(found.models)}" if len(models) < len(found.models) else ""
    yield Text(f"\n{title}" + ("" if chance is None else f" (chance: {chance:z.3g})") + some, "bold")
    rows = [[model, with_interval(estimates[model]), f"{wins[model]:.0%}" if wins else ""] for model in models]
    yield from columns(["model", "estimate [interval]", "wins" if wins else ""], rows)


def comparison_lines(found: ModelComparison, people: int | None, everything: bool) -> Iterator[Text]:
    yield from summary_lines(found, people)
    models, deciding = found.ranked_models[: None if everything else MOST_LISTED], found.metrics[found.metric]
    for name in headline_metrics(found) if everything else [found.metric]:
        yield from _metric_lines(found, name, models)
    if pairs := _pairs(models, everything):
        lower = " (lower is better)" * (deciding.better == "lower")
        yield Text(f"\nPaired differences in {found.metric}{lower}", "bold")
        rows = [[*pair, with_interval(_paired(deciding.differences, *pair), [0])] for pair in pairs]
        yield from columns(["model", "minus baseline", "estimate [interval]"], rows, left=2)
    yield Text()
    if everything:
        yield from map(paragraph, diagnostic_sentences(found))
    else:
        yield paragraph("--all shows every model and pair, the other metrics, and whether they agree.", style="dim")


def _pairs(models: list[str], everything: bool) -> list[tuple[str, str]]:
    return list(combinations(models, 2)) if everything else [(models[0], rival) for rival in models[1:]]


def comparison_page(found: ModelComparison, people: int | None, everything: bool) -> str:
    from upliftstudy.report.common.figures import embedded
    from upliftstudy.report.decisions.model_plots import PLOTS, comparison_plot

    (title, estimates, chance), models = shown(found, found.metric), found.ranked_models
    figures = [figure for estimate in estimates.values() for figure in (estimate.value, *(estimate.bounds or ()))]
    listed = models[: None if everything else MOST_LISTED]
    return decision_page(
        "compare.html",
        found,
        people,
        everything=everything,
        title=title,
        shown=estimates,
        wins=found.metrics[found.metric].wins,
        listed=listed,
        rest=models[len(listed) :],
        pairs=_pairs(listed, everything),
        paired=_paired,
        diagnostic=diagnostic_sentences(found),
        paired_metrics=headline_metrics(found) if everything else [found.metric],
        axis=Axis.holding([*figures, chance]),
        chance=None if chance is None else Expect(above=chance),
        plots={about[0]: embedded(comparison_plot(found, [kind])) for kind, about in PLOTS.items()},
    )
