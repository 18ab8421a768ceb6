"""What a workbook says of a sheet besides its values, and fastexcel does not tell: extent, merges and padded ids."""

import io
import posixpath
import re
import struct
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import reduce
from xml.etree import ElementTree

import polars as pl

from upliftstudy.errors import InputError
from upliftstudy.tables.cells.grid import Span

MAX_UNPACKED_BYTES = 2_000_000_000
MAX_EMPTY_CELLS = 5_000_000
"""A sheet is read as a full rectangle, so one stray cell in its far corner would take 550 GB."""
_BLOCK_BYTES = 8_000_000
_CELL = r"<(?:\w+:)?c\s(?:[^>]*[^/>])?>"
_MERGE = re.compile(r'<(?:\w+:)?mergeCell\s[^>]*?ref="([A-Z]{1,3})(\d{1,7}):([A-Z]{1,3})(\d{1,7})"')
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


@dataclass
class SheetLayout:
    is_chart: bool = False
    merges: list[Span] | None = None
    """None if the format does not show them. Rows and columns count from 0, at A1."""
    padded: list[tuple[int, int, str]] = field(default_factory=list)
    """The row, the column and the format of each cell with one like 00000."""


def layout_of(data: bytes, sheet: str, name: str) -> SheetLayout:
    """Refuses a sheet that could not be loaded for its extent."""
    if not zipfile.is_zipfile(io.BytesIO(data)) or data.startswith(b"\xd0\xcf"):
        return SheetLayout()  # The old format, which has at most 65,536 rows.
    with zipfile.ZipFile(io.BytesIO(data)) as book:
        if sum(part.file_size for part in book.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"{name} unpacks to more than the limit of {MAX_UNPACKED_BYTES / 1e9:g} GB.")
        parts = book.namelist()
        if "content.xml" in parts:
            return _of_open_document(book, sheet, name)
        if "xl/workbook.xml" in parts:
            return _of_excel(book, sheet, name)
        for part in (part for part in parts if re.fullmatch(r"xl/worksheets/[^/]+\.bin", part)):
            with book.open(part) as file:  # The binary format opens with a record of its extent.
                if extent := re.search(rb"\x94\x01\x10(.{16})", file.read(1_000), re.DOTALL):
                    _, last_row, _, last_column = struct.unpack("<4I", extent[1])
                    _refuse_strays(last_row + 1, last_column + 1, book.getinfo(part).file_size // 10, "a sheet", name)
    return SheetLayout()


def _refuse_strays(rows: int, columns: int, filled: int, sheet: str, name: str) -> None:
    if rows * columns > max(MAX_EMPTY_CELLS, 20 * filled):
        raise InputError(
            f"{sheet} of {name} reaches to row {rows:,} and column {columns:,}, but is nearly empty. Delete the stray "
            f"cells far from the table; the limit is {MAX_EMPTY_CELLS:,} empty cells."
        )


def _of_excel(book: zipfile.ZipFile, sheet: str, name: str) -> SheetLayout:
    sheets = ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    link = [text for one in sheets if one.get("name") == sheet for key, text in one.items() if key.endswith("}id")]
    links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
    target = {one.get("Id"): one.attrib["Target"] for one in links}[link[0]]
    if "chartsheets/" in target:
        return SheetLayout(is_chart=True)
    formats, merges, padded = _padding_formats(book), [], []
    rows = columns = filled = 0
    for text in _blocks(book, posixpath.join("/xl", target).lstrip("/")):
        tags = pl.Series("tag", [text]).str.extract_all(_CELL).explode().drop_nulls()
        cells = tags.str.extract_groups(r'\sr="(?P<column>[A-Z]{1,3})(?P<row>\d{1,9})"').struct.unnest()
        cells = cells.with_columns(pl.col("row").cast(pl.Int64), style=tags.str.extract(r'\ss="(\d+)"'))
        cells = cells.drop_nulls("row")
        rows, filled = max([rows, *cells["row"].top_k(1)]), filled + cells.height
        columns = max([columns, *map(_column_number, cells["column"].unique())])
        styled = cells.filter(pl.col("style").is_in(list(formats))).rows()
        padded += [(row - 1, _column_number(column) - 1, formats[style]) for column, row, style in styled]
        for left, top, right, bottom in _MERGE.findall(text) if "mergeCell" in text else ():
            first, last = _column_number(left), _column_number(right)
            merges.append(Span(int(top) - 1, first - 1, int(bottom) - int(top) + 1, last - first + 1))
    _refuse_strays(rows, columns, filled, f'sheet "{sheet}"', name)
    return SheetLayout(merges=merges, padded=padded)


def _blocks(book: zipfile.ZipFile, part: str) -> Iterator[str]:
    """Each ends between two tags. A parser takes ten times as long as reading the sheet's values does."""
    with book.open(part) as file:
        rest = b""
        while block := file.read(_BLOCK_BYTES):
            whole, mark, rest = (rest + block).rpartition(b">")
            yield (whole + mark).decode(errors="replace")


def _column_number(letters: str) -> int:
    return reduce(lambda number, letter: 26 * number + ord(letter) - 64, letters, 0)


def _padding_formats(book: zipfile.ZipFile) -> dict[str, str]:
    """By the number of each style whose format is zeros and fixed text, as in 00000 or "C"000-000."""
    if "xl/styles.xml" not in book.namelist():
        return {}
    styles = ElementTree.fromstring(book.read("xl/styles.xml"))
    codes = {one.get("numFmtId"): one.get("formatCode", "") for one in styles.iterfind("{*}numFmts/{*}numFmt")}
    used = enumerate(codes.get(one.get("numFmtId"), "") for one in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(at): code for at, code in used if "00" in code and re.fullmatch(r'(0|"[^"]*"|\\.|[- ])+', code)}


def as_shown(digits: str, code: str) -> str:
    """A whole number in such a format."""
    pieces = re.findall(r'"[^"]*"|\\.|.', code)
    digits, shown = digits.zfill(pieces.count("0")), []
    for at, piece in reversed(list(enumerate(pieces))):
        taken = (1 if "0" in pieces[:at] else len(digits)) if piece == "0" else 0
        shown.append(digits[-taken:] if taken else piece.strip('"').removeprefix("\\"))
        digits = digits[: len(digits) - taken]
    return "".join(reversed(shown))


def _of_open_document(book: zipfile.ZipFile, sheet: str, name: str) -> SheetLayout:
    merges: list[Span] = []
    row = column = rows = columns = filled = 0
    current, repeats = "", 1
    with book.open("content.xml") as file:
        for event, element in ElementTree.iterparse(file, ("start", "end")):
            tag = element.tag.removeprefix(_ODS)
            if tag == "table" and event == "start":
                current, row = element.get(f"{_ODS}name"), 0
            elif tag == "table-row" and event == "start":
                repeats, column = _count(element, "rows-repeated"), 0
            elif tag == "table-row":
                row += repeats
                element.clear()
            elif tag in ("table-cell", "covered-table-cell") and event == "end":
                height, width = _count(element, "rows-spanned"), _count(element, "columns-spanned")
                merges += [Span(row, column, height, width)] if height * width > 1 and current == sheet else []
                column += _count(element, "columns-repeated")
                if len(element) or any(key.endswith("value-type") for key in element.attrib):
                    rows, columns, filled = max(rows, row + repeats), max(columns, column), filled + 1
    _refuse_strays(rows, columns, filled, "a sheet", name)
    return SheetLayout(merges=merges)


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_ODS}number-{what}", 1))
