"""Finished cells, each committed as it arrives and found again by a hash of everything that determines it.

SQLite checks its own structure but not what a row holds, so each row also has a checksum. A row without one is
fitted again.
"""

import hashlib
import secrets
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np

from upliftstudy.bench.cells import Cell, CellResult
from upliftstudy.errors import InputError, counted
from upliftstudy.metrics.sample import Floats
from upliftstudy.saving import writable_database, writable_in, write_file

Kind: TypeAlias = Literal["cells", "searches"]
Row: TypeAlias = tuple[Any, ...]

STORE_VERSION = 1
CELLS = "cells.sqlite"
_TABLES = {
    "cells": "cells (key TEXT PRIMARY KEY, status TEXT, seconds REAL, scores BLOB)",
    "searches": "searches (key TEXT PRIMARY KEY, scores BLOB)",
    "checksums": "checksums (key TEXT PRIMARY KEY, sha256 TEXT)",
}
_SCHEMA = "".join(f"CREATE TABLE IF NOT EXISTS {table};" for table in _TABLES.values())
_SCHEMA += f"PRAGMA user_version = {STORE_VERSION};"
_UNREADABLE = (sqlite3.DatabaseError, UnicodeDecodeError)  # SQLite's own message may quote the damaged bytes.


def timed_out(budget: float) -> CellResult:
    return CellResult("timeout", message=f"stopped at the time budget of {budget:g} s", seconds=budget)


@dataclass
class Store:
    connection: sqlite3.Connection
    rebuilt: bool = False
    discarded: int = 0

    @property
    def warnings(self) -> list[str]:
        rebuilt = ["the cache was damaged. What could be read was kept, and the rest was fitted again."]
        discarded = [f"{counted(self.discarded, 'cached cell')} could not be trusted, and had to be fitted again."]
        return rebuilt if self.rebuilt else discarded if self.discarded else []

    def find(self, cell: Cell, budget: float | None) -> CellResult | None:
        """The stored outcome, if it would also be the outcome under this time budget."""
        if (row := self._read("cells", cell.key)) is None:
            return None
        _, status, seconds, scores = row
        if status == "timeout":
            return timed_out(budget) if budget is not None and budget <= seconds else None
        return CellResult("ok", np.frombuffer(scores, "<f8")) if budget is None or seconds <= budget else None

    def find_search(self, cell: Cell) -> Floats | None:
        row = self._read("searches", cell.search_key)
        return None if row is None else np.frombuffer(row[-1], "<f8")

    def keep(self, cell: Cell, outcome: CellResult) -> None:
        """Errors are not kept: their cause may be the machine, and the next run tries again."""
        if outcome.status == "error":
            return
        scores = None if outcome.scores is None else outcome.scores.astype("<f8").tobytes()
        finished = "SELECT 1 FROM cells WHERE key = ? AND status = 'ok'"
        with self.connection:
            self.connection.execute("BEGIN IMMEDIATE")
            # A timeout never displaces predictions that a run with a larger budget finished.
            if outcome.status == "ok" or not self.connection.execute(finished, [cell.key]).fetchone():
                self._write("cells", (cell.key, outcome.status, float(outcome.seconds), scores))
            if outcome.search is not None:
                self._write("searches", (cell.search_key, outcome.search.astype("<f8").tobytes()))

    def _write(self, kind: Kind, row: Row) -> None:
        _insert(self.connection, kind, row)
        _insert(self.connection, "checksums", (row[0], _checksum(row)))

    def _read(self, kind: Kind, key: str) -> Row | None:
        query = f"SELECT sha256, {kind}.* FROM {kind} LEFT JOIN checksums USING (key) WHERE key = ?"
        if (found := self.connection.execute(query, [key]).fetchone()) is None:
            return None
        checksum, row = found[0], (key, *found[2:])
        if checksum == _checksum(row):
            return row
        self.discarded += kind == "cells"
        with self.connection:
            self.connection.execute(f"DELETE FROM {kind} WHERE key = ?", [key])
        return None


def _insert(connection: sqlite3.Connection, table: str, row: Row) -> None:
    connection.execute(f"INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' * len(row))})", row)


