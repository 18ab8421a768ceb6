"""A process that fits cells, so that one can be stopped at its time budget or crash without ending the study."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import cloudpickle

# Unlike the standard library's, loky's processes do not run the user's script again. Its pools are not used: they
# replace a worker whose memory grows, and ours must keep a fold's fits.
from joblib.externals.loky.backend.context import get_context

from upliftstudy.bench.cells import Cell, CellResult, Workbench
from upliftstudy.bench.protocol import Fold
from upliftstudy.bench.store import timed_out

_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")} | {
    "POLARS_MAX_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
}
_SAFE_PATH = "PYTHONSAFEPATH"
_STARTING = threading.Lock()


class Sandbox:
    def __init__(self) -> None:
        self._process: Any = None
        self._pipe: Any = None
        self._lifeline: Any = None
        self._closed = False

    def run(self, fold: Fold, cells: Sequence[Cell], budget: float | None) -> Iterator[CellResult]:
        holds_fold = False
        for cell in cells:
            if self._process is None:
                holds_fold = False
                self._start()
            try:
                self._pipe.send_bytes(cloudpickle.dumps(None if holds_fold else fold))
                self._pipe.send_bytes(cloudpickle.dumps(cell))
                holds_fold = True
                # The clock starts once the worker has its data and its imports.
                outcome: CellResult | None = self._pipe.recv()
                if outcome is None and self._pipe.poll(budget):
                    outcome = self._pipe.recv()
            except (EOFError, OSError):
                outcome = CellResult("error", message="the worker died, perhaps for lack of memory")
                self._stop()
            if outcome is None:
                self._stop()
            yield outcome or timed_out(budget or 0)

    def close(self) -> None:
        """May be called from another thread while `run` waits."""
        with _STARTING:
            self._closed = True
            if process := self._process:
                _kill(process)

    def _start(self) -> None:
        with _STARTING:
            if self._closed:
                raise RuntimeError("the sandbox is closed")
            context = get_context("loky")
            self._pipe, theirs = context.Pipe()
            watched, self._lifeline = context.Pipe(duplex=False)
            process = context.Process(target=_serve, args=(theirs, watched), env=_ONE_THREAD, daemon=True)
            with _without_the_working_folder():
                process.start()
            theirs.close()
            watched.close()
            self._process = process

    def _stop(self) -> None:
        with _STARTING:
            _kill(self._process)
            self._pipe.close()
            self._lifeline.close()
            self._process = None


@contextmanager
def _without_the_working_folder() -> Iterator[None]:
    """Python would start a worker, and its helpers, by importing from the working folder, which may be a stranger's.

    Once started, the worker takes over this process's import path.
    """
    before, os.environ[_SAFE_PATH] = os.environ.get(_SAFE_PATH, ""), "1"
    try:
        yield
    finally:
        os.environ[_SAFE_PATH] = before
        if not before:
            del os.environ[_SAFE_PATH]


def _kill(process: Any) -> None:
    if process.is_alive():
        os.kill(process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
    process.join()


def allow_children() -> None:
    """A daemon may start no process. But dask's workers must start ours, and a user's model may start its own."""
    multiprocessing.current_process().daemon = False


def _serve(pipe: Any, lifeline: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C.
    quiet = os.open(os.devnull, os.O_WRONLY)  # Libraries print banners, which would break the progress bar.
    for stream in (1, 2):
        os.dup2(quiet, stream)
    allow_children()
    threading.Thread(target=_die_with_parent, args=(lifeline,), daemon=True).start()
    while True:
        if (fold := cloudpickle.loads(pipe.recv_bytes())) is not None:
            workbench = Workbench(fold)
        message = pipe.recv_bytes()
        try:
            cell = cloudpickle.loads(message)
            cell.import_libraries()
        except Exception as error:
            pipe.send(CellResult("error", message=_load_failure(error)))
        else:
            pipe.send(None)
            pipe.send(workbench.run(cell))


def _load_failure(error: Exception) -> str:
    if "libomp" in str(error) or "libgomp" in str(error):
        return 'LightGBM and XGBoost need OpenMP. On macOS run "brew install libomp"; on Debian, install libgomp1'
    return f"the worker cannot load the model: {error!r}"[:500]


def _die_with_parent(lifeline: Any) -> None:
    """Nothing is ever sent: the read ends when the system closes the parent's end, however the parent died."""
    with suppress(EOFError, OSError):
        lifeline.recv_bytes()
    os._exit(1)
