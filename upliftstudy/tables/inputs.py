"""What the paths of result tables claim as input, so that no output replaces or joins them."""

from collections.abc import Iterable
from pathlib import Path

from upliftstudy.spec.study import MANIFEST, RESULTS, STUDY
from upliftstudy.tables.locating import matching_files
from upliftstudy.tables.published import file_named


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
