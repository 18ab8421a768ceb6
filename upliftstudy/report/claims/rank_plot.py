"""A leaderboard's plot: mean ranks and rank intervals, with the models that are not apart joined."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from upliftstudy.claims.leaderboard import Board, BoardRow
from upliftstudy.errors import InputError
from upliftstudy.report.claims import board_text
from upliftstudy.report.common.figures import INK, OURS, PALE, SOFT, label, new_figure
from upliftstudy.report.common.text import wrapped

MOST_LINES = 14
MOST_IN_FULL_SIZE = 30
TALLEST = 400
"""Inches."""


def rank_plot(boards: Sequence[Board]) -> Figure:
    ranked = [[row for row in board.rows if row.wins is not None] for board in boards]
    heights = [
        (0.22 if len(rows) <= MOST_IN_FULL_SIZE else 0.11) * (len(rows) + 1) + 0.14 * len(_footnote(board)) + 1.1
        for board, rows in zip(boards, ranked, strict=True)
    ]
    if sum(heights) > TALLEST:
        raise InputError(f'{len(boards):,} boards are too many for one plot. Choose some with "where", in a spec.')
    with new_figure(7 if max(map(len, ranked)) <= MOST_IN_FULL_SIZE else 9, sum(heights)) as figure:
        panels = figure.subfigures(len(boards), squeeze=False, height_ratios=heights)[:, 0]
        for panel, board, rows in zip(panels, boards, ranked, strict=True):
            _draw_board(panel, board, rows)
    return figure


def _footnote(board: Board) -> list[str]:
    texts = [board_text.why_untested(board), *board_text.assumptions(board, remedies=False)]
    return wrapped(" ".join(texts).strip(), 120) if any(texts) else []


def _draw_board(panel: SubFigure, board: Board, rows: list[BoardRow]) -> None:
    places = {row.model: place for place, row in enumerate(rows)}
    close = np.eye(len(rows), dtype=bool)
    for pair in board.pairs:
        one, other = places[pair.model], places[pair.baseline]
        close[one, other] = close[other, one] = not pair.apart
    groups = joined_groups(close, MOST_LINES)
    left, right = panel.subplots(
        1, 2, sharey=True, width_ratios=[1, 1] if groups is None else [12, 3 + len(groups) / 2]
    )
    _draw_ranks(left, board, rows)
    right.tick_params(axis="y", length=0)
    right.spines[["left", "bottom"]].set_visible(False)
    if board.assumptions.doubts:
        right.set_visible(False)
    elif groups is None:
        right.pcolormesh(np.arange(len(rows)) + 1, np.arange(len(rows)), close, cmap=ListedColormap(["white", OURS]))
        right.set_xlabel("filled: not told apart from the model in this place", color=SOFT)
    else:
        for lane, members in enumerate(groups):
            right.plot([lane] * len(members), members, "-o", color=INK, linewidth=1.5, markersize=4)
        right.set(xticks=[], xlim=(-1, len(groups)))
        right.set_xlabel("dots on one line are\nnot told apart" if groups else "every pair\nis told apart", color=SOFT)
    panel.supxlabel("\n".join(_footnote(board)), x=0.01, ha="left", fontsize=7.5, color=SOFT)


def _draw_ranks(axes: Axes, board: Board, rows: list[BoardRow]) -> None:
    places, small = range(len(rows)), len(rows) > MOST_IN_FULL_SIZE
    axes.plot([row.mean_rank or np.nan for row in rows], places, "o", color=OURS, markersize=3 if small else 5)
    for place, row in enumerate(rows):
        if row.rank_low and row.rank_high:
            axes.barh(place, row.rank_high - row.rank_low + 0.3, 0.6, row.rank_low - 0.15, color=PALE)
    if distance := board.critical_difference:
        end, top = min(1 + distance, len(rows) + 0.4), -1.6 if small else -0.9
        axes.plot([1, end], [top, top], "-|", color=SOFT, linewidth=0.8, markevery=1 if end == 1 + distance else [0])
        words = f"Nemenyi's critical difference, {distance:.2f}"
        axes.annotate(words, (1, top), (0, 4), textcoords="offset points", fontsize=7.5, color=SOFT)
    axes.set_yticks(places, [label(row.model, 32) for row in rows], fontsize=6 if small else 9)
    axes.set(xlim=(0.5, max(len(rows), 1) + 0.5), ylim=(max(len(rows), 1) - 0.4, -3.5 if small else -1.8))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    bars = "" if board.assumptions.doubts else "\nbars: overall rank, at 95% confidence"
    axes.set_xlabel(f"dots: mean rank within instances (1 is best){bars}", color=SOFT)
    axes.set_title(label(f"{board_text.name(board)}, by {board.metric}", 60), fontweight="bold")


def joined_groups(close: NDArray[np.bool_], most: int) -> list[list[int]] | None:
    """Sets of models, such that two share a set just if they are close. None if that takes more than `most`.

    Being close is not transitive, nor need close models be neighbours, so a set may skip a model.
    """
    groups: list[list[int]] = []
    unjoined = np.triu(close, 1)
    while unjoined.any():
        if len(groups) == most:
            return None
        members = np.argwhere(unjoined)[0].tolist()
        for model in range(len(close)):
            if model not in members and close[model, members].all():
                members.append(model)
        unjoined[np.ix_(members, members)] = False
        groups.append(sorted(members))
    return sorted(groups)
