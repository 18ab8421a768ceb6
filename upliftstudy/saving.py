"""Writing files, and the one place that decides whether a path may be written.

Only a `Writable` can be written, and only the `writable` functions here make one. Commands ask for it before they
start their work, so that a refusal costs nothing.
"""

import glob
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import BinaryIO, NewType, TypeAlias, overload

from upliftstudy.errors import InputError

Writable = NewType("Writable", Path)
Inputs: TypeAlias = Iterable[Path | None]
"""What a command reads: files, folders and globs. All that lies in a folder, or would match a glob, counts."""


@overload
def writable(path: Path, inputs: Inputs, *, other_outputs: Inputs = ()) -> Writable: ...
@overload
def writable(path: Path | None, inputs: Inputs, *, other_outputs: Inputs = ()) -> Writable | None: ...
def writable(path: Path | None, inputs: Inputs, *, other_outputs: Inputs = ()) -> Writable | None:
    """A path that the user named. It may be a link, a device or a pipe, since they chose it."""
    if path is None:
        return None
    with _naming(path):
        if path.is_dir():
            raise InputError(f"cannot write {path}: it is a folder. Name a file.")
        if path.exists() and not path.is_file():
            return Writable(path)
        _refuse_inputs(path, inputs)
        if any(other and _real(other) == _real(path) for other in other_outputs):
            raise InputError(f"two outputs of this command are both {path}. Name two files.")
        if _is_database(path):
            raise InputError(f"{path} is a database, and would be replaced. Write to another file.")
    return Writable(path)


def writable_in(folder: Path, name: str, inputs: Inputs = ()) -> Writable:
    """A file whose name we chose, in a folder that the user named."""
    refuse_link(folder / name)
    return Writable(writable(folder / name, inputs))


def writable_database(folder: Path, name: str, inputs: Inputs = ()) -> Writable:
    """A SQLite file of our naming, which is changed in place. Its caller must make sure that its tables are ours."""
    for ending in ("", "-journal", "-wal", "-shm"):
        refuse_link(folder / f"{name}{ending}")
    with _naming(folder / name):
        _refuse_inputs(folder / name, inputs)
    return Writable(folder / name)


def refuse_link(path: Path) -> None:
    """Whoever made the folder may have left a link under a name that we write, to have another file replaced."""
    with _naming(path):
        if path.is_symlink():
            raise InputError(f"{path} is a link that you did not name, so it is not written through. Remove the link.")
        if path.exists() and not (path.is_file() or path.is_dir()):
            raise InputError(f"cannot write {path}: it is a pipe or a device that you did not name. Remove it.")


def _real(path: Path) -> Path:
    """Unlike `Path.resolve`, this does not raise on a loop of links."""
    return Path(os.path.realpath(path))


def _refuse_inputs(path: Path, inputs: Inputs) -> None:
    real, exists = _real(path), path.exists()
    folders = [parent for parent in real.parents if parent.is_dir()]
    for source in filter(None, inputs):
        if source.is_dir():
            # A folder's file may be a link to one elsewhere, which is then an input too.
            linked = exists and any(file.is_file() and path.samefile(file) for file in source.rglob("*"))
            if linked or any(source.samefile(folder) for folder in folders):
                raise InputError(f"{path} lies inside {source}, which is an input of this command. Write elsewhere.")
        elif _real(source) == real or (exists and source.exists() and path.samefile(source)):
            raise InputError(f"{path} is an input of this command, and would be replaced. Write to another file.")
        elif not source.exists() and _would_match(real, source):
            raise InputError(f"{path} matches {source}, so it is an input of this command. Write elsewhere.")


def _would_match(real: Path, pattern: Path) -> bool:
    start = next((parent for parent in pattern.parents if parent.is_dir()), Path())
    whole = str(Path(glob.escape(str(_real(start))), pattern.relative_to(start)))
    return fnmatch(str(real), whole.replace(f"**{os.sep}", "*")) if "**" in pattern.parts else real.match(whole)


def _is_database(path: Path) -> bool:
    """By the marks with which SQLite and DuckDB begin a file."""
    with suppress(OSError), path.open("rb") as file:
        start = file.read(16)
        return start == b"SQLite format 3\0" or (start[8:12] == b"DUCK" and b"\0" in start[12:])
    return False


def write_file(path: Writable, content: bytes | str) -> None:
    """Replace a file atomically: a reader sees the old content or the new, never part of either."""
    write_files({path: content})


def write_files(contents: Mapping[Writable, bytes | str]) -> None:
    """Write every file in full before replacing any, so that a full disk leaves the old set whole."""
    drafts: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            with _naming(path):
                _draft(path, content.encode() if isinstance(content, str) else content, drafts)
        for target, draft in drafts.items():
            with _naming(target):
                draft.replace(target)
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def _draft(path: Path, data: bytes, drafts: dict[Path, Path]) -> None:
    if path.exists() and not path.is_file():
        path.write_bytes(data)  # A device or a pipe is written to, never replaced.
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = drafts[target] = target.with_name(f".{secrets.token_hex(6)}.tmp")
    with draft.open("xb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    if target.exists():
        shutil.copymode(target, draft)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}.") from error


@contextmanager
def exclusively(lock: Writable, busy: str, wait: float = 0) -> Iterator[None]:
    """Hold an operating-system lock, which dies with its process and so never goes stale."""
    import filelock

    while True:
        with ExitStack() as held:
            # The last holder removes the file, and a lock on a removed file keeps no one out. So the file that was
            # there before the wait must still be there after it.
            with _naming(lock):
                lock.parent.mkdir(parents=True, exist_ok=True)
                with lock.open("ab") as before:
                    try:
                        held.enter_context(filelock.FileLock(lock).acquire(timeout=wait))
                    except filelock.Timeout:
                        raise InputError(busy) from None
                    if not _is_at(before, lock):
                        continue
            try:
                yield
            finally:
                with suppress(OSError):
                    lock.unlink()
            return


def _is_at(file: BinaryIO, path: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(file.fileno()), path.stat())
    except FileNotFoundError:
        return False
