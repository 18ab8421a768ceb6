"""Whether a spec's tables came from the studies that were registered."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from upliftstudy.files import sha256
from upliftstudy.spec.experiment import Studies, changes_between_runs, placed, runs_since, study_changes, study_folders
from upliftstudy.spec.loading import Document
from upliftstudy.spec.manifest import read_manifest
from upliftstudy.spec.registration import Registration
from upliftstudy.spec.study import MANIFEST, RESULTS
from upliftstudy.spec.upgrade import records_runs
from upliftstudy.tables.locating import matching_files


@dataclass
class Experiment:
    studies: list[str] = field(default_factory=list)
    """The folders of the registered studies that the tables were compared with."""
    uncovered: list[str] = field(default_factory=list)
    """The tables that no registered study accounts for."""
    deviations: list[str] = field(default_factory=list)
    other_runs: int = 0
    """Earlier runs to the same tables, with other settings than were registered."""
    since: int | None = None
    """The first registration that recorded a study, counted from 1."""

    @property
    def covered(self) -> bool:
        return bool(self.studies) and not self.uncovered


def experiment_of(document: Document, entries: Sequence[Registration]) -> Experiment:
    folder, registered = document.folder, [entry.studies for entry in entries]
    studies = registered[-1] if registered else {}
    found = Experiment(since=next((number for number, one in enumerate(registered, start=1) if one), None))
    if not studies:
        return found
    read = set()
    for pattern in document.spec.data.path:
        names = [posixpath.normpath(name) for name in matching_files(pattern, folder)]
        places = {name: posixpath.dirname(name) or "." for name in names if posixpath.basename(name) == RESULTS}
        of_studies = studies.keys() & {*study_folders(pattern, folder), *places.values()}
        for name in names:
            if (place := places.get(name, "")) in studies:
                read.add(place)
                _compare(found, folder, place, name, registered)
            elif of_studies:
                found.deviations.append(f"{name} is of no registered study")
            else:
                found.uncovered.append(name)
    missing = sorted(studies.keys() - read)
    found.studies += missing
    found.deviations += [f"the registered study in {place} has no results among the tables" for place in missing]
    return found


def _compare(found: Experiment, folder: Path, place: str, name: str, registered: Sequence[Studies]) -> None:
    manifest, planned = read_manifest(folder / place), registered[-1][place].meaning
    if manifest and not records_runs(manifest.version):
        found.uncovered.append(name)
        return
    found.studies.append(place)
    if manifest is None or not manifest.runs:
        found.deviations.append(f"{name} has no {MANIFEST} that shows which study made it")
    elif not (folder / name).is_file() or manifest.results_sha256 != sha256(folder / name):
        found.deviations.append(f"{name} is not the table that its study wrote")
    else:
        runs = runs_since(registered, place, manifest.runs)
        last = runs[-1]
        differences = [*study_changes(planned, last.study), *changes_between_runs(runs)]
        replaced = [model for model, record in last.models.items() if record.replaces_ours]
        differences += [f"{model} is a model passed from Python, not the estimator of that name" for model in replaced]
        found.deviations += placed(place, differences, registered[-1])
        found.other_runs += sum(bool(study_changes(planned, run.study)) for run in manifest.runs[:-1])
