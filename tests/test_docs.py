"""Each page's commands, run in order from an empty folder.

`<!-- file: NAME -->` before a block saves it. `sh` and `python` blocks run, unless `<!-- not run -->` precedes them.
A `text` block must be part of what the block before it printed, figures and all. Only
hashes and dates may differ.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import ROOT, needs_data, posix_only

BLOCK = re.compile(r"(?:<!-- (file: \S+|not run) -->\s*)?```(\w+)\n(.*?)```", re.DOTALL)
PAGES = [
    pytest.param(path, id=path.stem, marks=[needs_data("hillstrom")] if path.stem == "hillstrom" else [])
    for path in sorted((ROOT / "docs").rglob("*.md"))
    if re.search("```(sh|python)", path.read_text("utf-8"))
]


def shape(text):
    return " ".join(re.sub(r"\b[0-9a-f]{64}\b|\b\d{4}-\d\d-\d\d(T[\d:.]+(Z|\+00:00)?)?", "#", text).split())


def lacking(shown, printed):
    """The lines that were not printed. A figure must match whole: 0.29 is not 0.295."""
    lines, whole = (line.strip().removeprefix("...").removesuffix("...") for line in shown.splitlines()), shape(printed)
    return [line for line in lines if not re.search(rf"(?<![\d.-]){re.escape(shape(line))}(?!\.?\d)", whole)]


def test_a_wrong_figure_is_noticed():
    printed = "gap  0.295 [-0.190, 0.397]\nregistered 2026-01-02"
    assert not lacking("gap 0.295 [-0.190, 0.397]\n...\nregistered 2030-05-06", printed)
    assert all(lacking(line, printed) for line in ("gap 0.294", "gap 0.29", "0.190, 0.397]"))


@posix_only
@pytest.mark.parametrize("page", PAGES)
@pytest.mark.slow
def test_the_commands_of_a_page_work(page, tmp_path):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    printed = ""
    for mark, language, body in BLOCK.findall(page.read_text("utf-8")):
        if mark.startswith("file: "):
            (path := tmp_path / mark.removeprefix("file: ")).parent.mkdir(exist_ok=True)
            path.write_text(body, "utf-8")
        elif not mark and language == "text":
            assert not lacking(body, printed), printed
        elif not mark and language in ("sh", "python"):
            script = re.sub(r"(?m)^(.*?) +# exits (\d)$", r"if \1; then exit 9; else test $? = \2; fi", body)
            command = ["bash", "-ec", script] if language == "sh" else [sys.executable, "-c", body]
            done = subprocess.run(
                command, cwd=tmp_path, env=environment, capture_output=True, text=True, stdin=subprocess.DEVNULL
            )
            assert done.returncode == 0, body + done.stderr
            printed = done.stdout + done.stderr


def test_the_manual_names_every_flag():
    import typer

    from upliftstudy.cli import app_for

    manual = "".join(path.read_text("utf-8") for path in (ROOT / "docs").rglob("*.md"))
    flags = {
        flag
        for command in typer.main.get_command(app_for()).commands.values()
        for one in command.params
        for flag in one.opts
    }
    assert not [flag for flag in flags if flag.startswith("--") and flag not in manual]


def test_every_flag_that_a_message_suggests_exists():
    from tests.test_compatibility import command_line

    known = set(re.findall(r"--[a-z-]+", " ".join(command_line()))) | {"--help", "--version"}
    source = "".join(
        path.read_text("utf-8") for path in (ROOT / "upliftstudy").rglob("*.py") if path.name != "commit.py"
    )
    assert set(re.findall(r"(?<![\w-])--[a-z][a-z-]+", source)) <= known
