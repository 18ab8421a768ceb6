"""A process that fits cells, so that one can be stopped at its time budget or crash without ending the study."""

import os
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from typing import Any

from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from upliftstudy.bench.cells import Cell, Outcome, Workbench
from upliftstudy.bench.protocol import Fold
from upliftstudy.bench.store import timed_out

_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")} | {
    "POLARS_MAX_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
}

_workbench: list[Workbench] = []
"""In a worker: the fold that it is on."""


class Sandbox:
    def __init__(self) -> None:
        self._pool: Any = None
        self._closed = False
        self._lock = threading.Lock()

    def run(self, fold: Fold, cells: Sequence[Cell], budget: float | None) -> Iterator[Outcome]:
        holds_fold = False
        for cell in cells:
            try:
                # Imports and the copy of the data come before the clock starts.
                self._submit(_prepare, cell, None if holds_fold else fold).result()
                outcome = self._submit(_run, cell).result(timeout=budget)
                holds_fold = True
            except TimeoutError:
                outcome, holds_fold = timed_out(budget or 0), False
            except BrokenProcessPool:
                outcome, holds_fold = Outcome("error", message="the worker died, perhaps for lack of memory"), False
            if not holds_fold:
                self._stop()
            yield outcome

    def close(self) -> None:
        self._closed = True
        self._stop()

    def _submit(self, function: Any, *arguments: Any) -> Any:
        with self._lock:
            if self._closed:
                raise RuntimeError("the sandbox is closed")
            if self._pool is None:
                self._pool = ProcessPoolExecutor(1, initializer=_start, initargs=(os.getpid(),), env=_ONE_THREAD)
            return self._pool.submit(function, *arguments)

    def _stop(self) -> None:
        with self._lock:
            pool, self._pool = self._pool, None
        if pool is not None:
            pool.shutdown(kill_workers=True)


def _start(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C.
    quiet = os.open(os.devnull, os.O_WRONLY)  # Libraries print banners, which would break the progress bar.
    for stream in (1, 2):
        os.dup2(quiet, stream)
    threading.Thread(target=_die_with, args=(parent,), daemon=True).start()


def _die_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _prepare(cell: Cell, fold: Fold | None) -> None:
    cell.import_libraries()
    if fold is not None:
        _workbench[:] = [Workbench(fold)]


def _run(cell: Cell) -> Outcome:
    return _workbench[0].run(cell)
