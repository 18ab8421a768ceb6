"""The one way in for tables: a path, or a Polars or pandas frame."""

import csv
import os
import sys
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import polars as pl

from upliftstudy.errors import InputError, suggestion
from upliftstudy.files import COMPRESSED, only_member, read_blocks, read_bytes, read_text
from upliftstudy.tables.formats.delimited import read_delimited
from upliftstudy.tables.formats.parquet import PARQUET as PARQUET
from upliftstudy.tables.formats.parquet import library_errors, read_parquet
from upliftstudy.tables.formats.records import read_records
from upliftstudy.tables.formats.workbook import read_workbook
from upliftstudy.tables.table import Table, of_frame


class PandasFrame(Protocol):
    """pandas is no dependency, so its frame is known by what it has."""

    @property
    def columns(self) -> Any: ...
    @property
    def iloc(self) -> Any: ...


TableLike: TypeAlias = str | os.PathLike[str] | pl.DataFrame | pl.LazyFrame | PandasFrame

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
RECORDS = (".json", ".jsonl", ".ndjson")
ARROW = (".feather", ".arrow", ".arrows")
DOCUMENTS = {".tex": ".tex", ".md": ".md", ".markdown": ".md", ".html": ".html", ".htm": ".html"}
SUFFIXES = (*RECORDS, *ARROW, *PARQUET, *WORKBOOKS, ".csv", ".tsv")
PACKINGS = (*COMPRESSED, ".zip", ".snappy", ".zst", ".zstd", ".lz4", ".br")
_UNREAD = {
    ".pdf": "a PDF",
    **dict.fromkeys((".doc", ".docx"), "a Word document"),
    **dict.fromkeys((".pkl", ".pickle"), "a pickle, which can run code"),
    **dict.fromkeys((".rds", ".rda", ".rdata"), "in R's own format"),
    **dict.fromkeys((".db", ".sqlite", ".duckdb"), "a database"),
    **dict.fromkeys((".npy", ".npz", ".h5", ".hdf5", ".mat"), "a file of arrays"),
    **dict.fromkeys((".dta", ".sav", ".sas7bdat"), "in a statistics program's own format"),
    **dict.fromkeys((".tar", ".tgz"), "an archive"),
    ".ipynb": "a notebook",
}
MAX_JSON_BYTES = 200_000_000
MAX_TEXT_BYTES = 2_000_000_000
MAX_WORKBOOK_BYTES = 100_000_000
MAX_CELL_CHARACTERS = 10_000_000


@dataclass(frozen=True)
class Choice:
    """Which table of a file is meant, and how many rows its header has."""

    sheet: str | None = None
    header: int | None = None
    table: int | str | None = None


def extension(path: Path) -> str:
    """Such as .csv, or .csv.gz."""
    return "".join(path.suffixes[-2 if path.suffix.lower() in PACKINGS else -1 :]).lower()


def without_extension(path: Path) -> Path:
    return path.with_name(path.name[: len(path.name) - len(extension(path))])


def open_table(
    source: TableLike, name: str | None = None, sheet: str | Choice | None = None, *, verbatim: Collection[str] = ()
) -> Table:
    """In delimited text and workbooks, cells of the `verbatim` columns are neither trimmed nor taken for missing."""
    if isinstance(source, str | os.PathLike):
        choice = sheet if isinstance(sheet, Choice) else Choice(sheet)
        table = replace(_open_file(Path(source), name or str(source), choice, verbatim), path=Path(source))
    elif isinstance(source, pl.DataFrame | pl.LazyFrame):
        table = of_frame(source.lazy().collect(), name or "the frame")
    elif "pandas" in sys.modules and isinstance(source, sys.modules["pandas"].DataFrame):
        table = _of_pandas(source, name or "the frame")
    else:
        raise InputError(f"expected a path, or a Polars or pandas frame; got {type(source).__name__}.")
    if not table.height:
        raise InputError(f"{table.name} has no rows.")
    return table


