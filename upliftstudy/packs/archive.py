"""The zip itself. It is written the same way each time, and read as a stranger's file."""

import io
import shutil
import stat
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from upliftstudy.errors import InputError
from upliftstudy.report.common.escaping import printable
from upliftstudy.spec.manifest import is_absolute

MAX_FILES = 25_000
MAX_BYTES = 1_000_000_000
"""Of all files together, unpacked."""
MAX_DEPTH = 50
_MAX_DIRECTORY_BYTES = 8_000_000
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError, OverflowError)


def refuse_past_limits(pack: object, files: Sequence[tuple[str, int]]) -> None:
    """`files` holds each name, with its size."""
    if len(files) > MAX_FILES:
        raise InputError(f"{pack} has {len(files):,} files, which is past the limit of {MAX_FILES:,}.")
    if (size := sum(size for _, size in files)) > MAX_BYTES:
        limit = f"the limit of {MAX_BYTES / 1e6:,.0f} MB"
        raise InputError(f"{pack} has {size / 1e6:,.0f} MB of files when unpacked, which is past {limit}.")
    for name, count in Counter(name for name, _ in files).items():
        if not stays_inside(name):
            raise InputError(f'{pack} has a file "{name[:200]}", whose path could lead outside the pack.')
        if name.count("/") > MAX_DEPTH:
            raise InputError(f"{pack} has folders nested deeper than the limit of {MAX_DEPTH}.")
        if count > 1:  # A reader might be shown one, while we checked the other.
            raise InputError(f'{pack} has {count:,} files named "{name[:200]}".')


def stays_inside(name: str) -> bool:
    """On any system. Windows divides paths at backslashes too, and ignores a name's last dots and spaces."""
    plain = all(part.rstrip(". ") for part in name.split("/"))
    return plain and not is_absolute(name) and "\\" not in name and "\n" not in name and printable(name) == name


def zipped(files: Mapping[str, bytes | Path]) -> bytes:
    """No date, owner or system is recorded, so the same files give the same bytes."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, file in files.items():
            member = zipfile.ZipInfo(name)
            member.create_system, member.external_attr = 3, (stat.S_IFREG | 0o644) << 16
            archive.writestr(member, file.read_bytes() if isinstance(file, Path) else file, zipfile.ZIP_DEFLATED)
    return content.getvalue()


class _ShortReads(io.FileIO):
    """`zipfile` reads a zip's list of files in one piece, and parses all of it before any can be counted."""

    def read(self, size: int | None = -1) -> bytes:
        if size is not None and size > _MAX_DIRECTORY_BYTES:
            raise InputError(f"{self.name} lists more files than the limit of {MAX_FILES:,}, or far longer names.")
        return super().read(-1 if size is None else size)


class Archive:
    """A zip whose list of files is within the limits. No file yields more bytes than that list declares."""

    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        self.path, self._archive = path, archive
        members = archive.infolist()
        refuse_past_limits(path, [(member.orig_filename.removesuffix("/"), member.file_size) for member in members])
        for one in members:
            if stat.S_IFMT(one.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR):
                raise InputError(f'{path} has a link or a device, "{one.filename[:200]}". A pack holds only files.')
            # Other methods are unpacked without regard to the declared size.
            if one.flag_bits & 1 or one.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise InputError(f"{path} is encrypted, or compressed otherwise than a pack is.")
        self.sizes = {member.filename: member.file_size for member in members if not member.is_dir()}

    def read(self, name: str, limit: int) -> bytes:
        if self.sizes[name] > limit:
            raise InputError(f"{name} in {self.path} is larger than the limit of {limit / 1e6:,.0f} MB.")
        content = io.BytesIO()
        with self._archive.open(name) as member:
            shutil.copyfileobj(member, content)
        return content.getvalue()

    def unpack(self, folder: Path) -> None:
        """Into an empty folder of our own."""
        for name in self.sizes:
            try:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with self._archive.open(name) as member, (folder / name).open("xb") as file:
                    shutil.copyfileobj(member, file)
            except OSError as error:
                raise InputError(f'cannot unpack "{name[:200]}" from {self.path}: {error.strerror}.') from error


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    if not path.is_file():
        raise InputError(f"{path} is a folder. Name the zip itself." if path.is_dir() else f"no file {path}.")
    try:
        with _ShortReads(path) as file, zipfile.ZipFile(file) as archive:
            yield Archive(path, archive)
    except _DAMAGED as error:
        raise InputError(f"{path} is damaged, or is no zip ({str(error)[:200]}). Copy or download it again.") from error
