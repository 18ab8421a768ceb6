"""Standard output and standard error as shells and consoles really give them."""

import io
import json
import os
import subprocess

from rich.console import Console
from rich.text import Text

from tests.helpers import COMMAND, claim, posix_only, trial, write_spec
from upliftstudy.report.common.text import styled_text


def with_closed(descriptor, *arguments):
    return subprocess.run(
        [*COMMAND, *arguments], capture_output=True, text=True, preexec_fn=lambda: os.close(descriptor)
    )


@posix_only
def test_a_closed_standard_output_is_named_and_no_bug(cli):
    done = with_closed(1, "check", write_spec(claim(interval={"method": "normal"})))
    assert (done.returncode, done.stderr) == (2, "error: cannot write the output: standard output is closed.\n")


@posix_only
def test_with_standard_error_closed_no_message_lands_in_the_output(cli):
    name = write_spec(claim(interval={"method": "normal"}))
    done = with_closed(2, "check", name, "--format", "json", "--require-registered")
    assert (done.returncode, json.loads(done.stdout)["passed"]) == (1, True)


def test_an_old_windows_console_gets_no_escape_codes(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    new, old = (
        styled_text([Text("PASS", "bold")], Console(file=io.StringIO(), force_terminal=True, legacy_windows=legacy))
        for legacy in (False, True)
    )
    assert ("\x1b" in new, old) == (True, "PASS\n")


def test_an_ending_that_promises_another_format_is_refused(cli):
    trial(300).write_csv("trial.csv")
    cli("compare", "trial.csv", "--treatment", "t", "--outcome", "y", "--score", "good", "-o", "d.xlsx").refuses(
        "workbook"
    )
