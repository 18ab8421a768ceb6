"""The command line in a process of its own, for tests of signals, pipes and limits."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from tests.helpers import COMMAND, ROOT


def start(*arguments, **options):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), str(Path.cwd())])}
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "start_new_session": True} | options
    # A shell's background job ignores Ctrl-C, and its children would inherit that.
    options.setdefault("preexec_fn", lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    return subprocess.Popen([*COMMAND, *arguments], env=environment, **options)


def ended(process):
    _, errors = process.communicate(timeout=120)
    assert "Traceback" not in errors
    return process.returncode, errors


def on_a_full_disk(*arguments):
    import resource

    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (900, 900))

    with pytest.MonkeyPatch.context() as patch:
        # Python would store its bytecode cut short, and fail to import it ever after.
        patch.setenv("PYTHONDONTWRITEBYTECODE", "1")
        return ended(start(*arguments, preexec_fn=fill))
