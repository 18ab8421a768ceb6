"""The rows, rules and spans of one LaTeX tabular."""

import re
from collections import deque
from dataclasses import dataclass, field, replace
from itertools import accumulate

from upliftstudy.errors import InputError
from upliftstudy.tables.cells.grid import Grid
from upliftstudy.tables.documents.listed import MAX_CELLS, MAX_COLUMNS, PrintedCell, grid_of, require_within
from upliftstudy.tables.documents.printing import SEAM, cell_text
from upliftstudy.tables.documents.tex_text import end_line, printed, take
from upliftstudy.tables.documents.tex_tokens import Tree

ENVIRONMENTS = {
    **dict.fromkeys(("tabular", "longtable", "supertabular", "xtabular", "tblr", "longtblr", "tabu"), "[{"),
    **dict.fromkeys(("tabular*", "tabularx", "tabulary", "NiceTabular*"), "{[{"),
    "NiceTabular": "[{",
    "xltabular": "[{{",
}
"""Each with its arguments, of which the last lays out the columns."""
_RULES = ("\\hline", "\\toprule", "\\midrule", "\\bottomrule", "\\Xhline", "\\specialrule", "\\hdashline")
_PARTS = ("\\endfirsthead", "\\endhead", "\\endfoot", "\\endlastfoot")
_INCLUDES = ("\\input", "\\include", "\\csvreader", "\\primitiveinput", "\\expandableinput")


@dataclass
class _Row:
    cells: list[Tree] = field(default_factory=lambda: [[]])
    ruled: bool = False


def tabular_grid(environment: str, tree: Tree) -> Grid:
    unread = deque(tree)
    glue = _glue(take(unread, ENVIRONMENTS[environment])[-1])
    take(unread, "[" * environment.startswith("Nice"))
    rows: list[dict[int, PrintedCell]] = []
    rules = set()
    for row in _rows(unread):
        if row.ruled:
            rules.add(len(rows))
        cells = _placed([_cell(cell) for cell in row.cells], glue)
        # An empty row may be one that a multirow counts.
        if len(row.cells) > 1 or cells:
            rows.append(cells)
    return grid_of(_with_heights(rows), len(rows), rules)


def _rows(unread: deque[str | Tree]) -> list[_Row]:
    """A longtable's first head is its header. Its other heads and its feet only repeat on each page."""
    rows, parts = [_Row()], {}
    while unread:
        token = unread.popleft()
        if token in ("\\\\", "\\tabularnewline", "\\cr"):
            end_line(unread)
            rows.append(_Row())
        elif token == "&":
            rows[-1].cells.append([])
        elif token in _PARTS:
            parts[token], rows = rows, [_Row()]
        elif token in _INCLUDES:
            raise InputError(f"its rows come from {token}, and no other file is read. Paste them into this one.")
        else:
            rows[-1].ruled |= token in _RULES
            rows[-1].cells[-1].append(token)
    return [*(parts.get("\\endfirsthead") or parts.get("\\endhead") or ()), *rows]


def _cell(tree: Tree) -> PrintedCell:
    sizes = {"width": 1, "height": 1}

    def without_spans(tree: Tree) -> Tree:
        unread, kept = deque(tree), list["str | Tree"]()
        while unread:
            token = unread.popleft()
            if token == "\\multicolumn":
                sizes["width"] = max(_count(take(unread, "{{")[0]), 1)
            elif token in ("\\multirow", "\\multirowcell"):
                sizes["height"] = _count(
                    take(unread, "[{[{[" if token == "\\multirow" else "{[[")[token == "\\multirow"]
                )
            else:
                kept.append(without_spans(token) if isinstance(token, list) else token)
        return kept

    return PrintedCell(cell_text(printed(without_spans(tree))), sizes["width"], sizes["height"] or 1)


def _count(argument: Tree) -> int:
    """Authors give a multirow a fraction to shift its text."""
    text = printed(argument).replace(SEAM, "").strip()
    if not (found := re.fullmatch(r"([-+]?\d{1,9})(\.\d*)?", text)):
        raise InputError(f'a span has the size "{text[:40]}", which is no number.')
    require_within(abs(int(found[1])), MAX_CELLS, "cells")
    return int(found[1])


def _glue(layout: Tree) -> list[str]:
    """For each column, what is printed between it and the one before, as by r@{.}l. That makes them one."""
    glue: list[str] = []
    unread, between, steps = deque(layout), "", 0
    while unread:
        require_within(steps := steps + 1, 50 * MAX_COLUMNS, "parts in the layout of its columns")
        token = unread.popleft()
        if token == "*":
            count, repeated = take(unread, "{{")
            require_within(
                max(_count(count), 0) * len(repeated), 50 * MAX_COLUMNS, "parts in the layout of its columns"
            )
            unread.extendleft(reversed(repeated * _count(count)))
        elif token in ("@", "!"):
            between += re.sub(r"[^.,±]", "", re.sub(r"\d*\.\d+", "", printed(take(unread, "{")[0])))
        elif token == "[":
            unread.appendleft(token)
            take(unread, "[")
        elif isinstance(token, str) and token.isalpha():
            glue.append(between if glue else "")
            between = ""
    return glue


def _placed(cells: list[PrintedCell], glue: list[str]) -> dict[int, PrintedCell]:
    """A row's cells that hold text, by their columns once those that are glued count as one."""
    starts = [0, *accumulate(cell.width for cell in cells)]
    require_within(starts[-1], MAX_COLUMNS, "columns")
    glue = (glue + [""] * starts[-1])[: starts[-1]]
    column = [count - 1 for count in accumulate(not between for between in glue)]
    placed: dict[int, PrintedCell] = {}
    for start, cell in zip(starts, cells, strict=False):
        left = column[start]
        if cell.text and left in placed:
            placed[left] = replace(placed[left], text=placed[left].text + glue[start] + cell.text)
        elif cell.text:
            text = "." * (glue[start] == ".") + cell.text
            placed[left] = replace(cell, text=text, width=column[start + cell.width - 1] - left + 1)
    return placed


def _with_heights(rows: list[dict[int, PrintedCell]]) -> list[tuple[int, int, PrintedCell]]:
    """A multirow reaches down, or up if its count is negative, but only over empty cells."""
    placed = []
    taken = {
        (top, left + step) for top, row in enumerate(rows) for left, cell in row.items() for step in range(cell.width)
    }
    for top, row in enumerate(rows):
        for left, cell in row.items():
            step, end = 1 if cell.height > 0 else -1, top
            while (
                abs(end - top) + 1 < abs(cell.height)
                and 0 <= end + step < len(rows)
                and (end + step, left) not in taken
            ):
                taken.add((end := end + step, left))
            placed.append((min(top, end), left, replace(cell, height=abs(end - top) + 1)))
    return placed
