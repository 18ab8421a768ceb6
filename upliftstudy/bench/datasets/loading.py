"""From a study's `data` section to its instances."""

import csv
import zipfile
import zlib
from dataclasses import dataclass, field, replace
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import polars as pl

from upliftstudy.bench.datasets import DATASETS
from upliftstudy.bench.datasets.dataset import Dataset, LoadRequest
from upliftstudy.bench.datasets.own import own_instances
from upliftstudy.bench.datasets.transforms import TRANSFORMS, capped
from upliftstudy.bench.instance import Instance
from upliftstudy.errors import InputError, suggestion
from upliftstudy.files import sha256
from upliftstudy.spec.study import StudyData
from upliftstudy.tables.reading import open_table

ENTRY_POINTS = "upliftstudy.datasets"
_DAMAGE = (
    OSError,
    ValueError,
    KeyError,
    TypeError,
    EOFError,
    zipfile.BadZipFile,
    zlib.error,
    csv.Error,
    pl.exceptions.PolarsError,
)


@dataclass(frozen=True)
class LoadedData:
    family: str
    instances: list[Instance]
    hashes: dict[str, str]
    dependent: bool = False
    notes: list[str] = field(default_factory=list)
    paths: list[Path] = field(default_factory=list)
    """The files of a data set that was given by name."""


def load(data: StudyData, seed: int, folder: Path, frame: Any = None) -> LoadedData:
    if data.name and frame is not None:
        raise InputError("a frame was passed, but the study's data has a \"name\". Give its columns' roles instead.")
    built_in = DATASETS.get(data.name or "")
    loaded = _built_in(data, built_in, seed) if built_in else _own(data, folder, frame)
    if (needed := data.chosen.stop or 0) > len(loaded.instances):
        wanted = f"is {needed}" if data.chosen.start is None else f"ends at {needed - 1}, counting from 0"
        raise InputError(f"data.instances {wanted}, but {loaded.family} has {len(loaded.instances)}.")
    instances = loaded.instances[data.chosen]
    if cap := data.cap or (built_in and built_in.cap):
        instances = [capped(instance, cap, seed) for instance in instances]
    if data.transform:
        instances = [TRANSFORMS[data.transform](instance, seed) for instance in instances]
    return replace(loaded, instances=instances)


def _built_in(data: StudyData, dataset: Dataset, seed: int) -> LoadedData:
    for name, value in data.options.items():
        if name not in dataset.options:
            raise InputError(f'data.options: {data.name} has no option "{name}". {suggestion(name, dataset.options)}')
        if isinstance(value, str) != isinstance(dataset.options[name], str):
            raise InputError(f"data.options.{name} should be like {dataset.options[name]!r}; got {value!r}.")
    count = data.chosen.stop or dataset.instances
    paths = [file.fetch() for file in dataset.files]
    options = {**dataset.options, **data.options}
    try:
        instances = dataset.load(
            LoadRequest(paths, count if dataset.generated else min(count, dataset.instances), seed, options, data.cap)
        )
    except _DAMAGE as error:
        if not paths or str(error).startswith("data.options"):
            raise
        reason = str(error).partition("\n")[0][:200]
        raise InputError(
            f"the {data.name} data in {paths[0].parent} are damaged or in another layout ({reason}). "
            "Replace the files, or delete them to download them again."
        ) from error
    return LoadedData(
        str(data.name), instances, {path.name: sha256(path) for path in paths}, dataset.dependent, paths=paths
    )


def _own(data: StudyData, folder: Path, frame: Any) -> LoadedData:
    family = data.name or (Path(data.path).stem if data.path and frame is None else "data")
    if data.name:
        data, frame = _plugged_in(data.name, data.options)
    elif frame is None and data.path is None:
        raise InputError('the study\'s data needs a "path".')
    table = open_table(folder / str(data.path) if frame is None else frame)
    instances, notes = own_instances(table, data, family)
    return LoadedData(family, instances, {Path(table.name).name: table.digest()}, notes=notes)


def _plugged_in(name: str, options: dict[str, Any]) -> tuple[StudyData, Any]:
    installed = entry_points(group=ENTRY_POINTS)
    if name not in installed.names:
        raise InputError(f'data.name: no data set "{name}". {suggestion(name, [*DATASETS, *installed.names])}')
    try:
        frame, roles = installed[name].load()(**options)
        return StudyData.model_validate(roles), frame
    except Exception as error:
        raise InputError(f'the installed data set "{name}" failed to load: {error!r}') from error
