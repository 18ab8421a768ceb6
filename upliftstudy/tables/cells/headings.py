"""Which rows at a table's top are its header, and the name that they give each column."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise, takewhile
from typing import TypeAlias

from upliftstudy.errors import InputError

Row: TypeAlias = Sequence[str]
Headings: TypeAlias = list[tuple[str, ...]]
"""For each column, its heading in each row of the header."""

MOST_ROWS = 10
_NUMERIC = re.compile(
    r"(\\[A-Za-z]+\W*|[$€£¥(<>≤≥~∼≈]\s?)?[-+−]?\.?\d[\d.,]*([eE][-+]?\d+)?\s?(%|[^\W\d_]{1,3})?"
    r"($|[\s±(\[^_|}×]|\+/?-|/\d+\.\d)"
)


def looks_numeric(cell: str) -> bool:
    """Whether it is a figure, with whatever is printed around one. It need not be readable."""
    return bool(_NUMERIC.match(cell.strip()))


def _is_word(cell: str) -> bool:
    return any(map(str.isalpha, cell)) and not looks_numeric(cell) and cell.upper() not in ("NA", "N/A", "NAN")


@dataclass(frozen=True)
class Header:
    headings: Headings
    rows: int
    """How many of the table's rows it takes up."""

    @property
    def names(self) -> list[str]:
        """Headings join with a slash, without blanks and repeats. A name that stands twice gets _2."""
        names = ["/".join(dict.fromkeys(filter(None, column))) for column in self.headings]
        names = [name or f"column_{place + 1}" for place, name in enumerate(names)]
        taken, seen = set(names), Counter[str]()
        for place, name in enumerate(names):
            seen[name] += 1
            while seen[name] > 1 and names[place] in taken:
                names[place] = f"{name}_{seen[name]}"
                seen[name] += names[place] in taken
            taken.add(names[place])
        return names


def numeric_columns(rows: Sequence[Row]) -> list[int]:
    """Those in which figures are at least as common as words."""
    columns = enumerate(zip(*rows, strict=True))
    return [place for place, cells in columns if sum(map(looks_numeric, cells)) >= max(1, sum(map(_is_word, cells)))]


def header_depth(rows: Sequence[Row], ruled: int | None) -> int:
    """`ruled` rows stand above the first rule. Authors also rule between a header's rows, or not at all."""
    numeric = numeric_columns(rows[min(ruled or 1, MOST_ROWS, len(rows) - 1) :])
    if not numeric:
        return ruled if ruled and ruled <= MOST_ROWS else 1
    first = [rows[0][place] for place in numeric]
    # Rows of results above the first rule are a first group of rows, in a table that has no header.
    above_rule = (row[place] for row in rows[: ruled or 1] for place in numeric)
    if ruled != 1 and all(map(looks_numeric, above_rule)) and re.search(r"\.\d\d", "".join(first)):
        return 0
    labels = sorted(set(range(len(rows[0]))) - set(numeric))
    depth = 1
    for above, row in pairwise(rows[: min(MOST_ROWS, len(rows) - 1)]):
        upper, cells = [above[place] for place in numeric], [row[place] for place in numeric]
        grouped = not all(upper) or any(left == right for left, right in pairwise(upper))
        unlabelled = bool(labels) and all(row[place] in ("", above[place]) for place in labels)
        words = set(filter(_is_word, cells))
        if any(map(looks_numeric, cells)):
            belongs = grouped and (depth < (ruled or 0) or unlabelled)
        else:  # One word in every column, such as "timeout", is a model's result.
            belongs = len(words) > 1 or (bool(words) and (depth < (ruled or 0) or unlabelled))
        if not belongs:
            break
        depth += 1
    return depth


def read_header(rows: Sequence[Row], depth: int, name: str, *, has_rules: bool = False) -> Header:
    """From a table's first rows, below any title."""
    if not rows or depth > len(rows):
        raise InputError(f"{name} has no rows below its header.")
    upper = [[cell.strip() for cell in row] for row in rows[:depth]]
    # pandas gives the names of an index a row of their own, which may or may not have been counted.
    # Headings above those names show that they are a row of headings, with blanks at its end.
    if depth > 1 and _names_the_index(upper[-1]) and not any(upper[-2][: upper[-1].index("") - 1]):
        upper = _with_index_names(upper[:-1], upper[-1])
    elif (
        0 < depth < len(rows)
        and (not upper[-1][0] or (depth > 1 and not has_rules))
        and _is_only_such_row(rows[depth:])
    ):
        upper, depth = _with_index_names(upper, rows[depth]), depth + 1
    for place in reversed(range(len(upper) - 1)):
        upper[place] = _spread_over_groups(upper[place], upper[place + 1])
    return Header(list(zip(*upper, strict=True)) or [()] * len(rows[0]), depth)


def _names_the_index(row: Row) -> bool:
    named = list(takewhile(str.strip, row))
    return 0 < len(named) < len(row) and not "".join(row[len(named) :]).strip() and all(map(_is_word, named))


def _is_only_such_row(rows: Sequence[Row]) -> bool:
    """The title of a first group of rows looks the same, but there would be more of those."""
    return _names_the_index(rows[0]) and not any(map(_names_the_index, rows[1:]))


def _with_index_names(upper: Sequence[Row], names: Row) -> list[list[str]]:
    named = [cell.strip() for cell in takewhile(str.strip, names)]
    return [[*(named if row is upper[-1] else [""] * len(named)), *row[len(named) :]] for row in upper]


def _spread_over_groups(upper: Row, lower: Row) -> list[str]:
    """CSV and Markdown have no spans, so a heading stands over the first of its columns. All groups must be alike."""
    spread = list(upper)
    for place in range(1, len(spread)):
        spread[place] = spread[place] or (spread[place - 1] if lower[place] else "")
    groups = [[lower[at] for at in places] for text, places in groupby(range(len(spread)), spread.__getitem__) if text]
    groups = [group for group in groups if len(group) > 1]
    return spread if len(groups) > 1 and all(group == groups[0] for group in groups) else list(upper)
