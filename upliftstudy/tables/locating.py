"""From the files, folders and globs that a spec names to tables."""

import glob
from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path, PureWindowsPath

from upliftstudy.errors import InputError
from upliftstudy.files import COMPRESSED
from upliftstudy.spec.study import MANIFEST, RESULTS, STUDY
from upliftstudy.tables.formats.parquet import partitioned_parts, refuse_loose, refuse_old_versions
from upliftstudy.tables.layouts import without_digests
from upliftstudy.tables.published import PREFIX, file_named, published_names
from upliftstudy.tables.reading import PACKINGS, PARQUET, SUFFIXES, WORKBOOKS, extension

MAX_FILES = 20_000
_PACKED = {kind + packing for kind in (".csv", ".tsv", ".jsonl") for packing in (*COMPRESSED, ".zip")}
_PARQUET = {*PARQUET, *(f".parquet{packing}" for packing in PACKINGS)}
# A folder stands for the first of these kinds that it holds, since logs and settings often lie beside results.
_KINDS = ({*_PARQUET, *WORKBOOKS, ".csv", ".tsv"}, {*SUFFIXES, *_PACKED} - {".json"}, {".json"})


def matching_files(pattern: str, folder: Path) -> list[str]:
    """What a path, folder or glob stands for, relative to `folder` if the pattern is."""
    if pattern.startswith(PREFIX):
        return published_names(pattern)
    path = folder / pattern
    if _is_one_table(path):
        return [pattern]
    if path.is_dir():
        found = next(filter(None, (_inside(pattern, folder, kind) for kind in _KINDS)), [])
        if partitioned_parts(path):
            refuse_loose(Path(pattern), [file for file in found if not file.name.startswith("_")])
            return [pattern]
    elif path.exists():
        return [pattern]
    else:
        # `Path.glob` refuses absolute patterns.
        found = [Path(match) for match in glob.iglob(_escaped(pattern, folder), root_dir=folder, recursive=True)]  # noqa: PTH207
        found = [file for file in found if _is_table(folder / file)]
        holders = {parent for file in found for parent in file.parents}
        found = [file for file in found if file not in holders]
    refuse_old_versions(folder / file for file in found if file.suffix.lower() in PARQUET)
    return [file.as_posix() for file in without_digests(sorted(found), folder)]


def folders_climbed(pattern: str) -> int:
    """How far above its start a relative path or glob can reach. `**` may stand for no folder at all."""
    steps = (1 if part == ".." else 0 if part in ("", ".", "**") else -1 for part in PureWindowsPath(pattern).parts)
    return max(accumulate(steps, initial=0))


def _escaped(pattern: str, folder: Path) -> str:
    """A leading folder that exists means itself, even with [ in its name."""
    start = next((parent for parent in Path(pattern).parents if (folder / parent).is_dir()), Path())
    return str(Path(glob.escape(str(start)), Path(pattern).relative_to(start)))


def passed_over(pattern: str, folder: Path) -> list[str]:
    """A folder's files that may be results, but are not of the kind that it stands for."""
    if not (folder / pattern).is_dir() or not (read := set(_inside(pattern, folder, _KINDS[0]))):
        return []
    return sorted(file.as_posix() for file in _inside(pattern, folder, _KINDS[1]) if file not in read)


def _inside(pattern: str, folder: Path, kind: set[str]) -> list[Path]:
    files = (folder / pattern).iterdir()
    return [Path(pattern, file.name) for file in files if extension(file) in kind and _is_table(file)]


def _is_table(path: Path) -> bool:
    return not path.name.startswith((".", "~$")) and (path.is_file() or _is_one_table(path))


def _is_one_table(path: Path) -> bool:
    return path.suffix.lower() in PARQUET and path.is_dir()


def locate(patterns: Sequence[str], folder: Path) -> list[str]:
    names: list[str] = []
    for pattern in patterns:
        found = matching_files(pattern, folder)
        if not found and ((folder / pattern).is_dir() or glob.escape(pattern) != pattern):
            raise InputError(
                f"{pattern} matches no table ({', '.join(SUFFIXES)}). A document must be named, and files in "
                "subfolders need a glob such as runs/**/*.csv."
            )
        names += found or [pattern]  # Opening it gives the message, with the names of the files beside it.
        if len(names) > MAX_FILES:
            raise InputError(f"{len(names):,} files are past the limit of {MAX_FILES:,}. Merge them into fewer.")
    return names


def table_inputs(patterns: Iterable[str], folder: Path) -> list[Path]:
    """Files, folders and globs as absolute paths, with the study and the manifest beside each study's table."""
    folder, inputs = folder.absolute(), []
    for pattern in patterns:
        named, files = folder / pattern, [file_named(name, folder) for name in matching_files(pattern, folder)]
        if named.is_dir() and named not in files and folder.resolve().is_relative_to(named.resolve()):
            # The folder that one works in must stay writable. Only more files like its tables would be read.
            inputs += [named / f"*{ending}" for ending in sorted({file.suffix for file in files})]
        else:
            inputs.append(named)
        inputs += files
        inputs += [file.with_name(name) for file in files if file.name == RESULTS for name in (MANIFEST, STUDY)]
    return inputs
