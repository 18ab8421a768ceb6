"""What a study means, and `manifest.json`: the runs that have written the table beside it."""

import json
import posixpath
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, TypeAlias

from pydantic import AfterValidator, ConfigDict

from upliftstudy.files import read_text
from upliftstudy.spec.base import Strict
from upliftstudy.spec.study import MANIFEST, InstanceRange, Study
from upliftstudy.spec.upgrade import STUDY_VERSION, refuse_later_version

MANIFEST_VERSION = 2
MAX_MANIFEST_BYTES = 50_000_000


def is_absolute(path: str) -> bool:
    """On any system, since a file may be read on another than wrote it."""
    return bool(PureWindowsPath(path).anchor)


def portable(path: str) -> str:
    """Of an absolute path only the name is kept: the rest describes a machine, and the file's hash is recorded."""
    return PureWindowsPath(path).name if is_absolute(path) else posixpath.normpath(path)


def study_meaning(study: Study) -> dict[str, Any]:
    """All that decides the study's figures, with defaults spelt out. `at` only adds columns, so it is left out."""
    meaning = study.model_dump(mode="json", exclude={"version", "description", "cache", "at"})
    meaning["estimator_propensity"] = "known" if study.tells_propensity else "fitted"
    meaning |= {key: sorted(set(meaning[key])) for key in ("models", "score_columns")}
    meaning["predictions"] = study.predictions and portable(study.predictions)
    data = study.data.model_dump(mode="json", exclude_defaults=True)
    if isinstance(wanted := study.data.instances, InstanceRange) and wanted.first == 0:
        data["instances"] = wanted.last + 1
    return meaning | {"data": data | ({"path": portable(study.data.path)} if study.data.path else {})}


def in_todays_form(meaning: dict[str, Any]) -> dict[str, Any]:
    """A meaning is itself a study, so one that an earlier release stored gains the fields added since."""
    return study_meaning(Study.model_validate(meaning | {"version": STUDY_VERSION}))


def _checked(meaning: dict[str, Any]) -> dict[str, Any]:
    in_todays_form(meaning)
    return meaning  # Unchanged, since a lock's hash covers it.


StudyMeaning: TypeAlias = Annotated[dict[str, Any], AfterValidator(_checked)]


class ModelRecord(Strict):
    fingerprint: str | None
    """Of its code and settings. None for scores that were made elsewhere."""
    predictions_sha256: str
    replaces_ours: bool = False
    """Whether it was passed from Python under the name of one of our estimators."""


class Run(Strict):
    number: int
    """Counted from 1."""
    study: StudyMeaning
    data_sha256: list[str]
    models: dict[str, ModelRecord]
    """Those that had results."""


class Manifest(Strict):
    """The fields that are read back. Version 1 recorded no runs."""

    model_config = ConfigDict(extra="ignore")

    version: int
    study: str
    study_sha256: str
    results_sha256: str
    runs: list[Run] = []


def read_manifest(folder: Path) -> Manifest | None:
    """None unless it is one of ours. No spec names this file, so no message may quote it."""
    path = folder / MANIFEST
    try:
        values = json.loads(read_text(path, MAX_MANIFEST_BYTES)) if path.is_file() else None
    except (ValueError, RecursionError):
        return None
    if isinstance(values, dict) and "results_sha256" in values:
        refuse_later_version(values, MANIFEST_VERSION, f"{path} is a manifest")
    try:
        return Manifest.model_validate(values)
    except ValueError:
        return None
