"""Progress of long work, on standard error."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console

SECONDS_BEFORE_SHOWN = 1
SECONDS_BETWEEN_LOG_LINES = 10


@contextmanager
def progress(label: str, total: int, done: int = 0) -> Iterator[Callable[[int], None]]:
    """Yield a function that counts finished steps: a bar on a terminal, occasional lines in a log, nothing if quick."""
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    bar = Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=console, transient=True)
    task = bar.add_task(label, total=total, completed=done)
    shown = time.monotonic()

    def advance(steps: int) -> None:
        nonlocal shown
        bar.advance(task, steps)
        waited = time.monotonic() - shown
        if console.is_terminal and waited > SECONDS_BEFORE_SHOWN:
            bar.start()
        elif not console.is_terminal and waited > SECONDS_BETWEEN_LOG_LINES:
            console.print(f"{label}: {bar.tasks[0].completed:,.0f} of {total:,}", highlight=False)
            shown = time.monotonic()

    try:
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()
