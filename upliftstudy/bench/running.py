"""A study from its declaration to its result table: fit, predict, score, store."""

import itertools
import os
from collections import Counter
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from joblib import cpu_count

from upliftstudy.bench.boosters import BASE_LEARNERS
from upliftstudy.bench.cells import CellResult
from upliftstudy.bench.datasets.loading import load
from upliftstudy.bench.exchange import imported
from upliftstudy.bench.executors import run_locally, run_on_cluster
from upliftstudy.bench.fitting import CellResults, fit_all
from upliftstudy.bench.manifest import manifest_text, model_records, refuse_other_results
from upliftstudy.bench.nuisances import MU0
from upliftstudy.bench.plugins import find_estimators
from upliftstudy.bench.protocol import Split, splits
from upliftstudy.bench.scoring import YARDSTICKS, Predicted, instance_rows
from upliftstudy.bench.store import CELLS, open_store
from upliftstudy.errors import InputError, counted, listing, suggestion
from upliftstudy.metrics.sample import Floats
from upliftstudy.progress import progress
from upliftstudy.saving import exclusively, refuse_link, writable_in, write_files
from upliftstudy.spec.manifest import Run, study_meaning
from upliftstudy.spec.source import Source, read_source
from upliftstudy.spec.study import MANIFEST, RESULTS, STUDY, Study
from upliftstudy.spec.upgrade import STUDY_VERSION, require_version
from upliftstudy.spec.validation import validated
from upliftstudy.tables.reading import TableLike, open_table
from upliftstudy.tables.writing import stamped, table_bytes

MAX_FOLDS = 200_000
MOST_MESSAGES = 5
_BESIDE_THE_STUDY = (RESULTS, MANIFEST, ".run.lock")


@dataclass(frozen=True)
class FinishedRun:
    table: pl.DataFrame
    outcomes: CellResults
    mended: list[str]
    """What was damaged in the cache."""

    @property
    def failures(self) -> list[str]:
        failed = self.table.filter(pl.col("status").is_in(["error", "timeout"]))
        counts = failed.group_by("model", "message", maintain_order=True).len().head(MOST_MESSAGES)
        found = [f"{model} failed in {counted(count, 'row')}: {message}" for model, message, count in counts.rows()]
        if not (self.table.filter(~pl.col("yardstick"))["status"] == "ok").any():
            skipped = self.table.filter(status="skipped").select("model", "message").unique(maintain_order=True)
            found += [f"{model} was skipped: {message}" for model, message in skipped.head(MOST_MESSAGES).rows()]
            found.append("no model was fitted. For any outcome there are s_learner, t_learner and x_learner.")
        if unfitted := [cells[MU0] for cells in self.outcomes.values() if MU0 in cells and cells[MU0].scores is None]:
            found.append(f"no doubly robust metrics in {counted(len(unfitted), 'fold')}: {unfitted[0].message}")
        return [*self.mended, *found]


