"""The evidence on models whose goal names no policy: their leads over chance, and what their top scorers gain."""

from collections.abc import Hashable, Mapping

import numpy as np

from upliftstudy.holdout.bootstrap import Vectors
from upliftstudy.holdout.decision import Candidate, Evidence, above_zero, below_zero
from upliftstudy.holdout.goals import Goal
from upliftstudy.holdout.moments import BootstrapMoments
from upliftstudy.holdout.ranking.resampled_metrics import lead_of
from upliftstudy.holdout.selection import contenders, joint_critical, lead_after_selection, shared, simultaneous
from upliftstudy.inference.interval import Estimate, Settings
from upliftstudy.metrics.catalog import column_of

TOP_PERCENTS = (10, 30, 50)


def ranking_evidence(
    goal: Goal, sign: int, moments: Mapping[Hashable, BootstrapMoments], left_out: Vectors, settings: Settings
) -> Evidence:
    """`sign` is −1 if the goal's metric is a loss. `left_out` holds the vectors without each group of units."""
    models, terms, metric, leads = list(goal.predictions.scores), goal.terms, moments[goal.metric], lead_of(goal.metric)
    share = terms.percent / 100

    def uplift_at(percent: float) -> str:
        return column_of("uplift_at_P", goal.predictions.adjustment, percent).name

    # Any one of the tops may show a gain, so they share the error. Harm must show in all of them, which needs no more.
    tops, any_top = [moments[uplift_at(percent)] for percent in TOP_PERCENTS], shared(settings, len(TOP_PERCENTS))
    gains = np.any([list(map(above_zero, simultaneous(top, any_top))) for top in tops], axis=0)
    harms = np.all([list(map(below_zero, simultaneous(top, settings))) for top in tops], axis=0)
    example, example_lead = (
        [uplift.mapped(lambda amount: share * amount) for uplift in simultaneous(moments[name], settings)]
        for name in (uplift_at(terms.percent), lead_of(uplift_at(terms.percent)))
    )
    over_champion: list[Estimate] | list[None] = [None] * len(models)
    if terms.champion:
        contrasts = sign * (np.eye(len(models)) - np.eye(len(models))[models.index(terms.champion)])
        over_champion = metric.estimates(contrasts, settings, joint_critical(metric, settings, contrasts))
    candidates = [
        Candidate(
            model=model,
            merit=sign * metric.exact[place],
            worth=example[place],
            gain=example[place],
            cost=0.0,
            shares=[share],
            pays=bool(gains[place]),
            loses=bool(harms[place]),
            lead=lead,
            lead_in_gain=example_lead[place],
            over_champion=over_champion[place],
        )
        for place, (model, lead) in enumerate(zip(models, simultaneous(moments[leads], settings), strict=True))
    ]
    close = sorted(contenders(metric, settings, sign), key=lambda place: -candidates[place].merit)
    rivals = [place for place, model in enumerate(models) if model != terms.champion] or [0]
    without = left_out[leads][:, rivals]
    return Evidence(
        candidates,
        None,
        lambda _: [models[place] for place in close],
        lambda leader: leader.loses,
        lead_after_selection(moments[leads].exact[rivals], without, without),
    )
