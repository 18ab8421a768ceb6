"""Writing `manifest.json`: what a result table was made from, in this run and in earlier ones."""

import hashlib
import json
import platform
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import polars as pl

from upliftstudy._version import __version__
from upliftstudy.bench.boosters import fingerprint
from upliftstudy.bench.commit import commit_of
from upliftstudy.bench.estimators import ESTIMATORS, Estimator
from upliftstudy.bench.fitting import CellResults
from upliftstudy.errors import InputError
from upliftstudy.files import read_text
from upliftstudy.spec.manifest import MANIFEST_VERSION, MAX_MANIFEST_BYTES, ModelRecord, Run, read_manifest
from upliftstudy.spec.study import MANIFEST, RESULTS, Study
from upliftstudy.tables.writing import VERSION_COLUMN

_LIBRARIES = ("numpy", "scipy", "polars", "scikit-learn", "lightgbm", "xgboost", "econml", "causalml")


def study_hash(study: Study) -> str:
    """Of what the study means: comments, layout, its description and the place of its cache do not count."""
    meaning = study.model_dump(mode="json", exclude={"description", "cache"}, exclude_defaults=True)
    return hashlib.sha256(json.dumps(meaning, sort_keys=True).encode()).hexdigest()


def model_records(
    names: list[str], estimators: Mapping[str, Estimator], outcomes: CellResults
) -> dict[str, ModelRecord]:
    """A model that failed in every fold showed its author nothing, so mending it is no change after results."""
    records = {}
    for name in sorted(names):
        scores = [found for cells in outcomes.values() if (found := cells[name].scores) is not None]
        if scores:
            one = estimators.get(name)
            records[name] = ModelRecord(
                fingerprint=fingerprint(one.revision, dict(one.untuned), dict(one.search)) if one else None,
                predictions_sha256=fingerprint(*scores),
                replaces_ours=one is not None and ESTIMATORS.get(name, one) is not one,
            )
    return records


def _with_earlier_runs(run: Run, folder: Path) -> list[Run]:
    """A run that repeats the last one adds nothing, so running again leaves the manifest as it was."""
    earlier = manifest.runs if (manifest := read_manifest(folder)) else []
    if earlier and earlier[-1] == run.model_copy(update={"number": earlier[-1].number}):
        return earlier
    return [*earlier, run.model_copy(update={"number": len(earlier) + 1})]


def manifest_text(study: Study, path: Path, data: dict[str, str], run: Run, table: pl.DataFrame, content: bytes) -> str:
    manifest = {
        "version": MANIFEST_VERSION,
        "study": path.name,
        "study_sha256": study_hash(study),
        "data_sha256": data,
        "results_sha256": hashlib.sha256(content).hexdigest(),
        "rows": dict(table["status"].value_counts().sort("status").iter_rows()),
        "versions": {"upliftstudy": __version__, "python": platform.python_version()} | _installed(),
        **commit_of(path.parent),
        "runs": [one.model_dump(mode="json") for one in _with_earlier_runs(run, path.parent)],
    }
    return json.dumps(manifest, indent=2) + "\n"


def refuse_other_results(path: Path) -> None:
    """A study replaces only its own table and manifest: not another study's, nor a user's files of those names."""
    folder, advice = path.parent, f"Give {path.name} a folder of its own."
    if manifest := read_manifest(folder):
        if manifest.study != path.name and manifest.study in {file.name for file in folder.iterdir()}:
            raise InputError(f"{folder / RESULTS} holds the results of {manifest.study}. {advice}")
    elif (folder / MANIFEST).exists() and (_is_foreign_json(folder / MANIFEST) or not _is_ours(folder / RESULTS)):
        raise InputError(f"{folder / MANIFEST} was not written by a study, and would be replaced. {advice}")
    # A table of ours that is damaged cannot be told by its columns, but its manifest vouches for it.
    if (folder / RESULTS).exists() and not _is_ours(folder / RESULTS, if_unreadable=manifest is not None):
        raise InputError(f"{folder / RESULTS} was not written by a study, and would be replaced. {advice}")


def _is_foreign_json(path: Path) -> bool:
    with suppress(ValueError, RecursionError):
        values = json.loads(read_text(path, MAX_MANIFEST_BYTES))
        return not (isinstance(values, dict) and "study_sha256" in values)
    return False


def _is_ours(table: Path, if_unreadable: bool = False) -> bool:
    try:
        with table.open("rb") as file:
            return {VERSION_COLUMN, "study", "base_learner"} <= pl.read_parquet_schema(file).keys()
    except (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException):
        return if_unreadable


def _installed() -> dict[str, str | None]:
    def found(library: str) -> str | None:
        try:
            return version(library)
        except PackageNotFoundError:
            return None

    return {library: found(library) for library in _LIBRARIES}
