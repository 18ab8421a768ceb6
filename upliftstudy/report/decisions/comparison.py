"""A comparison as text and as a page."""

from collections.abc import Iterator
from itertools import combinations

from rich.text import Text

from upliftstudy.holdout.comparison import Contest
from upliftstudy.inference.interval import Estimate
from upliftstudy.report.common.axis import Axis
from upliftstudy.report.common.numbers import ABSENT, with_interval
from upliftstudy.report.common.text import columns, paragraph
from upliftstudy.report.decisions.comparison_brief import comparison_brief, ranked_models
from upliftstudy.report.decisions.decision_summary import MOST_LISTED, decision_page, negated, opening_lines
from upliftstudy.report.decisions.verdict import names
from upliftstudy.spec.claim import Expect

MOST_DETAILED = 5
"""With more models than this, only the deciding metric and the leaders are shown, unless all are asked for."""
SEGMENTS_NOTE = "Each segment is judged as a holdout of its own. The leads' intervals hold for all of them at once."


def diagnostic_sentences(contest: Contest) -> list[str]:
    agreement = contest.agreement
    if len(contest.models) < 2:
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


def headline_metrics(contest: Contest) -> list[str]:
    usual = ("qini", "auuc", "auuc_gain", "rate_qini", f"uplift_at_{contest.terms.percent:g}")
    if contest.adjustment.by_arm:
        return list(
            dict.fromkeys(
                [contest.metric, *(name + contest.adjustment.suffix for name in usual if name != "rate_qini")]
            )
        )
    return list(dict.fromkeys([contest.metric, *(f"{name}_dr" for name in usual[3:]), "dr_loss", "calibration_slope"]))


def shown(contest: Contest, name: str) -> tuple[str, dict[str, Estimate], float | None]:
    """A metric's title, estimates and chance level. A loss's level is mostly noise, so its lead is shown."""
    metric = contest.metrics[name]
    if metric.better == "lower" and metric.leads:
        return f"{name}, as the lead over a constant effect", metric.leads, 0.0
    return name, metric.estimates, metric.chance


def segment_rows(contest: Contest) -> list[list[str]]:
    """With a header."""
    rows = [
        [
            ", ".join(map(str, keys.values())),
            segment.decision.action.replace("_", " "),
            segment.decision.leader or ABSENT,
            f"{segment.rows:,}",
            with_interval(segment.decision.prospect.lead, [0]),
        ]
        for keys, segment in contest.segments
    ]
    return [[", ".join(contest.segments[0][0]), "action", "leader", "rows", "lead [interval]"], *rows] if rows else []


def _paired(differences: dict[tuple[str, str], Estimate], model: str, baseline: str) -> Estimate:
    return differences[model, baseline] if (model, baseline) in differences else negated(differences[baseline, model])


def _metric_lines(contest: Contest, name: str, models: list[str]) -> Iterator[Text]:
    (title, estimates, chance), wins = shown(contest, name), contest.metrics[name].wins
    some = f", the best {len(models)} of {len(contest.models)}" if len(models) < len(contest.models) else ""
    yield Text(f"\n{title}" + ("" if chance is None else f" (chance: {chance:z.3g})") + some, "bold")
    rows = [[model, with_interval(estimates[model]), f"{wins[model]:.0%}" if wins else ""] for model in models]
    yield from columns(["model", "estimate [interval]", "wins" if wins else ""], rows)


def comparison_lines(
    contest: Contest, people: int | None = None, everything: bool = False, warnings: bool = True
) -> Iterator[Text]:
    yield from opening_lines(comparison_brief(contest), people)
    whole, deciding = everything or len(contest.models) <= MOST_DETAILED, contest.metrics[contest.metric]
    models = ranked_models(contest)[: None if whole else MOST_LISTED]
    if segments := segment_rows(contest):
        yield Text()
        yield paragraph(SEGMENTS_NOTE)
        yield from columns(segments[0], segments[1:], left=3)
    for name in headline_metrics(contest) if whole else [contest.metric]:
        yield from _metric_lines(contest, name, models)
    if pairs := list(combinations(models, 2)) if whole else [(models[0], rival) for rival in models[1:]]:
        lower = " (lower is better)" * (deciding.better == "lower")
        yield Text(f"\nPaired differences in {contest.metric}{lower}", "bold")
        rows = [[*pair, with_interval(_paired(deciding.differences, *pair), [0])] for pair in pairs]
        yield from columns(["model", "minus baseline", "estimate [interval]"], rows, left=2)
    yield Text()
    yield from map(paragraph, diagnostic_sentences(contest))
    if not whole:
        yield paragraph(f"--all shows all {len(contest.models)} models, their pairs and more metrics.", style="dim")
    for warning in contest.warnings if warnings else ():
        yield Text()
        yield paragraph(f"Warning: {warning}", style="yellow")


def comparison_page(contest: Contest, people: int | None = None, everything: bool = False) -> str:
    from upliftstudy.report.common.figures import embedded
    from upliftstudy.report.decisions.model_plots import PLOTS, comparison_plot

    (title, estimates, chance), models = shown(contest, contest.metric), ranked_models(contest)
    figures = [figure for one in estimates.values() for figure in (one.value, *(one.bounds or ()))]
    listed, detailed = (models, models) if everything else (models[:MOST_LISTED], models[:MOST_DETAILED])
    return decision_page(
        "compare.html",
        comparison_brief(contest),
        people,
        contest.settings.confidence,
        contest=contest,
        title=title,
        shown=estimates,
        wins=contest.metrics[contest.metric].wins,
        listed=listed,
        rest=models[len(listed) :],
        detailed=detailed,
        pairs=list(combinations(detailed, 2)),
        paired=_paired,
        diagnostic=diagnostic_sentences(contest),
        headline=headline_metrics(contest),
        segments=segment_rows(contest),
        segments_note=SEGMENTS_NOTE,
        axis=Axis.holding([*figures, chance]),
        chance=None if chance is None else Expect(above=chance),
        plots={about[0]: embedded(comparison_plot(contest, [kind])) for kind, about in PLOTS.items()},
    )
