"""The separator and the header, below any title. Libraries' sniffers are misled by titles and decimal commas."""

import csv
import re
from collections.abc import Mapping, Sequence
from itertools import dropwhile, groupby, pairwise, takewhile
from statistics import mode

from upliftstudy.errors import InputError

ROWS_SEARCHED = 60
# An estimate with its spread or interval counts too.
_is_number = re.compile(
    r"[\s$*]*[-+−]?[\d.,]+([eE][-+]?\d+)?[\s$*]*((±|\+/?-|\\pm|[(\[])[\s$]*[-−]?[\d.].*)?"
).fullmatch
_opens_interval = re.compile(r"[-+−]?[\d.,]+\s*[\[(]\s*[-+−]?[\d.,]+").fullmatch
_closes_interval = re.compile(r"[-+−]?[\d.,]+\s*[\])]\s*").fullmatch


def find_separator(lines: list[str]) -> str:
    """The one that splits the most lines in a row. Titles have spaces, so those count only as R writes them."""

    def run(separator: str) -> int:
        split = (len(row) > 1 for row in csv.reader(filter(str.strip, lines), delimiter=separator))
        return max((len(list(same)) for is_split, same in groupby(split) if is_split), default=0)

    best = max("\t;|,", key=run)
    return best if run(best) and not re.match(r'"[^"]*" "', lines[0]) else " " if run(" ") > 1 else ","


def refuse_split_intervals(rows: Mapping[int, Sequence[str]], separator: str, name: str) -> None:
    """Such rows are wider than their header, which would then pass for a title."""
    for at, row in rows.items():
        if any(_opens_interval(low) and _closes_interval(high) for low, high in pairwise(row)):
            raise InputError(
                f'line {at} of {name} has an interval that the separator "{separator}" cuts in two. Put such cells '
                "in double quotes, or use another separator."
            )


def find_header(rows: Mapping[int, Sequence[str]], name: str) -> int:
    """Of the first rows that could be it, up to the next with a number, the fullest."""
    filled = {at: count for at, row in rows.items() if (count := sum(bool(cell.strip()) for cell in row))}
    if not filled:
        raise InputError(f"{name} is empty.")
    width = mode([len(rows[at]) for at in reversed(filled) if len(rows[at]) > 1] or [1])
    fullest = max(count for at, count in filled.items() if len(rows[at]) == width)
    start, *later = dropwhile(lambda at: filled[at] <= fullest / 2, filled)
    worded = {at for at in filled if not any(map(_is_number, rows[at]))}.__contains__
    # pandas' groupby().agg() puts names such as mean under the metrics' names, and nothing under the keys.
    words = [rows[at] for at in takewhile(worded, filled) if len(rows[at]) == width]
    for upper, lower in pairwise(words):
        first = next(place for place, cell in enumerate(lower) if cell.strip())
        if first and upper[first].strip() and (upper[0] or len(words) > 2 or all(upper[first:])):
            raise InputError(f'{name} has a header of several rows. Say how many, as in "header: 2" (--header 2).')
    return max([start, *takewhile(worded, later)], key=lambda at: filled[at] * (len(rows[at]) <= width))
