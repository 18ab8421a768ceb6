"""Where cells run: on this machine's cores or on a dask cluster. Both give the same outcomes."""

import itertools
import queue
import threading
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

from upliftstudy._version import __version__
from upliftstudy.bench.cells import Cell, CellResult
from upliftstudy.bench.protocol import Fold, Split
from upliftstudy.bench.sandbox import Sandbox, allow_children
from upliftstudy.errors import InputError
from upliftstudy.extras import require_extra

Arrivals: TypeAlias = Generator[tuple[Cell, CellResult], None, None]

CONNECT_TIMEOUT = 10
_on_dask_worker = threading.local()


@dataclass(frozen=True)
class FoldTask:
    """The cells of one fold. They stay on one worker, where they share fits."""

    split: Split
    cells: list[Cell]


def run_locally(tasks: Sequence[FoldTask], budget: float | None, jobs: int) -> Arrivals:
    waiting: queue.SimpleQueue[FoldTask] = queue.SimpleQueue()
    finished: queue.SimpleQueue[tuple[Cell, CellResult] | Exception] = queue.SimpleQueue()
    for task in tasks:
        waiting.put(task)

    def serve(sandbox: Sandbox) -> None:
        try:
            with suppress(queue.Empty):
                while task := waiting.get_nowait():
                    for result in zip(
                        task.cells, sandbox.run(task.split.for_worker(), task.cells, budget), strict=True
                    ):
                        finished.put(result)
        except Exception as error:
            finished.put(error)

    sandboxes = [Sandbox() for _ in range(min(jobs, len(tasks)))]
    try:
        for sandbox in sandboxes:
            threading.Thread(target=serve, args=(sandbox,), daemon=True).start()
        for _ in range(sum(len(task.cells) for task in tasks)):
            result = finished.get()
            if isinstance(result, Exception):
                raise result
            yield result
    finally:
        for sandbox in sandboxes:
            sandbox.close()


def run_on_cluster(tasks: Sequence[FoldTask], budget: float | None, address: str) -> Arrivals:
    require_extra("cluster", "--scheduler")
    import distributed

    try:
        client = distributed.Client(address, timeout=CONNECT_TIMEOUT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f'no dask scheduler answers at {address} ({error}). Start one with "dask scheduler".'
        ) from error
    waiting, arrivals = iter(tasks), distributed.as_completed(loop=client.loop)
    running: dict[Any, FoldTask] = {}

    def top_up() -> None:
        # Only a few folds are in flight, so memory does not grow with the study.
        for task in itertools.islice(waiting, max(0, 2 * sum(client.nthreads().values()) + 2 - len(running))):
            versions = _versions(task.cells)
            future = client.submit(_run_fold, task.split.for_worker(), task.cells, budget, versions, pure=False)
            running[future] = task
            arrivals.add(future)

    with client:
        try:
            top_up()
            for future in arrivals:
                cells = running.pop(future).cells
                try:
                    outcomes = future.result()
                except distributed.KilledWorker:
                    outcomes = [CellResult("error", message="every worker that tried this fold died")] * len(cells)
                yield from zip(cells, outcomes, strict=True)
                top_up()
        except (OSError, distributed.client.FutureCancelledError, distributed.client.ClosedClientError) as error:
            raise InputError(
                f"lost the scheduler at {address}. Finished cells are kept; run again to resume."
            ) from error


def _versions(cells: Sequence[Cell]) -> dict[str, str]:
    return {"upliftstudy": __version__} | {name: found for cell in cells for name, found in cell.libraries.items()}


def _run_fold(fold: Fold, cells: list[Cell], budget: float | None, expected: dict[str, str]) -> list[CellResult]:
    for name, found in _versions(cells).items():
        if found != expected[name]:
            raise InputError(f"a worker has {name} {found}, but this machine has {expected[name]}. Install the same.")
    if not hasattr(_on_dask_worker, "sandbox"):
        allow_children()
        _on_dask_worker.sandbox = Sandbox()
    return list(_on_dask_worker.sandbox.run(fold, cells, budget))
