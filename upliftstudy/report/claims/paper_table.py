"""Leaderboards as a paper's main table: a row for each model, and a column for each family or data set."""

import math
import statistics
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from rich.cells import cell_len

from upliftstudy.claims.leaderboard import Board
from upliftstudy.errors import counted
from upliftstudy.report.claims import board_text
from upliftstudy.report.common.escaping import latex, markdown, markdown_table

ABSENT = "–"
ROWS_ON_A_PAGE = 40
MOST_DECIMALS = 8
CHARACTERS_IN_A_LINE = 70


@dataclass(frozen=True)
class TableCell:
    text: str
    bold: bool = False


@dataclass(frozen=True)
class PaperTable:
    header: list[str]
    rows: list[list[TableCell]]
    caption: str

    def marked_up(self, escape: Callable[[str], str], bold: str) -> list[list[str]]:
        return [[bold % escape(cell.text) if cell.bold else escape(cell.text) for cell in row] for row in self.rows]


def paper_table(boards: Sequence[Board]) -> PaperTable:
    models = _ordered_models(boards)
    columns = [("model", {model: TableCell(model) for model in models})]
    if len(boards) > 1:
        columns += [(board_text.name(board), _means(board)) for board in boards]
    else:
        [board] = boards
        columns += [(name, _printed(cells, set())) for name, cells in board.data_sets.items()]
        columns.append(("mean" if board.data_sets else board.metric, _means(board)))
        for name, words in (("mean rank", board_text.mean_rank), ("rank interval", board_text.rank_interval)):
            if cells := {row.model: TableCell(words(row)) for row in board.rows if words(row)}:
                columns.append((name, cells))
    rows = [[cells.get(model, TableCell(ABSENT)) for _, cells in columns] for model in models]
    return PaperTable([name for name, _ in columns], rows, " ".join(_caption(boards)))


def _ordered_models(boards: Sequence[Board]) -> list[str]:
    """By their mean place, as a share of each board that they are on."""
    places: dict[str, list[float]] = {}
    for board in boards:
        for place, row in enumerate(board.rows):
            places.setdefault(row.model, []).append(place / len(board.rows))
    return sorted(places, key=lambda model: statistics.fmean(places[model]))


def _means(board: Board) -> dict[str, TableCell]:
    # A model with an infinite value has no mean, but may still be among the best.
    figures = {row.model: (math.nan if row.estimate is None else row.estimate, row.sd) for row in board.rows}
    return _printed(figures, {row.model for row in board.rows if row.rank_low == 1})


def _printed(figures: dict[str, tuple[float, float | None]], bold: set[str]) -> dict[str, TableCell]:
    """A column has one precision: three digits of its median, and two of its range, so that close models differ."""
    finite = {model: pair for model, pair in figures.items() if math.isfinite(pair[0])}
    means = [mean for mean, _ in finite.values()] or [0.0]
    sizes = ((3, statistics.median(map(abs, means))), (2, max(means) - min(means)))
    decimals = max((digits - 1 - math.floor(math.log10(size)) for digits, size in sizes if size > 1e-30), default=0)
    cells = {model: TableCell(ABSENT, model in bold) for model in figures}
    for model, (mean, spread) in finite.items():
        # A model that diverged would otherwise print a long row of digits.
        own = min(decimals, 5 - math.floor(math.log10(abs(mean)))) if abs(mean) >= 1000 else decimals
        template = f"z.{max(own, 0)}f" if own <= MOST_DECIMALS and abs(mean) < 1e7 else "z.2e"
        text = format(mean, template) + ("" if spread is None else f" ± {spread:{template}}")
        cells[model] = TableCell(text, model in bold)
    return cells


def _caption(boards: Sequence[Board]) -> Iterator[str]:
    several, first = len(boards) > 1, boards[0]
    alike = len({board_text.objective(board) for board in boards}) == 1
    spread = " ± standard deviation" * any(board.instances > 1 for board in boards)
    sizes = {board.instances for board in boards}
    over = counted(first.instances, "instance") if len(sizes) == 1 else "instances"
    yield f"Mean{spread}{f' of {board_text.objective(first)}' * alike} over {over}."
    for board in boards:
        own = [board_text.objective(board)] * (not alike) + [counted(board.instances, "instance")] * (len(sizes) > 1)
        texts = [f"{', '.join(own)}." if own else "", board_text.why_untested(board)]
        texts += board_text.assumptions(board, remedies=False)
        if lacking := [f"{row.model}, {board_text.left_out(row)}" for row in board.rows if board_text.left_out(row)]:
            texts.append(f"Runs left out: {board_text.some_of(lacking, '; ')}.")
        if told := " ".join(filter(None, texts)):
            yield f"{board_text.name(board)}: {told}" if several else told
    if not several and any(spread is not None for cells in first.data_sets.values() for _, spread in cells.values()):
        yield "Within an instance, the deviation is over its runs."
    if tests := dict.fromkeys(board_text.test(board) for board in boards if not board.assumptions.doubts):
        how = next(iter(tests)) if len(tests) == 1 else "paired signed-rank tests, with Holm's correction"
        yield f"Bold marks the models that could be the best: no other is shown to beat them at 5%, by {how}."


def markdown_paper_table(boards: Sequence[Board]) -> str:
    table = paper_table(boards)
    # A figure needs no escape, and one before its minus sign would only hinder those who read the source.
    rows = table.marked_up(lambda text: text if _is_figure(text) else markdown(text), "**%s**")
    return f"{markdown_table(list(map(markdown, table.header)), rows)}\n\n{markdown(table.caption)}\n"


def _is_figure(text: str) -> bool:
    return set(text) <= set("0123456789.e+-± ") and any(map(str.isdigit, text))


def _latex_cell(text: str) -> str:
    if not _is_figure(text):
        return latex(text)
    return ("$-$" + text[1:] if text.startswith("-") else text).replace("±", r"$\pm$")


def latex_paper_table(boards: Sequence[Board]) -> str:
    table = paper_table(boards)
    cells = [list(map(latex, table.header)), *table.marked_up(_latex_cell, r"\textbf{%s}")]
    header, *rows = (" & ".join(row) + r" \\" for row in cells)
    body = "\n".join([r"\toprule", header, r"\midrule", *rows, r"\bottomrule"])
    layout = "l" + "r" * (len(table.header) - 1)
    caption = rf"\caption{{{latex(table.caption)}}}\label{{tab:leaderboard}}"
    texts = [table.header, *([cell.text for cell in row] for row in table.rows)]
    wide = sum(max(map(cell_len, column)) + 2 for column in zip(*texts, strict=True)) > CHARACTERS_IN_A_LINE
    if len(rows) > ROWS_ON_A_PAGE:
        packages, size = "booktabs, longtable", r"\tiny\setlength{\tabcolsep}{2pt}" if wide else ""
        lines = [rf"{{{size}\begin{{longtable}}{{{layout}}}", caption + r" \\", body, r"\end{longtable}}"]
    else:
        packages, tabular = "booktabs", f"\\begin{{tabular}}{{{layout}}}\n{body}\n\\end{{tabular}}"
        if wide:
            packages, tabular = "booktabs, graphicx", f"\\resizebox{{\\linewidth}}{{!}}{{%\n{tabular}}}"
        lines = [r"\begin{table}", r"\centering", caption, r"\smallskip", tabular, r"\end{table}"]
    return "\n".join([rf"% Needs \usepackage{{{packages}}}.", *lines]) + "\n"
