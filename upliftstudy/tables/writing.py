"""Tables on their way out."""

import io
from pathlib import Path

import polars as pl

from upliftstudy.errors import InputError
from upliftstudy.tables.reading import PARQUET

TABLE_VERSION = 1
VERSION_COLUMN = "upliftstudy_table"
"""Holds the format's version, in any file type, and marks the rows whose metrics are ours."""

_FORMULA = r"^(\s*[=+@-]|[\t\r])"


def stamped(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(pl.lit(TABLE_VERSION, pl.Int8).alias(VERSION_COLUMN))


def csv_text(frame: pl.DataFrame, separator: str = ",") -> str:
    """An apostrophe keeps spreadsheets from running text as a formula. Our reader takes it off again."""
    guarded = frame.with_columns(pl.col(pl.String).str.replace(_FORMULA, "'$1"))
    guarded.columns = pl.Series(frame.columns, dtype=pl.String).str.replace(_FORMULA, "'$1").to_list()
    return guarded.write_csv(separator=separator)


def table_bytes(frame: pl.DataFrame, path: Path) -> bytes:
    """The frame in the format that the path's ending names."""
    suffix = path.suffix.lower()
    if suffix in (".csv", ".tsv"):
        return csv_text(frame, "," if suffix == ".csv" else "\t").encode()
    if suffix not in PARQUET:
        raise InputError(f"cannot tell a table format from the name {path}. End it in .parquet, .csv or .tsv.")
    buffer = io.BytesIO()
    frame.write_parquet(buffer, compression_level=12 if frame.height < 100_000 else None)
    return buffer.getvalue()
