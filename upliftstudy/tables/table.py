"""One file or frame. A column is loaded, and becomes numbers or labels, only when it is given a role."""

import hashlib
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from upliftstudy.errors import InputError, counted, listing, suggestion
from upliftstudy.files import sha256
from upliftstudy.spec.base import folded

_MISSING = ["na", "n/a", "#n/a", "nan", "null", "none", "<na>", "-", "–", "—", "."]
_TRUTH = {"true": "1", "false": "0"}
_FLAGS = dict.fromkeys(["1", "1.0", "1,0", "true", "t", "yes", "y"], True) | dict.fromkeys(
    ["0", "0.0", "0,0", "false", "f", "no", "n"], False
)


def find_name(name: str, known: Iterable[str], where: str) -> str | None:
    """The known name that is this one, or differs from it only in letter case and spacing."""
    names = list(known)
    if name in names:
        return name
    wanted = folded(name)
    matches = [candidate for candidate in names if folded(candidate) == wanted]
    if len(matches) > 1:
        raise InputError(f'"{name}" could be any of {listing(matches)} in {where}. Spell it exactly.')
    return matches[0] if matches else None


def series_name(column: str) -> str:
    """Polars takes the names ^d$ and * for patterns, even within a series' own methods."""
    return f"{column} " if column == "*" or (column.startswith("^") and column.endswith("$")) else column


@dataclass(frozen=True)
class Table:
    name: str
    columns: list[str]
    height: int
    fetch: Callable[[str], pl.Series]
    path: Path | None = None
    respell: Callable[[pl.Series], pl.Series] = lambda column: column
    """Turns a text column's numbers into the spelling that Polars parses."""
    notes: list[str] = field(default_factory=list)
    """What the reader chose, and the user should know."""
    copies: int = 1
    """How many rows each of the file's rows has become."""
    excerpt: Callable[[int, int], pl.DataFrame] | None = None
    """Every column of the file, from a row on and for so many, where that is far quicker than fetching each whole."""
    untyped: frozenset[str] = frozenset()
    """The columns that came as bare text, in which NA is how R writes a missing value."""
    unread: pl.Series | None = None
    """The rows that no claim reads. They need not hold numbers."""
    headings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Each column's heading in each row of the header, where the file has rows of text."""
    added: frozenset[str] = frozenset()
    """The columns that tell where a row came from, and are not among the file's own."""
    printed_as: str = ""
    """Which table of a document it is, with its caption."""

    @property
    def file_rows(self) -> int:
        return self.height // self.copies

    @property
    def asides(self) -> str:
        """For a refusal: a column may be missing because another sheet holds it."""
        return "".join(f" {note}" for note in self.notes[:1])

    def glance(self, start: int, length: int) -> pl.DataFrame:
        """A few rows of every column. Text may be untrimmed."""
        if self.excerpt:
            return self.excerpt(start, length)
        return pl.DataFrame({column: self.fetch(column).slice(start, length) for column in self.columns})

    def find(self, name: str) -> str | None:
        return find_name(name, self.columns, self.name)

    def series(self, name: str, *, keep_na: bool = False) -> pl.Series:
        """With `keep_na`, NA among other words is a name, such as that of North America."""
        column = self.find(name)
        if column is None:
            raise InputError(f'no column "{name}" in {self.name}. {suggestion(name, self.columns)}{self.asides}')
        values = self.fetch(column).alias(series_name(column))
        if values.dtype.is_nested() or values.dtype in (pl.Object, pl.Binary):
            raise InputError(f'column "{column}" of {self.name} holds {values.dtype}, not numbers or text.')
        if column in self.untyped and values.dtype == pl.String and (na := values.eq_missing("NA")).any():
            others = values.set(na, None)
            return values if keep_na and _holds_words(others) else others
        return values

    def numbers(self, name: str) -> pl.Series:
        """Floats, with null for every spelling of a missing value."""
        values = self.series(name)
        try:
            return self._numbers(values)
        except InputError:
            if self.unread is None or values.dtype != pl.String:
                raise
            return self._numbers(values.set(self.unread, None))

    def as_printed(self, name: str) -> pl.Series:
        """The numbers as they were typed: 0.1 in single precision is 0.1, and not 0.10000000149."""
        values = self.series(name)
        return self._numbers(widened(values)) if values.dtype.is_numeric() else self.numbers(name)

    def _numbers(self, values: pl.Series) -> pl.Series:
        numbers, unreadable = parse_numbers(self.respell(values))
        if unreadable.any():
            row = unreadable.arg_true()[0]
            value = str(values[row])[:60]
            raise InputError(
                f'column "{values.name}" of {self.name} must hold numbers, but data row {row // self.copies + 1} has '
                f'"{value}" ({counted(int(unreadable.sum()), "such row")}).' + _advice(str(values[row]))
            )
        return numbers

    def flags(self, name: str) -> pl.Series:
        flags, unknown = parse_flags(values := self.series(name))
        if unknown.any():
            row = unknown.arg_true()[0]
            raise InputError(
                f'column "{values.name}" of {self.name} must be true or false (or yes or no, 1 or 0), but data row '
                f'{row // self.copies + 1} has "{str(values[row])[:60]}". If it means something else, rename it.'
            )
        return flags

    def labels(self, name: str, *, keep_na: bool = False) -> pl.Series:
        return as_labels(self.series(name, keep_na=keep_na))

    def digest(self) -> str:
        if self.path is not None and self.path.is_file():
            return sha256(self.path)
        digest = hashlib.sha256()
        for column in self.columns:
            with suppress(InputError):  # A column that no claim could read is no part of the evidence.
                digest.update(self.labels(column).to_frame().write_csv().encode())
        return digest.hexdigest()


