"""Where a command's output goes."""

import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.text import Text

from upliftstudy.errors import InputError
from upliftstudy.report.common.escaping import printable
from upliftstudy.report.common.text import plain_text, styled_text
from upliftstudy.saving import Writable, write_file

Output = Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write to a file instead.")]

PIPE_CLOSED = 141
_FORMAT_OF_SUFFIX = {
    ".json": "json",
    ".md": "markdown",
    ".html": "html",
    ".tex": "latex",
    ".csv": "csv",
    ".parquet": "parquet",
    **dict.fromkeys((".xlsx", ".xls", ".ods"), "a workbook"),
    **dict.fromkeys((".pdf", ".docx"), "a document"),
    **dict.fromkeys((".png", ".svg"), "a picture"),
}


def tell(message: str) -> None:
    """Progress, warnings and errors go to standard error."""
    if sys.stderr is not None:  # It is None when closed, and print would then write to standard output.
        with suppress(OSError):
            print(printable(message), file=sys.stderr, flush=True)


def write_out(text: str) -> None:
    """Always UTF-8, so that redirected output is the same file on every system."""
    if sys.stdout is None:
        raise InputError("cannot write the output: standard output is closed.")
    try:
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode(errors="replace"))
        sys.stdout.buffer.flush()
    except OSError as error:
        # Python flushes again as it exits, which would fail again, noisily.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            raise typer.Exit(PIPE_CLOSED) from None
        raise InputError(f"cannot write the output: {error.strerror}.") from error


def format_for(given: str | None, output: Path | None, allowed: Sequence[str]) -> str:
    """The format that was asked for, else the one that the file's ending names, else text."""
    named = _FORMAT_OF_SUFFIX.get(output.suffix.lower()) if output else None
    if named and (named not in allowed or given not in (None, named)):
        raise InputError(f"the ending of {output} promises {named}, which this would not write. Use another ending.")
    return given or named or "text"


def emit(content: str | Iterable[Text], output: Writable | None = None) -> None:
    if output:
        write_file(output, content if isinstance(content, str) else plain_text(content))
    else:
        write_out(content if isinstance(content, str) else styled_text(content, Console()))
