"""A Parquet file, or a folder of parts that Spark, Arrow or Polars wrote as one table."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import dropwhile, groupby
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from upliftstudy.errors import InputError, listing
from upliftstudy.files import read_text
from upliftstudy.tables.table import Table, of_frame

PARQUET = (".parquet", ".pq")
READ_WHOLE_BELOW = 20_000_000
MAX_LOG_BYTES = 100_000_000
_SCANS_AT_ONCE = 50
_PART = "upliftstudy part"


def parquet_parts(folder: Path) -> list[Path]:
    """Folders such as model=a hold parts too. Beside them, a loose file is a copy or an extract as often as a part."""
    entries = [entry for entry in sorted(folder.iterdir()) if not entry.name.startswith((".", "_"))]
    loose = [entry for entry in entries if entry.suffix.lower() in PARQUET and not entry.is_dir()]
    nested = partitioned_parts(folder)
    refuse_loose(folder, loose if nested else [])
    return nested or loose


def partitioned_parts(folder: Path) -> list[Path]:
    partitions = (one for one in sorted(folder.iterdir()) if re.match(r"[^._=].*=", one.name) and one.is_dir())
    return [part for one in partitions if not one.is_symlink() for part in parquet_parts(one)]


def refuse_loose(folder: Path, loose: Sequence[Path]) -> None:
    if loose:
        raise InputError(
            f"{folder} is ambiguous: it holds partitions, and beside them {listing(one.name for one in loose)}. "
            "Name that file, or move it away to read the partitions."
        )


def refuse_old_versions(parts: Iterable[Path]) -> None:
    """Delta, Iceberg and Hudi keep replaced rows among their parts, and say elsewhere which parts are current."""
    roots: dict[Path, list[Path]] = {}
    for part in parts:
        roots.setdefault(next(dropwhile(lambda one: "=" in one.name, part.absolute().parents)), []).append(part)
    for root, held in roots.items():
        kinds = {
            "Delta": (root / "_delta_log").is_dir() and not _only_appended(root, held),
            "Iceberg": root.name == "data" and any((root.parent / "metadata").glob("*.metadata.json")),
            "Hudi": (root / ".hoodie").is_dir(),
        }
        if kind := next(filter(kinds.__getitem__, kinds), None):
            raise InputError(
                f"{root.name} holds a table in the {kind} format, which keeps old rows beside the current ones. "
                f"Export its current rows to one Parquet file, with a program that reads {kind}."
            )


def _only_appended(root: Path, parts: Sequence[Path]) -> bool:
    commits = sorted((root / "_delta_log").glob("*.json"))
    log = "".join(read_text(commit, MAX_LOG_BYTES) for commit in commits)
    added = {unquote(path).rpartition("/")[2] for path in re.findall(r'"path"\s*:\s*"([^"]*)"', log)}
    is_whole = bool(commits) and not commits[0].stem.strip("0")
    return (
        is_whole
        and not re.search(r'"(remove|deletionVector)"\s*:\s*\{', log)
        and {part.name for part in parts} <= added
    )


@contextmanager
def library_errors(name: str, kind: str) -> Iterator[None]:
    try:
        yield
    except (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        reason = str(error).partition("\n")[0][:200]
        raise InputError(f"{name} is damaged, or not {kind} ({reason}). Copy or write it again.") from error


def read_parquet(path: Path, name: str) -> Table:
    def fetch(column: str) -> pl.Series:
        with library_errors(name, "a Parquet file"):
            return pl.concat(scan.select(pl.nth(columns.index(column))).collect() for scan in scans).to_series()

    with library_errors(name, "a Parquet file"):
        parts = parquet_parts(path) if path.is_dir() else [path]
        if not parts:
            raise InputError(f"{name} is a folder with no Parquet parts. Name a file in it.")
        refuse_old_versions(parts if path.is_dir() else [])
        scans = _scans(parts, path)
        if sum(part.stat().st_size for part in parts) < READ_WHOLE_BELOW:
            return of_frame(pl.concat(scan.collect() for scan in scans), name)
        columns = scans[0].collect_schema().names()
        height = sum(scan.select(pl.len()).collect().item() for scan in scans)
        return Table(name, columns, height, fetch, excerpt=lambda *rows: pl.concat(scans).slice(*rows).collect())


def _scans(parts: Sequence[Path], root: Path) -> list[pl.LazyFrame]:
    """All have one schema. Polars' time grows as the square of the scans in a query, so there are few in each."""

    def kind(part: Path) -> object:
        return _scan([part]).collect_schema(), list(_partition(part, root))

    runs = [list(run) for _, run in groupby(parts, kind)]
    if len(runs) == 1:
        return [_with_partitions(runs[0], root)]
    scans = [_with_partitions(run, root) for run in runs]
    schemas = dict.fromkeys(tuple(scan.collect_schema().items()) for scan in scans)
    empty = pl.concat([pl.DataFrame(schema=dict(schema)) for schema in schemas], how="diagonal_relaxed").lazy()
    batches = (scans[at : at + _SCANS_AT_ONCE] for at in range(0, len(scans), _SCANS_AT_ONCE))
    return [pl.concat([empty, *batch], how="diagonal_relaxed") for batch in batches]


def _scan(parts: Sequence[Path], path_column: str | None = None) -> pl.LazyFrame:
    """Polars' own partitioning would also read the folders above the table, and take 3.10 for 3.1."""
    files = [part.absolute() for part in parts]
    return pl.scan_parquet(files, glob=False, hive_partitioning=False, include_file_paths=path_column)


def _partition(part: Path, root: Path) -> dict[str, str | None]:
    pairs = (folder.partition("=") for folder in part.relative_to(root).parent.parts)
    return {unquote(key): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value) for key, _, value in pairs}


def _with_partitions(parts: Sequence[Path], root: Path) -> pl.LazyFrame:
    labels = [_partition(part, root) for part in parts]
    if not labels[0]:
        return _scan(parts)
    paths, part = [part.absolute().as_posix() for part in parts], pl.col(_PART)
    columns = {
        key: part.replace_strict(paths, [one[key] for one in labels], return_dtype=pl.String) for key in labels[0]
    }
    return _scan(parts, _PART).with_columns(**columns).drop(_PART)
