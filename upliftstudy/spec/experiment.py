"""The experiment behind a table: which studies a registration covers, and how their runs depart from it."""

import glob
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import pairwise
from pathlib import Path
from typing import Any

from upliftstudy.errors import InputError
from upliftstudy.spec.base import Strict
from upliftstudy.spec.manifest import ModelRecord, Run, StudyMeaning, in_todays_form, read_manifest, study_meaning
from upliftstudy.spec.meaning import changes
from upliftstudy.spec.source import read_source
from upliftstudy.spec.study import RESULTS, STUDY, Study
from upliftstudy.spec.upgrade import STUDY_VERSION, require_version
from upliftstudy.spec.validation import validated


class RegisteredStudy(Strict):
    meaning: StudyMeaning
    last_run: Run | None
    """The latest in its manifest at the time."""
    accepted: list[str]
    """Changes between runs that this registration put on record, with its reason."""


Studies = Mapping[str, RegisteredStudy]
"""By the study's folder, as seen from the spec."""


def read_study(path: Path) -> Study | None:
    """None unless it is a valid study. No spec names this file, so no message may quote it."""
    try:
        if not path.is_file():
            return None
        require_version(source := read_source(path), "study", STUDY_VERSION)
        return validated(Study, source)
    except InputError:
        return None


def study_folders(pattern: str, folder: Path) -> list[str]:
    """Those with a `study.yaml` whose table this path, folder or glob would name, whether or not it exists yet."""
    parent, name = posixpath.split(pattern)
    if (folder / pattern).is_dir() or name == "**":
        parent = pattern
    elif not fnmatchcase(RESULTS, name):
        return []
    if (folder / parent).is_dir():
        found = [parent] if (folder / parent / STUDY).exists() else []
    else:
        matches = glob.glob(posixpath.join(parent, STUDY), root_dir=folder, recursive=True)  # noqa: PTH207
        found = [Path(match).parent.as_posix() for match in matches]
    return sorted(map(posixpath.normpath, found))


def studies_to_register(
    patterns: Sequence[str], folder: Path, earlier: Sequence[Studies]
) -> dict[str, RegisteredStudy]:
    """`earlier` holds the studies of each earlier registration."""
    studies = {}
    for place in (place for pattern in patterns for place in study_folders(pattern, folder)):
        if (study := read_study(path := folder / place / STUDY)) is None:
            raise InputError(
                f"{path} is not a valid study, so it cannot be registered. upliftstudy run {path} says why."
            )
        runs = manifest.runs if (manifest := read_manifest(folder / place)) else []
        accepted = changes_between_runs(runs_since(earlier, place, runs)) if earlier else []
        studies[place] = RegisteredStudy(
            meaning=study_meaning(study), last_run=runs[-1] if runs else None, accepted=accepted
        )
    return studies


def runs_since(registrations: Sequence[Studies], place: str, runs: list[Run]) -> list[Run]:
    """The runs to answer for. Only a later registration, which has a reason, settles what came before it."""
    seen = registrations[-1][place].last_run if place in registrations[-1] else None
    if seen is None:
        return runs
    if seen not in runs:  # The manifest was deleted, but the lock remembers.
        return [seen, *runs]
    return runs[runs.index(seen) :] if len(registrations) > 1 else runs


def study_changes(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    old, new = in_todays_form(old), in_todays_form(new)
    if (old["nuisances"], new["nuisances"]) == ("off", "auto"):  # This only adds the doubly robust metrics.
        old["nuisances"] = "auto"
    return changes(old, new)


def edits_since_last_run(path: Path) -> list[str]:
    study, manifest = read_study(path), read_manifest(path.parent)
    return study_changes(manifest.runs[-1].study, study_meaning(study)) if study and manifest and manifest.runs else []


def changes_between_runs(runs: Sequence[Run]) -> list[str]:
    if not runs:
        return []
    last = runs[-1]
    alike = [run for run in runs if not study_changes(run.study, last.study)]
    found = [f"{name} changed after its first results" for name in sorted(last.models) if _changed(name, runs)]
    dropped = {name for run in alike for name in run.models} - last.models.keys()
    found += [f"{name} had results, and was left out of the last run" for name in sorted(dropped)]
    if any(run.data_sha256 != last.data_sha256 for run in alike):
        found.append("the study's data changed after its first results")
    return found


def _changed(name: str, runs: Sequence[Run]) -> bool:
    pairs = pairwise(run for run in runs if name in run.models)
    return any(_differs(old.models[name], new.models[name], _same_folds(old, new)) for old, new in pairs)


def _same_folds(old: Run, new: Run) -> bool:
    return old.data_sha256 == new.data_sha256 and all(
        old.study.get(key) == new.study.get(key) for key in ("data", "protocol", "seed")
    )


def _differs(old: ModelRecord, new: ModelRecord, same_folds: bool) -> bool:
    """An edit that leaves every prediction as it was, such as a comment in the model's file, is no change."""
    if same_folds and old.predictions_sha256 == new.predictions_sha256:
        return False
    return old.fingerprint != new.fingerprint or (same_folds and new.fingerprint is None)


def placed(place: str, found: Sequence[str], studies: Studies) -> Iterator[str]:
    """With the study's folder, if there are several."""
    return (f"{place}: {one}" if len(studies) > 1 else one for one in found)


def changes_between_registrations(old: Studies, new: Studies) -> list[str]:
    """To cover an experiment for the first time changes no plan."""
    found = [f"the study in {place} is no longer registered" for place in old if place not in new]
    for place, study in new.items():
        if place in old:
            found += placed(place, study_changes(old[place].meaning, study.meaning), new)
        elif old:
            found.append(f"the study in {place} was added")
        found += placed(place, study.accepted, new)
    return found
