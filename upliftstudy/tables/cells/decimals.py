"""Decimal commas and digit groups. Libraries must be told the mark, and read 1.100 in silence either way."""

from collections.abc import Callable

import polars as pl

from upliftstudy.errors import InputError

_SPACE = " '’\u00a0\u202f"
_GROUPS = {",": f"[.{_SPACE}]", ".": f"[,{_SPACE}]"}
_NUMBER = r"^[-+−]?(\d*|[1-9]\d{0,2}(%s\d{3})+)([%s]\d+)?([eE][-+]?\d+)?$|^\D*$"


def marks_of(cells: pl.Series) -> set[str]:
    """The decimal marks under which the whole column is numbers."""
    return {mark for mark, groups in _GROUPS.items() if cells.str.contains(_NUMBER % (groups, mark)).all()}


def respell(cells: pl.Series, separator: str, shown: Callable[[], set[str]], name: str, notes: list[str]) -> pl.Series:
    """With points and no groups. `shown` gives the marks that some column of the file can only be read with."""
    doubtful = rf"^[-+−]?[\d.]*{_GROUPS['.']}\d|^[-+−]?[1-9]\d{{0,2}}(\.\d{{3}})+$"
    if cells.dtype != pl.String or not cells.str.contains(doubtful).any() or not (marks := marks_of(cells)):
        return cells
    if len(marks) == 2 and len(marked := cells.filter(cells.str.contains(r"\d[.,]\d"))):
        seen = "." if "." in marked[0] else ","
        if separator == ",":
            marks = {"."} if seen == "." else shown() & {"."} if len(shown()) == 1 else set()
        elif shown():
            hundreds = separator and cells.str.contains(r"^[-+−]?\d{3}$").any()  # Another column cannot outweigh those.
            marks = {seen} if shown() == {seen} and not hundreds else set()
        else:  # Digit groups would leave the values below a thousand bare, as in 950 beside 1.100.
            bare = separator and cells.str.contains(r"^[-+−]?\d{1,3}$").any()
            marks = {seen} if not bare and (seen == "." or separator == ";") else set()
            note = f'Read "{marked[0]}" in column "{cells.name}" of {name} as having a decimal mark.'
            notes += [note] if separator and note not in notes else []
        if not marks:
            raise InputError(
                f'column "{cells.name}" of {name} is ambiguous: "{marked[0]}" could have a decimal mark or a digit '
                "group. Save the file with decimal points and no digit groups."
            )
    digits = cells.str.replace_all(_GROUPS[max(marks)], "").str.replace(",", ".", literal=True)
    return digits.zip_with(cells.str.contains(r"\d").fill_null(False), cells)