def _open_file(path: Path, name: str, choice: Choice, verbatim: Collection[str]) -> Table:
    if not path.exists():
        beside = [file.name for file in path.parent.glob("*") if file.suffix.lower() in (*SUFFIXES, *PACKINGS)]
        raise InputError(f"no file {name}. {suggestion(path.name, sorted(beside)) if beside else ''}".strip())
    kind = ".parquet" if path.is_dir() else _kind(path, name)
    if kind in WORKBOOKS:
        table = read_workbook(read_bytes(path, MAX_WORKBOOK_BYTES), name, choice.sheet, choice.header, verbatim)
    elif kind in PARQUET and (path.is_dir() or _opening(path) == b"PAR1"):
        table = read_parquet(path, name)
    elif kind in DOCUMENTS:
        from upliftstudy.tables.documents.reading import read_document

        table = read_document(path, name, DOCUMENTS[kind], choice.table, choice.header)
    elif kind in RECORDS:
        table = read_records(read_text(path, MAX_JSON_BYTES), name, by_line=kind != ".json")
    elif kind in (*PARQUET, *ARROW):
        table = _open_in_memory(read_bytes(path, MAX_TEXT_BYTES), name, kind)
    else:
        table = _open_delimited(path, name, choice.header, verbatim)
    if choice.sheet is not None and kind not in WORKBOOKS:
        table.notes.append(f'{name} is no workbook, so the sheet "{choice.sheet}" does not apply to it.')
    if choice.table is not None and kind not in DOCUMENTS:
        table.notes.append(f'{name} is no document, so the table "{choice.table}" does not apply to it.')
    return table


def _kind(path: Path, name: str) -> str:
    """The extension that chooses the format. pandas' name.parquet.gzip is plain Parquet, packed within."""
    opening = _opening(path)
    if opening == b"PAR1":
        return ".parquet"
    ending = extension(Path(only_member(path)) if path.suffix.lower() == ".zip" else path)
    kind = ".pdf" if opening == b"%PDF" else "".join(Path(f"_{ending}").suffixes[:1])
    if kind in _UNREAD:
        raise InputError(
            f"{name} is {_UNREAD[kind]}, and cannot be read. These can: CSV, Parquet, Arrow, JSON, workbooks, and "
            "tables in LaTeX (.tex), Markdown (.md) or HTML (.html). arXiv offers a paper's LaTeX under TeX Source."
        )
    if path.suffix.lower() in PACKINGS and path.suffix.lower() not in (*COMPRESSED, ".zip"):
        raise InputError(f"{name} is packed as {path.suffix}. Unpack it, or pack it as .gz, .bz2, .xz or .zip.")
    return kind


def _opening(path: Path) -> bytes:
    if path.is_file():  # A pipe can be read only once.
        with suppress(OSError), path.open("rb") as file:
            return file.read(4)
    return b""


def _open_delimited(path: Path, name: str, header: int | None, verbatim: Collection[str]) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    try:
        return read_blocks(path, MAX_TEXT_BYTES, lambda blocks: read_delimited(blocks, name, header, verbatim))
    except csv.Error as error:
        raise InputError(f"{name} is not readable as delimited text: {error}.") from error


def _open_in_memory(data: bytes, name: str, kind: str) -> Table:
    with library_errors(name, "a Parquet file" if kind in PARQUET else "an Arrow file"):
        if kind in PARQUET:
            return of_frame(pl.read_parquet(data), name)
        return of_frame(pl.read_ipc_stream(data) if data.startswith(b"\xff" * 4) else pl.read_ipc(data), name)


def _of_pandas(frame: Any, name: str) -> Table:
    if frame.columns.nlevels > 1:
        raise InputError(f'{name} has a header of several rows. Join them, as in df.columns.map("_".join).')
    indexes = [level for level in frame.index.names if level is not None and level not in frame.columns]
    frame = frame.reset_index(indexes) if indexes else frame
    columns = [str(column) for column in frame.columns]
    if len(set(columns)) < len(columns):
        raise InputError(f"{name} has two columns of one name. Rename or remove one.")

    # Column by column, since `polars.from_pandas` needs pyarrow and fails on mixed columns that no one asked for.
    def fetch(column: str) -> pl.Series:
        values = frame.iloc[:, columns.index(column)]
        if (array := values.to_numpy()).dtype.kind in "biuf":
            return pl.Series(column, array, nan_to_null=True)
        if array.dtype.kind in "mM":
            return pl.Series(column, array.astype(f"{array.dtype.kind}8[us]"))
        cells = values.astype(object).where(values.notna(), None)
        plain = [cell if cell is None or isinstance(cell, str | int | float) else str(cell) for cell in cells]
        return pl.Series(column, plain, strict=False)

    def excerpt(start: int, length: int) -> pl.DataFrame:
        rows = _of_pandas(frame.iloc[start : start + length], name)
        return pl.DataFrame({column: rows.fetch(column) for column in columns})

    return Table(name, columns, len(frame), fetch, excerpt=excerpt)
