"""Writing: nothing half-written is read as whole, and nothing of the user's is replaced."""

import errno
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest

import upliftstudy
from tests.bench.test_running import write_study
from tests.helpers import posix_only, results, spec, trial, write_spec
from tests.processes import on_a_full_disk
from upliftstudy import InputError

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
            assert cli(*arguments).status < 2
    return arguments


def test_a_kill_while_writing_leaves_the_old_files_whole(writer, cli):
    before = visible_files()
    code = "import os, upliftstudy.cli as cli; os.fsync = lambda _: os.kill(os.getpid(), 9); cli.main()"
    assert subprocess.run([sys.executable, "-c", code, *writer]).returncode == -9
    assert {path: content for path, content in visible_files().items() if path in before} == before
    assert cli(*writer).status < 2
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


@pytest.mark.parametrize(
    ("pattern", "output"),
    [
        ("runs", "runs/a.csv"),
        ("runs", "runs/new.csv"),
        ("runs", "alias/deep/report.md"),
        ("runs/*.csv", "runs/new.csv"),
        ("runs/**/*.csv", "runs/deep/new.csv"),
        ("runs/a.csv", "hard.csv"),
        ("runs/a.csv", "spec.lock.json"),
        (".", "new.csv"),
    ],
)
def test_an_output_neither_replaces_nor_joins_an_input(cli, pattern, output):
    Path("runs").mkdir()
    results().write_csv("runs/a.csv")
    Path("alias").symlink_to("runs")
    Path("hard.csv").hardlink_to("runs/a.csv")
    write_spec(data={"path": pattern})
    before = visible_files()
    cli("check", "spec.yaml", "--output", output).refuses("an input of this command")
    assert visible_files() == before
    assert cli("check", "spec.yaml", "--output", "report.md").status < 2


def test_python_does_not_write_over_its_inputs_either(cli):
    results().write_csv("report.csv")
    with pytest.raises(InputError, match="is an input"):
        upliftstudy.check(spec(), "report.csv").report(".")
    with pytest.raises(InputError, match="is an input"):
        upliftstudy.mean("report.csv", metric="qini", model="a", unit="instance").to_spec(
            "report.csv", expect={"above": 0}
        )
    assert [path.name for path in Path().iterdir()] == ["report.csv"]


@pytest.mark.parametrize(
    ("link", "arguments"),
    [
        ("out/report.md", WRITERS["report"]),
        ("out/forest.svg", WRITERS["report"]),
        (".spec.lock.json.busy", WRITERS["register"]),
        ("spec.schema.json", ("init", "results.csv", "--output", "new.yaml")),
        *(
            (name, WRITERS["run"])
            for name in ("results.parquet", "manifest.json", ".run.lock", ".cache", ".cache/cells.sqlite")
        ),
    ],
)
def test_a_link_that_the_user_did_not_name_is_not_followed(cli, link, arguments):
    write_spec()
    write_study(score_columns=["good"])
    (precious := Path("precious").absolute()).write_text("mine")
    Path(link).parent.mkdir(exist_ok=True)
    Path(link).symlink_to(precious)
    cli(*arguments).refuses("is a link")
    assert precious.read_text() == "mine"


def test_a_link_that_the_user_named_is_followed(cli):
    Path("latest.md").symlink_to("monday.md")
    cli("check", write_spec(), "--output", "latest.md")
    assert Path("latest.md").is_symlink() and "claim" in Path("monday.md").read_text()


def test_a_database_is_never_replaced(cli):
    with closing(sqlite3.connect("shop.db")) as connection:
        connection.execute("CREATE TABLE orders (id)")
    cli("check", write_spec(), "--output", "shop.db").refuses("is a database")


def test_a_study_replaces_only_what_a_study_wrote(cli):
    write_study(score_columns=["good"])
    text = Path("study.yaml").read_text()
    (data,) = Path().glob("*.csv")
    pl.read_csv(data).write_parquet("results.parquet")
    Path("study.yaml").write_text(text.replace(data.name, "results.parquet"))
    cli("run", ".").refuses("results.parquet is an input")
    Path("study.yaml").write_text(text)
    cli("run", ".").refuses("results.parquet was not written by a study")
    Path("results.parquet").unlink()
    Path("manifest.json").write_text('{"name": "An app"}')
    cli("run", ".").refuses("manifest.json was not written by a study")
    for export in ("study.yaml", "manifest.json", data):
        cli("run", ".", "--export-folds", export).refuses(str(export))


@pytest.mark.parametrize("target", ["people/part-0.parquet", "people/more.parquet"])
def test_assignments_are_never_written_into_the_folder_of_people(cli, target):
    trial(200).write_csv("trial.csv")
    Path("people").mkdir()
    trial(20).with_row_index("id").write_parquet("people/part-0.parquet")
    before = Path("people/part-0.parquet").read_bytes()
    holdout = ["trial.csv", "--treatment", "t", "--outcome", "y", "--score", "good", "--cost", 1, "--budget", 0.3]
    cli("allocate", *holdout, "--apply", "people", "--id", "id", "--assignments", target).refuses("lies inside")
    assert [path.read_bytes() for path in Path("people").iterdir()] == [before]
