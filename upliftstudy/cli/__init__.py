"""The command line: argument parsing, and the exit status."""

import logging
import os
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from upliftstudy._version import __version__
from upliftstudy.cli.flags import OnceOnly
from upliftstudy.cli.output import tell, write_out
from upliftstudy.errors import InputError

BAD_INPUT, BUG, INTERRUPTED = 2, 3, 130

COMMANDS = {
    "check": "claims", "report": "claims", "score": "scoring", "compare": "decisions", "allocate": "decisions",
    "run": "studies", "init": "starting", "register": "claims", "power": "claims", "leaderboard": "leaderboard",
    "pack": "packs", "verify": "packs", "diff": "packs", "datasets": "studies", "schema": "starting",
}  # fmt: skip
"""Each command, and the module of this folder that defines it."""


def _show_version(wanted: bool) -> None:
    if wanted:
        write_out(f"upliftstudy {__version__}\n")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Checkable claims about uplift (CATE) models.

    Exit status: 0 every claim passes, 1 a claim fails, 2 bad input, 3 a bug of ours.
    """


def app_for(arguments: Sequence[str] = ()) -> typer.Typer:
    """With only the command that the arguments name, since the others take long to import. Without one, with all."""
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(context_settings={"help_option_names": ["-h", "--help"]})(_options)
    for name in COMMANDS.keys() & arguments[:1] or COMMANDS:
        app.command(cls=OnceOnly)(getattr(import_module(f"{__name__}.{COMMANDS[name]}"), name))
    return app


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    # Matplotlib's warnings quote any matplotlibrc in the working folder. Our figures ignore that file.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    try:
        app_for(sys.argv[1:] if arguments is None else arguments)(arguments, prog_name="upliftstudy")
    except (InputError, OSError) as error:
        _leave(BAD_INPUT, str(error))
    except MemoryError:
        _leave(BAD_INPUT, "out of memory. Use fewer rows, models or replicates, or a larger machine.")
    except KeyboardInterrupt:
        _leave(INTERRUPTED, "interrupted.")
    except SystemExit:
        raise
    except BaseException as error:  # A panic inside Polars is not an Exception.
        if os.environ.get("UPLIFTSTUDY_DEBUG"):
            traceback.print_exc()
        _leave(BUG, f"a bug in upliftstudy {__version__}: {error!r}. Please report it, with UPLIFTSTUDY_DEBUG=1 set.")
    sys.exit(0)


def _leave(status: int, message: str) -> NoReturn:
    tell(f"error: {message}" if "\n" not in message else message)
    sys.exit(status)
