"""Models in Matplotlib: a comparison's curves, and a table of scores."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from upliftstudy.errors import InputError, suggestion
from upliftstudy.holdout.comparison import ModelComparison
from upliftstudy.metrics.catalog import find_column
from upliftstudy.predictions.scoring import ScoreTable
from upliftstudy.report.common.figures import OURS, SOFT, label, look, new_figure

MOST_DRAWN = 5
MOST_BANDED = 3
"""With more models than this, bands would merge, so only the leader has one."""
PLOTS = {
    "qini": ("Qini curve", "share treated", "extra outcomes among the treated"),
    "gain": ("Cumulative gain", "share treated", "extra outcomes"),
    "policy_value": ("Policy value against budget", "share treated", "mean outcome"),
    "deciles": ("Uplift by decile", "decile of score, from the top", "observed uplift"),
    "calibration": ("Calibration", "mean score of the decile", "observed uplift"),
}


def comparison_plot(found: ModelComparison, kinds: Sequence[str]) -> Figure:
    for kind in kinds:
        if kind not in PLOTS:
            raise InputError(f'no plot "{kind}". {suggestion(kind, PLOTS)}')
    across, models = min(len(kinds), 3), found.ranked_models[:MOST_DRAWN]
    down = -(-len(kinds) // across)
    with new_figure(4.2 * across, 3.1 * down + 0.2 * (len(models) // (2 * across) + 1)) as figure:
        for place, kind in enumerate(kinds):
            _overlay(figure.add_subplot(down, across, place + 1), found, kind, models)
        handles, _ = figure.axes[0].get_legend_handles_labels()
        names = [*(label(model, 24) for model in models), "perfect" if kinds[0] == "calibration" else "chance"]
        some = f"The best {len(models)} of {len(found.models)} models" if len(models) < len(found.models) else None
        ordered = sorted(handles, key=lambda one: str(one.get_label()))
        figure.legend(ordered, names, title=some, loc="outside lower center", ncols=2 * across)
    return figure


def _overlay(axes: Axes, found: ModelComparison, kind: str, models: list[str]) -> None:
    lines = {model: found.lines[kind][model] for model in models}
    for index, line in enumerate(lines.values()):
        style = look(index)
        style.update(label=f"{index:03}", linewidth=1.3)
        if kind in ("deciles", "calibration"):
            dodge = 0.6 * ((index + 0.5) / len(lines) - 0.5) if kind == "deciles" else 0
            axes.plot(line.x + dodge, line.y, markersize=3.5, **style)[0].set_linestyle("none")
            axes.vlines(
                line.x + dodge,
                line.y - line.half_width,
                line.y + line.half_width,
                color=style["color"],
                linewidth=0.7,
                alpha=0.6,
            )
        else:
            axes.plot(line.x, line.y, markersize=0, **style)
            if index and len(models) > MOST_BANDED:
                continue
            axes.fill_between(
                line.x, line.y - line.half_width, line.y + line.half_width, color=style["color"], alpha=0.1, linewidth=0
            )
    first = next(iter(lines.values()))
    reference: dict[str, Any] = {"color": SOFT, "linewidth": 0.8, "label": "reference"}
    if kind == "calibration":
        ends = [bound(np.concatenate([line.x for line in lines.values()])) for bound in (np.nanmin, np.nanmax)]
        axes.plot(ends, ends, **reference)
    elif kind == "deciles":
        axes.plot([0.5, 10.5], [found.average_effect.value or 0] * 2, **reference)
        axes.set_xticks(range(1, 11))
    else:
        axes.plot(first.x[[0, -1]], first.y[[0, -1]], **reference)
    title, across, upward = PLOTS[kind]
    axes.set(
        title=title + (f" ({suffix[1:]})" if (suffix := found.adjustment.suffix) else ""),
        xlabel=across,
        ylabel=upward,
    )


def score_plot(scored: ScoreTable, metrics: Sequence[str]) -> Figure:
    table = scored.table
    for metric in metrics:
        if metric not in table.columns or metric in scored.keys:
            raise InputError(f'no metric "{metric}". {suggestion(metric, table.drop(scored.keys).columns)}')
    models = table["model"].unique(maintain_order=True).to_list()
    rows = table["model"].replace_strict(models, list(range(len(models)))).to_numpy()
    with new_figure(1.2 + 2.3 * len(metrics), 1 + 0.3 * len(models)) as figure:
        for axes, metric in zip(figure.subplots(1, len(metrics), sharey=True, squeeze=False)[0], metrics, strict=True):
            column = find_column(metric)
            axes.plot(table[metric].to_numpy(), rows, "o", color=OURS, alpha=0.7)
            axes.set(
                title=metric,
                xlabel=f"{column.metric.better} is better" if column and column.metric.better else "",
                ylim=(len(models) - 0.5, -0.5),
            )
            axes.set_yticks(range(len(models)), [label(model) for model in models])
    return figure