class Runner:
    """A study that has been read and checked, with its data loaded."""

    def __init__(
        self,
        study: str | os.PathLike[str] | Mapping[str, Any],
        data: TableLike | None = None,
        models: Mapping[str, Any] | None = None,
    ) -> None:
        self.path: Path | None = None
        if isinstance(study, Mapping):
            source = Source("study", {"version": STUDY_VERSION, **study})
        else:
            self.path = Path(study, STUDY) if Path(study).is_dir() else Path(study)
            source = read_source(self.path)
        require_version(source, "study", STUDY_VERSION)
        self.study = validated(Study, source)
        self.folder = self.path.parent if self.path else Path()
        if (base := self.study.base_learner) not in BASE_LEARNERS:
            source.add_fault(("base_learner",), f'no base learner "{base}". {suggestion(base, BASE_LEARNERS)}')
        with source.blaming("models"):
            self.estimators = find_estimators(self.study.models, models or {})
        source.refuse_faults()
        # Named instances are counted before they are loaded, which can take long.
        _refuse_many_folds(self.study, len(range(self.study.data.chosen.stop or 0)[self.study.data.chosen]))
        with source.blaming("data"):
            self.data = load(self.study.data, self.study.seed, self.folder, data)
        source.refuse_faults()
        self._data_replaced = data is not None and self.study.data.path is not None
        named = [self.folder / name for name in (self.study.data.path, self.study.predictions) if name]
        passed = [Path(data)] if isinstance(data, str | os.PathLike) else []
        self.inputs = [self.path, *named, *passed, *self.data.paths]

    @property
    def outputs(self) -> list[Path]:
        return [self.folder / RESULTS, self.folder / MANIFEST, self.folder / self.study.cache / CELLS]

    @property
    def disjoint(self) -> bool:
        return self.study.protocol.kind == "disjoint"

    @cached_property
    def splits(self) -> list[Split]:
        study, instances = self.study, self.data.instances
        _refuse_many_folds(study, len(instances))
        return [
            split
            for instance in instances
            for split in splits(instance, study.protocol, study.seed, study.tells_propensity)
        ]

    def run(self, jobs: int | None = None, scheduler: str | None = None) -> FinishedRun:
        """Fit what is not yet stored and score everything. A study from a file also gets its table and manifest."""
        if jobs is not None and jobs < 1:
            raise InputError(f"--jobs must be at least 1; got {jobs}.")
        study, path = self.study, self.path
        given, hashes = self._given()
        models = [*self.estimators, *given[self.splits[0]]]
        local = partial(run_locally, jobs=jobs or cpu_count())
        execute = partial(run_on_cluster, address=scheduler) if scheduler else local
        with ExitStack() as held:
            if path:
                results, manifest, lock = (writable_in(self.folder, name, self.inputs) for name in _BESIDE_THE_STUDY)
                held.enter_context(exclusively(lock, f"another run of {path} is under way. Wait for it, or stop it."))
                refuse_other_results(path)
            with open_store(self._cache(), self.inputs) as store:
                fitted = fit_all(study, self.splits, self.estimators, store, execute)
            outcomes = {split: fitted[split] | given[split] for split in self.splits}
            table = self._table(outcomes, models)
            if path:
                content, run = table_bytes(table, Path(RESULTS)), self._record(outcomes, models)
                text = manifest_text(study, path, self.data.hashes | hashes, run, table, content)
                write_files({results: content, manifest: text})
        return FinishedRun(table, outcomes, store.warnings)

    def _cache(self) -> Path | None:
        folder = self.folder / self.study.cache
        if "cache" in self.study.model_fields_set:
            return folder
        if self.path:
            refuse_link(folder)
        return folder if self.path else None

    def _record(self, outcomes: CellResults, models: list[str]) -> Run:
        meaning = study_meaning(self.study)
        if self._data_replaced:
            meaning["data"]["path"] = "passed in from Python"
        records = model_records(models, self.estimators, outcomes)
        return Run(number=1, study=meaning, data_sha256=sorted(self.data.hashes.values()), models=records)

    def _given(self) -> tuple[CellResults, dict[str, str]]:
        """The scores that need no fit, and the hash of the file that holds some of them."""
        study, hashes = self.study, {}
        given: CellResults = {split: {} for split in self.splits}
        if study.predictions:
            table = open_table(self.folder / study.predictions)
            given, hashes = imported(table, self.splits, self.disjoint), {Path(study.predictions).name: table.digest()}
        fixed = YARDSTICKS if study.yardsticks else {}
        names = [*self.estimators, *given[self.splits[0]], *study.score_columns, *fixed]
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise InputError(f"more than one of the study's models is named {listing(repeated)}.")
        if not names:
            raise InputError('the study has nothing to score. Give it "models", "score_columns" or "predictions".')
        for split, cells in given.items():
            cells |= {name: CellResult("ok", _score_column(split, name)) for name in study.score_columns}
            cells |= {name: CellResult("ok", np.full(len(split.predicted), score)) for name, score in fixed.items()}
        return given, hashes

    def _table(self, outcomes: CellResults, models: list[str]) -> pl.DataFrame:
        study, frames = self.study, []
        with progress("Scoring", len(self.data.instances)) as advance:
            for _, group in itertools.groupby(self.splits, lambda split: split.instance.name):
                rows = instance_rows(study, [Predicted(split, outcomes[split]) for split in group], models)
                frames.append(pl.DataFrame(list(rows), infer_schema_length=None))
                advance(1)
        about = {
            "study": study.name or (self.folder.resolve().name if self.path else self.data.family),
            "family": self.data.family,
            "base_learner": study.base_learner,
            "tuning": study.tuning.objective if study.tuning else "off",
            "dependent": self.data.dependent,
        }
        table = pl.concat(frames, how="diagonal_relaxed").fill_nan(None).cast({"message": pl.String})
        return stamped(table.select(*(pl.lit(value).alias(name) for name, value in about.items()), pl.all()))


def _refuse_many_folds(study: Study, instances: int) -> None:
    if (count := instances * study.protocol.folds * study.protocol.repeats) > MAX_FOLDS:
        raise InputError(f"the study has {count:,} folds in all; the limit is {MAX_FOLDS:,}. Divide it.")


def _score_column(split: Split, name: str) -> Floats:
    features = split.instance.features
    if name not in features.columns:
        raise InputError(f'score_columns: no feature "{name}". {suggestion(name, features.columns)}')
    if not features[name].dtype.is_numeric() or features[name].has_nulls():
        raise InputError(f'score_columns: "{name}" must be numbers, with none missing.')
    return features[name].cast(pl.Float64).gather(split.predicted).to_numpy()
