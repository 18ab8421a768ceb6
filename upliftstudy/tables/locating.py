"""From the files, folders and globs that a spec names to files."""

import glob
from collections.abc import Sequence
from pathlib import Path

from upliftstudy.errors import InputError
from upliftstudy.tables.layouts import without_digests
from upliftstudy.tables.reading import SUFFIXES

MAX_FILES = 20_000


def matching_files(pattern: str, folder: Path) -> list[str]:
    """What a path, folder or glob stands for, relative to `folder` if the pattern is."""
    path = folder / pattern
    if path.is_dir():
        found = [Path(pattern, file.name) for file in path.iterdir() if file.suffix.lower() in SUFFIXES]
    elif path.exists():
        return [pattern]
    else:
        # `Path.glob` refuses absolute patterns.
        found = [Path(match) for match in glob.iglob(pattern, root_dir=folder, recursive=True)]  # noqa: PTH207
    visible = [file for file in found if (folder / file).is_file() and not file.name.startswith((".", "~$"))]
    return [file.as_posix() for file in without_digests(sorted(visible))]


def locate(patterns: Sequence[str], folder: Path) -> list[str]:
    names: list[str] = []
    for pattern in patterns:
        found = matching_files(pattern, folder)
        if not found and ((folder / pattern).is_dir() or glob.escape(pattern) != pattern):
            raise InputError(f"{pattern} matches no table ({', '.join(SUFFIXES)}).")
        names += found or [pattern]  # Opening it gives the message, with the names of the files beside it.
    if len(names) > MAX_FILES:
        raise InputError(f"{len(names):,} files are past the limit of {MAX_FILES:,}. Merge them into fewer.")
    return names
