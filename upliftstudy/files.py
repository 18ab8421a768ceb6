"""Reading and fingerprinting files."""

import hashlib
import importlib
import io
import json
import lzma
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TextIO, TypeVar, cast

from upliftstudy.errors import InputError, listing

COMPRESSED = {".gz": "gzip", ".gzip": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
BLOCK_CHARACTERS = 1_000_000
Read = TypeVar("Read")


@contextmanager
def _opened(path: Path, limit: int) -> Iterator[BinaryIO]:
    """The file's bytes, unpacked if its name says so, in a stream that can be read again."""
    too_large = InputError(f"{path} is larger than the limit of {limit / 1e6:,.0f} MB.")
    try:
        if path.stat().st_size > limit:
            raise too_large
        if not (path.is_file() or path.is_dir() or path.is_fifo()):
            raise InputError(f"{path} is not a file.")
        with ExitStack() as stack:
            file: BinaryIO = stack.enter_context(path.open("rb"))
            if not file.seekable():
                file = io.BytesIO(file.read(limit + 1))
            if module := COMPRESSED.get(path.suffix.lower()):
                file = stack.enter_context(importlib.import_module(module).open(file))
            elif path.suffix.lower() == ".zip":
                archive = stack.enter_context(zipfile.ZipFile(file))
                if archive.getinfo(member := only_member(path)).file_size > limit:
                    raise too_large
                file = cast(BinaryIO, stack.enter_context(archive.open(member)))
            file.seek(limit)
            if file.read(1):
                raise too_large
            file.seek(0)
            yield file
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error


def only_member(path: Path) -> str:
    """The name of the one file in a zip archive. macOS adds a hidden copy of each file's attributes."""
    try:
        with zipfile.ZipFile(path) as archive:
            files = [one for one in archive.infolist() if not one.is_dir() and Path(one.filename).name[:1] != "."]
    except (OSError, zipfile.BadZipFile, NotImplementedError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error
    if len(files) != 1:
        held = listing(file.filename for file in files)
        raise InputError(f"{path} must hold one file, but holds {held}. Unpack it, and name the one to read.")
    if files[0].flag_bits & 1 or files[0].compress_type not in _ZIP_METHODS:
        raise InputError(f"{path} has a password, or an unusual compression. Unpack it first.")
    return files[0].filename


def read_bytes(path: Path, limit: int) -> bytes:
    with _opened(path, limit) as file:
        return file.read()


def read_blocks(path: Path, limit: int, read: Callable[[Iterator[list[str]]], Read]) -> Read:
    """What `read` makes of the file's lines, which come in blocks and are never held all at once."""
    with _opened(path, limit) as file:
        return _decoding(file, path, lambda text: read(_blocks(text)), newline=None)


def decode(data: bytes, path: Path) -> str:
    return _decoding(io.BytesIO(data), path, lambda text: "".join(map("".join, _blocks(text))), newline="")


def _blocks(text: TextIO) -> Iterator[list[str]]:
    while block := text.readlines(BLOCK_CHARACTERS):
        if "\0" in "".join(block):
            raise UnicodeError("not text")
        yield block


def _decoding(file: BinaryIO, path: Path, read: Callable[[TextIO], Read], newline: str | None) -> Read:
    """Text that is valid Unicode is Unicode, however plausible it looks as something else."""
    for encoding in (json.detect_encoding(file.read(4)), "cp1252"):
        file.seek(0)
        text = io.TextIOWrapper(file, encoding, newline=newline)
        try:
            with suppress(UnicodeError):
                return read(text)
        finally:
            text.detach()
    raise InputError(
        f"{path} is not text in UTF-8, UTF-16 with its mark, or Windows-1252. Save it as UTF-8, or if it is in "
        "another format, give it that format's extension."
    )


def read_text(path: Path, limit: int) -> str:
    return decode(read_bytes(path, limit), path)


def relative_path(path: str | os.PathLike[str], start: str | os.PathLike[str]) -> str:
    """The way from one folder to a path, with forward slashes. It is absolute if they lie on different drives."""
    try:
        return Path(os.path.relpath(path, start)).as_posix()
    except ValueError:
        return Path(path).absolute().as_posix()


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
