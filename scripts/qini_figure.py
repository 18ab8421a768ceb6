"""The manual's figure of why Qini fails, drawn from the stored tables."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl
from matplotlib.axes import Axes

import upliftstudy
from scripts.evidence import ROOT
from upliftstudy.report.common.figures import SOFT, image, look, new_figure

FIGURE = Path("docs/why-qini-fails.svg")
METRICS = {"auuc_gain": "cumulative gain", "qini": "Qini", "qini_centered": "Qini without the term"}
ADDED, AVERAGE_EFFECTS = (-4, 0, 4, 28), (0, 4, 16)


def _table(study: str) -> pl.DataFrame:
    return pl.read_parquet(ROOT / "studies/why_qini_fails" / study / "results.parquet", glob=False)


def _with_more_effect(table: pl.DataFrame, added: float) -> pl.DataFrame:
    """What the same predictions would score, by the identity effect_shift."""
    return table.with_columns(
        pl.col("qini") + added * pl.col("treated_first"), pl.col("auuc_gain") - added * pl.col("one_arm_first")
    )


def _draw(axes: Axes, places: Sequence[float], tables: Sequence[pl.DataFrame]) -> None:
    for index, (metric, label) in enumerate(METRICS.items()):
        found = pl.concat(
            upliftstudy.alignment(table, metric=metric, reference="sqrt_pehe", unit="instance").tidy()
            for table in tables
        )
        style = look(index)
        axes.plot(places, found["estimate"], label=label, markersize=4, **style)
        axes.fill_between(places, found["conf_low"], found["conf_high"], color=style["color"], alpha=0.15, linewidth=0)
    axes.axhline(0, color=SOFT, linewidth=0.5)
    axes.set(xticks=places, ylim=(-0.2, 1))


def figure_svg() -> bytes:
    ihdp = _table("ihdp")
    with new_figure(7.5, 3.1) as figure:
        left, right = figure.subplots(1, 2, sharey=True)
        _draw(left, ADDED, [_with_more_effect(ihdp, added) for added in ADDED])
        left.set(title="IHDP, with the predictions fixed", xlabel="added to everyone's effect", ylabel="alignment")
        _draw(right, AVERAGE_EFFECTS, [_table(f"effect_{effect}_treated_19") for effect in AVERAGE_EFFECTS])
        right.set(title="Generated trials, 19% treated at random", xlabel="average effect")
        figure.legend(*left.get_legend_handles_labels(), loc="outside lower center", ncols=len(METRICS))
    return image(figure, "svg")
