"""What a data set declares."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from upliftstudy.bench.instance import Instance, TreatmentDesign
from upliftstudy.downloads import RemoteFile


@dataclass(frozen=True)
class LoadRequest:
    paths: list[Path]
    """Where the data set's `files` are, in their order."""
    count: int
    seed: int
    options: Mapping[str, Any]
    cap: int | None = None
    """The study's. It is applied after loading, so only a loader that must save memory reads it."""


@dataclass(frozen=True)
class Dataset:
    load: Callable[[LoadRequest], list[Instance]]
    design: TreatmentDesign
    source: str
    terms: str
    files: tuple[RemoteFile, ...] = ()
    instances: int = 1
    """How many there are; for a generator, how many to make unless the study says."""
    generated: bool = False
    dependent: bool = False
    """Whether its instances share people and outcomes."""
    cap: int | None = None
    options: Mapping[str, bool | float | str] = field(default_factory=dict)
    """Its settings, with their defaults."""