def _checksum(row: Row) -> str:
    digest = hashlib.sha256()
    for value in row:
        digest.update(value if isinstance(value, bytes) else repr(value).encode())
    return digest.hexdigest()


def _connect(path: Path | str, uri: bool = False) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=120, uri=uri)
    connection.text_factory = lambda text: text.decode(errors="replace")
    return connection


def _refuse_other_databases(path: Path) -> None:
    """Opened as immutable, since an ordinary connection may write: it plays back a journal that it finds."""
    if not path.exists() or not path.stat().st_size:
        return
    with path.open("rb") as file:
        logs_ahead = file.read(20)[18:] == b"\2\2"  # Its tables may then all be in another file. Ours never does.
    with closing(_connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as connection:
        try:
            names = {name for (name,) in connection.execute("SELECT tbl_name FROM sqlite_master")}
        except _UNREADABLE:
            names = set()  # The list of tables is damaged, and then one intact definition of ours must do.
    with closing(_connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as connection:
        connection.execute("PRAGMA writable_schema = ON")
        declared = _declared(connection)
    ours = declared & set(_TABLES.values())
    if not (declared or logs_ahead):
        raise sqlite3.DatabaseError("it has no table that can be read")
    if not ours or (names - _TABLES.keys() and len(ours) < len(declared)):
        raise InputError(f'{path} is another program\'s database. Name another folder under "cache" in the study.')


def _is_sound(path: Path) -> bool:
    with closing(_connect(path)) as connection:
        # Else a file that was cut short does not open at all.
        connection.execute("PRAGMA writable_schema = ON")
        if (found := connection.execute("PRAGMA user_version").fetchone()[0]) > STORE_VERSION:
            raise InputError(f"{path} is a cache of version {found}. It needs a newer upliftstudy, or is damaged.")
        connection.execute("PRAGMA writable_schema = RESET")
        try:
            whole = connection.execute("PRAGMA integrity_check(1)").fetchone() == ("ok",)
            return whole and _declared(connection) <= set(_TABLES.values())
        except _UNREADABLE as error:
            if isinstance(error, sqlite3.DatabaseError) and error.sqlite_errorcode != sqlite3.SQLITE_CORRUPT:
                raise
            return False


def _declared(connection: sqlite3.Connection) -> set[str]:
    """The file's tables, in the words of `_TABLES`."""
    rows = _readable_rows(connection, "sqlite_master")
    return {str(sql).removeprefix("CREATE TABLE ") for *_, sql in rows if sql is not None}


def _rebuild(path: Path) -> None:
    """Replace the file by one with the rows that can still be read: those before its damage, and those after."""
    fresh = path.with_name(f".{secrets.token_hex(6)}.tmp")
    with closing(_connect(path)) as old, closing(_connect(fresh)) as new:
        old.execute("PRAGMA writable_schema = ON")
        new.executescript(_SCHEMA)
        declared = _declared(old)
        for table in (table for table, definition in _TABLES.items() if definition in declared):
            for row in _readable_rows(old, table):
                _insert(new, table, row)
        new.commit()
    fresh.replace(path)


def _readable_rows(connection: sqlite3.Connection, table: str) -> Iterator[Row]:
    for order in ("ASC", "DESC"):
        with suppress(*_UNREADABLE):
            yield from connection.execute(f"SELECT * FROM {table} ORDER BY rowid {order}")
            return


@contextmanager
def open_store(folder: Path | None, inputs: Sequence[Path | None] = ()) -> Iterator[Store]:
    """The store in a folder, or one in memory."""
    path = None if folder is None else writable_database(folder, CELLS, inputs)
    if folder is not None and not folder.exists():
        write_file(writable_in(folder, ".gitignore"), "*\n")
    try:
        if path is not None:
            _refuse_other_databases(path)
        damaged = False
        if path is not None and (damaged := not _is_sound(path)):
            _rebuild(path)
        with closing(_connect(path or ":memory:")) as connection:
            if not connection.execute("PRAGMA table_info(checksums)").fetchone():
                connection.executescript(_SCHEMA)
            yield Store(connection, rebuilt=damaged)
    except sqlite3.OperationalError as error:
        raise InputError(f"cannot use {path}: {error}. Finished cells are kept; run again to resume.") from error
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path} is damaged ({error}). Delete it to fit the study again.") from error
