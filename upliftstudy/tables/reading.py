"""The one way in for tables: a path, or a Polars or pandas frame."""

import csv
import os
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol, TypeAlias
from urllib.parse import unquote

import polars as pl

from upliftstudy.errors import InputError, suggestion
from upliftstudy.files import COMPRESSED, read_blocks, read_bytes, read_text
from upliftstudy.tables.cells.header import SEVERAL_ROWS
from upliftstudy.tables.formats.delimited import read_delimited
from upliftstudy.tables.formats.records import read_records
from upliftstudy.tables.formats.workbook import read_workbook
from upliftstudy.tables.table import Table


class PandasFrame(Protocol):
    """pandas is no dependency, so its frame is known by what it has."""

    @property
    def columns(self) -> Any: ...
    @property
    def iloc(self) -> Any: ...


TableLike: TypeAlias = str | os.PathLike[str] | pl.DataFrame | pl.LazyFrame | PandasFrame

PARQUET = (".parquet", ".pq")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
RECORDS = (".json", ".jsonl", ".ndjson")
_READERS: dict[str, Callable[[bytes], pl.DataFrame]] = {
    ".feather": pl.read_ipc,
    ".arrow": pl.read_ipc,
    **dict.fromkeys(PARQUET, pl.read_parquet),
}
SUFFIXES = (*RECORDS, *_READERS, *WORKBOOKS, ".csv", ".tsv")
MAX_JSON_BYTES = 200_000_000
MAX_TEXT_BYTES = 2_000_000_000
MAX_WORKBOOK_BYTES = 100_000_000
MAX_CELL_CHARACTERS = 10_000_000
READ_WHOLE_BELOW = 20_000_000


def extension(path: Path) -> str:
    """Such as .csv, or .csv.gz."""
    return "".join(path.suffixes[-2 if path.suffix.lower() in COMPRESSED else -1 :]).lower()


def without_extension(path: Path) -> Path:
    return path.with_name(path.name[: len(path.name) - len(extension(path))])


def parquet_parts(folder: Path) -> list[Path]:
    """The files of a folder that Spark, Arrow or Polars wrote as one table."""
    parts = []
    for entry in sorted(folder.iterdir()):
        if entry.name.startswith((".", "_")):
            continue
        if entry.is_dir():
            parts += parquet_parts(entry) if "=" in entry.name and not entry.is_symlink() else []
        elif entry.suffix.lower() in PARQUET:
            parts.append(entry)
    return parts


def open_table(
    source: TableLike, name: str | None = None, sheet: str | None = None, *, verbatim: Collection[str] = ()
) -> Table:
    """In delimited text and workbooks, cells of the `verbatim` columns are neither trimmed nor taken for missing."""
    if isinstance(source, str | os.PathLike):
        table = replace(_open_file(Path(source), name or str(source), sheet, verbatim), path=Path(source))
    elif isinstance(source, pl.DataFrame | pl.LazyFrame):
        table = _of_frame(source.lazy().collect(), name or "the frame")
    elif "pandas" in sys.modules and isinstance(source, sys.modules["pandas"].DataFrame):
        table = _of_pandas(source, name or "the frame")
    else:
        raise InputError(f"expected a path, or a Polars or pandas frame; got {type(source).__name__}.")
    if not table.height:
        raise InputError(f"{table.name} has no rows.")
    return table


def _open_file(path: Path, name: str, sheet: str | None, verbatim: Collection[str]) -> Table:
    if not path.exists():
        beside = [file.name for file in path.parent.glob("*") if file.suffix.lower() in (*SUFFIXES, *COMPRESSED)]
        raise InputError(f"no file {name}. {suggestion(path.name, sorted(beside)) if beside else ''}".strip())
    kind = Path(f"_{extension(path)}").suffixes[0] if extension(path) else ""
    if kind in WORKBOOKS:
        return read_workbook(read_bytes(path, MAX_WORKBOOK_BYTES), name, sheet, verbatim)
    if path.is_dir() or (path.suffix.lower() in PARQUET and path.is_file()):
        table = _open_parquet(path, name)
    elif kind in RECORDS:
        table = read_records(read_text(path, MAX_JSON_BYTES), name, by_line=kind != ".json")
    elif kind in _READERS:
        table = _open_by_library(path, name, kind)
    else:
        table = _open_delimited(path, name, verbatim)
    if sheet is not None:
        table.notes.append(f'{name} is no workbook, so the sheet "{sheet}" does not apply to it.')
    return table


def _open_delimited(path: Path, name: str, verbatim: Collection[str]) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    try:
        return read_blocks(path, MAX_TEXT_BYTES, lambda blocks: read_delimited(blocks, name, verbatim))
    except csv.Error as error:
        raise InputError(f"{name} is not readable as delimited text: {error}.") from error


def _of_frame(frame: pl.DataFrame, name: str) -> Table:
    return Table(name, frame.columns, frame.height, frame.get_column, excerpt=frame.slice)


@contextmanager
def _library_errors(name: str, kind: str) -> Iterator[None]:
    try:
        yield
    except (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        reason = str(error).partition("\n")[0][:200]
        raise InputError(f"{name} is damaged, or not a {kind} file ({reason}). Copy or write it again.") from error


def _open_by_library(path: Path, name: str, kind: str) -> Table:
    data = read_bytes(path, MAX_TEXT_BYTES)
    with _library_errors(name, kind):
        return _of_frame(_READERS[kind](data), name)


def _open_parquet(path: Path, name: str) -> Table:
    def fetch(column: str) -> pl.Series:
        with _library_errors(name, "Parquet"):
            return scan.select(pl.nth(columns.index(column))).collect().to_series()

    with _library_errors(name, "Parquet"):
        parts = parquet_parts(path) if path.is_dir() else [path]
        if not parts:
            raise InputError(f"{name} is a folder with no Parquet parts. Name a file in it.")
        scans = [_scan_part(part, part.relative_to(path).parent.parts) for part in parts]
        scan = pl.concat(scans, how="diagonal_relaxed")
        if sum(part.stat().st_size for part in parts) < READ_WHOLE_BELOW:
            return _of_frame(scan.collect(), name)
        columns = scan.collect_schema().names()
        height = scan.select(pl.len()).collect().item()
        return Table(name, columns, height, fetch, excerpt=lambda start, length: scan.slice(start, length).collect())


def _scan_part(part: Path, folders: Sequence[str]) -> pl.LazyFrame:
    """Polars' own partitioning would also read the folders above the table, and take 3.10 for 3.1."""
    scan = pl.scan_parquet(part.absolute(), glob=False, hive_partitioning=False)
    for key, _, value in (folder.partition("=") for folder in folders):
        label = None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
        scan = scan.with_columns(pl.lit(label, pl.String).alias(unquote(key)))
    return scan


def _of_pandas(frame: Any, name: str) -> Table:
    if frame.columns.nlevels > 1:
        raise InputError(f"{name} {SEVERAL_ROWS}")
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
