"""A leaderboard's critical-difference diagram."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from upliftstudy.claims.leaderboard import Board
from upliftstudy.report.common.figures import INK, OURS, SOFT, label, new_figure


def critical_difference_plot(boards: Sequence[Board]) -> Figure:
    """Mean ranks, with a bar joining each run of models that lie within Nemenyi's critical difference."""
    ranked = [[(entry.mean_rank, entry.model) for entry in board.entries if entry.mean_rank] for board in boards]
    heights = [len(models) + 2 for models in ranked]
    with new_figure(7, 0.22 * sum(heights) + 0.7 * len(boards)) as figure:
        for axes, board, models in zip(
            figure.subplots(len(boards), squeeze=False, height_ratios=heights)[:, 0], boards, ranked, strict=True
        ):
            ranks, distance, reached = [rank for rank, _ in models], board.critical_difference, 0
            axes.plot(ranks, range(len(ranks)), "o", color=OURS, zorder=3)
            axes.hlines(range(len(ranks)), 0.5, ranks, color=SOFT, linewidth=0.5, linestyle=":")
            for start, rank in enumerate(ranks if distance else []):
                end = max(place for place, other in enumerate(ranks) if other - rank <= (distance or 0))
                if end > max(start, reached):
                    axes.plot([rank, ranks[end], ranks[end]], [start, start, end], color=INK, linewidth=0.5)
                    axes.plot([rank, ranks[end]], [start, start], color=INK, linewidth=3, solid_capstyle="butt")
                    reached = end
            axes.set_yticks(range(len(ranks)), [label(model) for _, model in models])
            meaning = (
                f"a bar spans models within the critical difference, {distance:.2f}"
                if distance
                else "too few instances for a test"
            )
            axes.set(
                xlim=(0.5, max(len(ranks), 1) + 0.5),
                ylim=(max(len(ranks), 1) - 0.5, -0.7),
                xlabel=f"mean rank (1 is best); {meaning}",
            )
            axes.set_title(
                label(f"{board.study or board.family or 'Models'}, by {board.metric}", 70), fontweight="bold"
            )
    return figure