def of_frame(frame: pl.DataFrame, name: str) -> Table:
    return Table(name, frame.columns, frame.height, frame.get_column, excerpt=frame.slice)


def _advice(cell: str) -> str:
    if macros := [macro for macro in re.findall(r"\\[A-Za-z@]+", cell[:1_000]) if macro != "\\pm"]:
        return f" The macro {macros[0]} is not known here. Copy its \\newcommand into the file, above the table."
    if re.search(r"\d.*(±|\+/?-|\\pm|[(\[]).*\d", cell[:60]):
        return ' With "summaries" under data, a cell may be like 0.53 ± 0.02.'
    return ""


def _holds_words(values: pl.Series) -> bool:
    distinct = values.drop_nulls().unique()
    return distinct.is_empty() or bool(parse_numbers(distinct.str.replace(",", ".", literal=True))[1].all())


def widened(values: pl.Series) -> pl.Series:
    """Double precision, by way of the shortest decimal that gives a narrower number back."""
    is_narrow = values.dtype.is_decimal() or (values.dtype.is_float() and values.dtype != pl.Float64)
    return (values.cast(pl.String) if is_narrow else values).cast(pl.Float64)


def parse_numbers(values: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The values as floats, and which of them are neither a number nor missing."""
    if values.dtype.is_numeric() or values.dtype in (pl.Boolean, pl.Null):
        return values.cast(pl.Float64).fill_nan(None), pl.Series([False])
    text = as_labels(values)
    numbers = text.cast(pl.Float64, strict=False)
    if numbers.null_count() == text.null_count():
        return numbers.fill_nan(None), pl.Series([False])
    flags, unknown = parse_flags(text)
    if not unknown.any():  # Only a whole column of them: a lone "n" among numbers is a fault.
        return flags.cast(pl.Float64), unknown
    text = text.str.strip_chars().str.to_lowercase().replace(_TRUTH).str.replace("−", "-", literal=True)
    numbers = text.cast(pl.Float64, strict=False)
    return numbers.fill_nan(None), (numbers.is_null() & ~text.is_in([*_MISSING, ""])).fill_null(False)


def parse_flags(values: pl.Series) -> tuple[pl.Series, pl.Series]:
    """1/0, yes/no, y/n, t/f and true/false, in any case, as Booleans; and which are none of these, nor missing."""
    if values.dtype == pl.Boolean:
        return values, pl.repeat(False, len(values), eager=True)
    text = as_labels(values).str.strip_chars().str.to_lowercase()
    flags = text.replace_strict(_FLAGS, default=None, return_dtype=pl.Boolean)
    return flags, (flags.is_null() & ~text.is_in([*_MISSING, ""])).fill_null(False)


def as_labels(values: pl.Series) -> pl.Series:
    """Text, with 3.0 spelt 3, so that a label does not depend on the format that it was saved in."""
    if values.dtype.is_float():
        return values.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return values.dt.to_string() if values.dtype.is_temporal() else values.cast(pl.String)


def matching_labels(wanted: object, held: Iterable[str]) -> list[str]:
    """The held labels that mean a wanted value: the same text, or else the same number or truth value."""
    labels = list(held)
    meaning = _meaning(str(wanted))
    if str(wanted) in labels:
        # Versions 3.1 and 3.10 are two labels, but 3 and 3.0 are one, as saved by two programs.
        same = str(wanted).removesuffix(".0").casefold()
        return (
            [str(wanted)] if meaning is None else [one for one in labels if one.removesuffix(".0").casefold() == same]
        )
    if meaning is None:
        return [label for label in labels if as_seen(label) == as_seen(str(wanted))]
    return [label for label in labels if _meaning(label) == meaning]


def as_seen(label: str) -> str:
    """Without what no reader could see: how an accent is encoded, and spaces that do not break."""
    return unicodedata.normalize("NFC", label).replace("\u00a0", " ")


def _meaning(label: str) -> float | int | None:
    text = _TRUTH.get(label.casefold(), label)
    if "_" in text:  # Python would read both 1_11 and 11_1 as 111.
        return None
    try:
        return int(text) if text.isdecimal() else float(text.replace(",", "."))
    except ValueError:
        return None
