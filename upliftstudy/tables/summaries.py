"""Estimates and their spreads, as papers print them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from statistics import NormalDist

import polars as pl

from upliftstudy.errors import InputError
from upliftstudy.spec.data import Summaries
from upliftstudy.tables.stack import Stack
from upliftstudy.tables.table import Table, find_name

_NUMBER = r"[-+−]?(?:\d+(?:[.,]\d+)*|\.\d+)(?:[eE][-+]?\d+)?"
_ESTIMATE = rf"^(?P<estimate>{_NUMBER})\s*_?\s*"
_PLUS_MINUS = r"(?:±|\+/?[-−]|\\pm)"
WITH_SPREAD = rf"{_ESTIMATE}(?:{_PLUS_MINUS}|\(\s*{_PLUS_MINUS}?)\s*(?P<spread>{_NUMBER})\s*\)?$"
WITH_INTERVAL = rf"{_ESTIMATE}[(\[]\s*(?P<low>{_NUMBER})\s*(?:[,;–-]|to)\s*(?P<high>{_NUMBER})\s*[)\]]$"
# Bold type, spacing and the stars of significance. Anything else, such as a power of ten, leaves the cell unread.
_DECORATION = (
    r"\\(?:(?:math|text)(?:bf|it|rm)|bf|bm|boldsymbol|emph|underline|small|scriptsize|footnotesize|tiny)\b"
    r"|\^?\{?(?:[*†‡]+|\\dagger)|\\[,;! ]|[${}~]"
)
_FOOTNOTE = r"\^\{[^{}]*(?:[*†‡]|\\d?dagger)[^{}]*\}|[†‡]\d\d?(\s|$)"

# A gain over some baseline, as in 0.85 (+1.2) or 0.85 ↑1.2, is no spread. Nor is a mark of significance.
_COMPARISON = r"([\d)%])\s*_?(?:\(?[↑↓▲▼]\s*[-+]?[\d.]*%?\)?|\(\+[\d.]+%?\)|\(-[\d.]+%\)|[•∙∘◦§¶]+)$"


def undecorated(cells: pl.Series) -> pl.Series:
    cells = _without_unit(cells.str.replace(_COMPARISON, "$1"))
    cells = cells.str.replace_all(_FOOTNOTE, "$1").str.replace_all(r"(\d)\\,(\d{3})\b", "$1$2")
    # Digits that only decoration keeps apart are no one number, so the cell is left unread.
    cells = cells.str.replace_all(rf"(\d)(?:{_DECORATION})+(\.?\d)", "$1|$2")
    return cells.str.replace_all(_DECORATION, "").str.strip_chars()


def _without_unit(cells: pl.Series) -> pl.Series:
    """A unit goes only if every figure but zero has the same, since 0.7 s and 30 ms cannot be set side by side."""
    figures = cells.filter(cells.str.contains(r"[1-9]"))
    for pattern, kept in (
        (r"\d\s?(%|×|[\p{L}]{1,3})(?:[\s±*)(]|$)", r"(\d)\s?{}(\W|$)"),
        ("^-?([$€£¥])", r"(){}\s?()"),
    ):
        if len(units := figures.str.extract(pattern).unique()) == 1 and units[0] and units[0] != "to":
            return cells.str.replace_all(kept.format(pl.escape_regex(units[0])), "$1$2")
    return cells


def with_part(tables: Sequence[Table], part: str) -> list[Table]:
    """The tables, with one part of each printed cell as its number: the estimate, spread, low or high."""
    return [replace(table, respell=partial(printed_part, table, part)) for table in tables]


def printed_part(table: Table, part: str, cells: pl.Series) -> pl.Series:
    if cells.dtype != pl.String:
        return cells if part == "estimate" else cells.clear(len(cells))
    _refuse_shared_power(plain := undecorated(cells), table.name)
    found = plain if part == "estimate" else plain.clear(len(plain))
    for pattern in (WITH_INTERVAL, WITH_SPREAD):
        if f"<{part}>" in pattern:
            parts = plain.str.extract_groups(pattern).struct[part]
            found = parts.zip_with(parts.is_not_null(), found)
    return table.respell(found.alias(cells.name))


def _refuse_shared_power(cells: pl.Series, name: str) -> None:
    """Programs print 0.53 ± 2e-05, but people write 1.2±0.1e-3 for a power that both parts share."""
    last_only = cells.filter(cells.str.contains(r"^[^eE]*\d[eE][-+]?\d+\)?$") & cells.str.contains(WITH_SPREAD))
    if len(doubtful := last_only.filter(last_only.str.contains(r"^[-+−]?0*[1-9]|\D0[.,]\d+[eE]"))):
        raise InputError(
            f'the power of ten in "{doubtful[0][:60]}", in column "{cells.name}" of {name}, could belong to the '
            "spread, or to the estimate too. Give each its own."
        )


class Printed:
    """The spreads of a table's metrics."""

    def __init__(self, table: Stack, whole_cells: Sequence[Table], summaries: Summaries) -> None:
        self.table, self.summaries = table, summaries
        self.parts = {part: Stack(with_part(whole_cells, part)) for part in ("spread", "low", "high")}
        for name in (name for names in summaries.columns.values() for name in names):
            table.column(name)

    def read(self, metric: str, column: str, rows: pl.Series) -> pl.DataFrame:
        """`estimate`, `se`, `n` and `skew` for every row. `column` holds the metric in the chosen `rows`."""
        summaries = self.summaries
        estimate, n = self.table.numbers(column).set(~rows, None), self._sizes(rows)
        listed = (find_name(name, summaries.columns, '"summaries"') for name in (metric, column))
        beside = summaries.columns.get(next(filter(None, listed), ""), [])
        given = [self.table.numbers(name).set(~rows, None) for name in beside] or self._in_cells(column, rows)
        skew = estimate.clear(len(estimate))
        if len(given) == 2:
            low, high = given
            self._refuse((low > estimate) | (estimate > high), f'"{metric}" lies outside its interval')
            given, skew = [(high - low) / 2], (high + low - 2 * estimate) / (high - low)
        spread = given[0]
        if not spread.count():
            form = "[LOW, HIGH]" if summaries.spread == "interval" else "COLUMN"
            raise InputError(
                f'"{metric}" has no spread in its cells, as in 0.53 ± 0.02. Say where it is, under data.summaries: '
                f'"columns: {{{metric}: {form}}}".'
            )
        self._refuse((spread < 0) | spread.is_infinite(), f'the spread of "{metric}" is negative or infinite')
        divisors = {"se": 1.0, "sd": n.sqrt(), "interval": NormalDist().inv_cdf((1 + summaries.confidence) / 2)}
        se = spread / divisors[summaries.spread]
        return pl.DataFrame({"estimate": estimate, "se": se, "n": n, "skew": skew.fill_nan(0).fill_null(0)})

    def _in_cells(self, column: str, rows: pl.Series) -> list[pl.Series]:
        cells = undecorated(self.table.labels(column)).set(~rows, None)
        spreads, intervals = cells.str.contains(WITH_SPREAD), cells.str.contains(WITH_INTERVAL)
        if self.summaries.spread == "interval" and intervals.any():
            return [self.parts[part].numbers(column).set(~rows, None) for part in ("low", "high")]
        comma_inside_only = cells.str.contains(r"^[^,]*\(.*,")
        self._refuse(
            intervals & (~spreads | comma_inside_only),
            f'"{column}" holds an interval',
            'Set "spread: interval", or write a spread after ±.',
        )
        spread, size = self.parts["spread"].numbers(column).set(~rows, None), self.table.numbers(column).abs()
        whole = spreads & cells.str.contains(r"[.,]\d+\s*\(\d+\)$")
        self._refuse(
            whole if whole.filter(spreads).all() else whole & (spread > size),
            f'the whole number in brackets in "{column}" could be a rank, a count or last digits',
            "If it is the spread, write it out after ±.",
        )
        return [spread]

    def _sizes(self, rows: pl.Series) -> pl.Series:
        n = self.summaries.n
        if not isinstance(n, str):
            return pl.repeat(n, self.table.height, dtype=pl.Float64, eager=True)
        sizes = self.table.numbers(n).set(~rows, None)
        self._refuse((sizes < 2) | (sizes % 1 != 0), f'"{n}" is not a whole number of 2 or more')
        return sizes

    def _refuse(self, faulty: pl.Series, fault: str, remedy: str = 'Check that row, and "summaries".') -> None:
        if faulty.any():
            raise InputError(f"{fault}, in {self.table.origin(faulty.arg_true()[0])}. {remedy}")
