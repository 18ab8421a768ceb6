"""Writing: nothing half-written is read as whole, and nothing of the user's is replaced."""

import errno
import subprocess
import sys
from pathlib import Path

import pytest

from tests.bench.test_running import write_study
from tests.helpers import posix_only, write_spec
from tests.processes import on_a_full_disk

pytestmark = posix_only


def visible_files():
    return {path: path.read_bytes() for path in Path().rglob("[!.]*") if path.is_file()}


WRITERS = {
    "register": ("register", "spec.yaml", "--reason", "again"),
    "report": ("report", "spec.yaml", "--output", "out"),
    "run": ("run", "study.yaml"),
}


@pytest.fixture(params=WRITERS)
def writer(request, cli):
    """A command that has written its files once, and now has other content for them."""
    arguments = WRITERS[request.param]
    for seed in (0, 1):
        write_spec(seed=seed)
        write_study(score_columns=["good"], seed=seed)
        if not seed:
            assert cli(*arguments).status == 0
    return arguments


def test_a_kill_while_writing_leaves_the_old_files_whole(writer, cli):
    before = visible_files()
    code = "import os, upliftstudy.cli as cli; os.fsync = lambda _: os.kill(os.getpid(), 9); cli.main()"
    assert subprocess.run([sys.executable, "-c", code, *writer]).returncode == -9
    assert {path: content for path, content in visible_files().items() if path in before} == before
    assert cli(*writer).status == 0
    assert visible_files() != before


def test_a_disk_that_fills_loses_nothing(writer):
    before = visible_files()
    status, errors = on_a_full_disk(*writer)
    assert (status, "cannot write" in errors) == (2, True)
    assert visible_files() == before
    assert not list(Path().rglob("*.tmp"))


def test_a_read_only_folder_is_named(writer, cli, monkeypatch):
    # Permissions do not bind root, so the refusal comes from where the system would give it.
    def refuse(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    before, usual = visible_files(), Path.open
    monkeypatch.setattr(
        Path,
        "open",
        lambda path, mode="r", *more, **named: (usual if "r" in mode else refuse)(path, mode, *more, **named),
    )
    cli(*writer).refuses("cannot write", "Read-only")
    assert visible_files() == before


def test_an_output_never_replaces_an_input(cli):
    for name in (write_spec(), "results.csv"):
        cli("check", "spec.yaml", "--output", name).refuses("is an input")
