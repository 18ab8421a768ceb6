"""Every cell of a study: found in the store, or fitted and put there."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import TypeAlias

from upliftstudy.bench.cells import Cell, CellResult
from upliftstudy.bench.estimators import Estimator
from upliftstudy.bench.executors import Arrivals, FoldTask
from upliftstudy.bench.nuisances import nuisance_estimators
from upliftstudy.bench.protocol import Split
from upliftstudy.bench.store import Store
from upliftstudy.progress import progress
from upliftstudy.spec.study import Study

CellResults: TypeAlias = dict[Split, dict[str, CellResult]]
Executor: TypeAlias = Callable[[Sequence[FoldTask], float | None], Arrivals]


def fit_all(
    study: Study, splits: Sequence[Split], estimators: Mapping[str, Estimator], store: Store, execute: Executor
) -> CellResults:
    outcomes: CellResults = {split: {} for split in splits}
    owners: dict[str, list[Split]] = {}
    tasks = []
    for split in splits:
        pending = []
        for cell in _cells(study, split, estimators):
            if cell.estimator.binary_only and not split.instance.sample.binary:
                outcomes[split][cell.model] = CellResult("skipped", message="needs a binary outcome")
            elif found := store.find(cell, study.time_budget):
                outcomes[split][cell.model] = found
            else:
                if cell.key not in owners:
                    pending.append(replace(cell, known_search=store.find_search(cell)))
                owners.setdefault(cell.key, []).append(split)
        if pending:
            tasks.append(FoldTask(split, pending))
    done = sum(map(len, outcomes.values()))
    if tasks:
        arrivals = execute(tasks, study.time_budget)
        with progress("Fitting", done + len(owners), done) as advance, closing(arrivals):
            for cell, outcome in arrivals:
                store.keep(cell, outcome)
                for split in owners[cell.key]:
                    outcomes[split][cell.model] = outcome
                advance(1)
    return outcomes


def _cells(study: Study, split: Split, estimators: Mapping[str, Estimator]) -> list[Cell]:
    estimators = nuisance_estimators(study.nuisances, split.instance.sample.propensity is not None) | dict(estimators)
    digest = split.for_worker().digest
    return [Cell(name, estimator, study.base_learner, study.tuning, digest) for name, estimator in estimators.items()]
