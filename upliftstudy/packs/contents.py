"""Which files a pack holds, and where: those that its specs read, laid out as they lay, so that no spec is edited."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from upliftstudy.claims.findings import SpecFindings
from upliftstudy.claims.history import data_as_first_registered
from upliftstudy.errors import InputError
from upliftstudy.packs.index import SOURCES
from upliftstudy.spec.data import Data
from upliftstudy.spec.experiment import read_study, study_folders
from upliftstudy.spec.loading import Document
from upliftstudy.spec.manifest import is_absolute, read_manifest
from upliftstudy.spec.registration import lock_path
from upliftstudy.spec.study import MANIFEST, RESULTS, STUDY
from upliftstudy.tables.formats.parquet import parquet_parts
from upliftstudy.tables.locating import folders_climbed, matching_files
from upliftstudy.tables.published import PUBLISHED, copy_beside, file_named

Role: TypeAlias = Literal["spec", "lock", "table", "holdout", "study", "manifest"]


@dataclass(frozen=True)
class Item:
    role: Role
    path: Path
    """Where it is read from."""


def spec_path(document: Document) -> Path:
    """Links are followed to its folder, since that is where a `..` in the spec starts from."""
    assert document.path is not None
    return document.path.parent.resolve() / document.path.name


def top_folder(documents: Sequence[Document]) -> Path:
    """The lowest folder that no path of any spec leaves."""
    tops = []
    for document in documents:
        if absolute := [name for name in document.spec.data.files if is_absolute(name)]:
            raise InputError(
                f"{document.source.name} names the absolute path {absolute[0]}, which a reviewer does not have and a "
                "pack does not hold. Write it relative to the spec."
            )
        above = spec_path(document).parents
        tops.append(above[min(max(map(folders_climbed, document.spec.data.files), default=0), len(above) - 1)])
    try:
        return Path(os.path.commonpath(tops))
    except ValueError:
        raise InputError("these specs lie on different drives. Pack each by itself.") from None


def place_of(path: Path, top: Path) -> str:
    return f"{SOURCES}/{Path(os.path.normpath(path)).relative_to(top).as_posix()}"


def contents(documents: Sequence[Document], checked: Sequence[SpecFindings | None], top: Path) -> dict[str, Item]:
    """By their places in the pack. With a spec's findings, also the tables that its claims named when registered."""
    found: dict[str, Item] = {}
    for document, findings in zip(documents, checked, strict=True):
        for at, item in _of_spec(document, findings):
            if not found.setdefault(place := place_of(at, top), item).path.samefile(item.path):
                raise InputError(f"two files would both be {place} in the pack. Pack each spec by itself.")
    return found


def _of_spec(document: Document, findings: SpecFindings | None) -> Iterator[tuple[Path, Item]]:
    spec = spec_path(document)
    yield spec, Item("spec", spec)
    if (lock := lock_path(spec)).is_file():
        yield lock, Item("lock", lock)
    if not all(row.claim.statistic.exact for row in document.rows):
        yield from _of_data(document.spec.data, spec.parent)
    for section in data_as_first_registered(findings) if findings else ():
        if not any(map(is_absolute, section.files)):
            yield from _of_data(section, spec.parent)


def _of_data(section: Data, folder: Path) -> Iterator[tuple[Path, Item]]:
    role: Role = "holdout" if section.on_holdout else "table"
    studies = [place for pattern in section.path for place in study_folders(pattern, folder)]
    for pattern in section.files:
        for name in [pattern] if pattern == section.predictions else matching_files(pattern, folder):
            if name in PUBLISHED:
                yield copy_beside(name, folder), Item(role, file_named(name, folder))
                continue
            path = folder / name
            yield from ((file, Item(role, file)) for file in (parquet_parts(path) if path.is_dir() else [path]))
            studies += [posixpath.dirname(name)] if path.name == RESULTS else []
    for place in dict.fromkeys(studies):
        yield from ((item.path, item) for item in _of_study(folder / place))


def _of_study(folder: Path) -> Iterator[Item]:
    """No spec names these files, so each goes in only if it is what its name says."""
    manifest = read_manifest(folder)
    if manifest:
        yield Item("manifest", folder / MANIFEST)
    name = manifest.study if manifest and manifest.study in {file.name for file in folder.iterdir()} else STUDY
    if read_study(folder / name):
        yield Item("study", folder / name)
