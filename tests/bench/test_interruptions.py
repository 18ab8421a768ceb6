"""A run that is stopped, or whose cache fails, loses nothing that was finished."""

import os
import signal
import subprocess
from pathlib import Path

import polars as pl
import pytest

from tests.bench.models import fits, install
from tests.bench.test_running import write_study
from tests.helpers import posix_only, wait_until
from tests.processes import ended, on_a_full_disk, start

pytestmark = posix_only


def is_running(process):
    return subprocess.run(["ps", "-o", "stat=", "-p", str(process)], capture_output=True).stdout.strip()[:1] not in b"Z"


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.slow
def test_a_stopped_run_resumes_and_a_second_run_waits_its_turn(cli, tmp_path, monkeypatch, stop):
    install(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("gate").touch()
    first = start("run", write_study(models=["gated"]), "--jobs", "1")
    wait_until(lambda: len(fits("fits.log")) == 4)
    cli("run", "study.yaml").refuses("another run")
    # A terminal sends Ctrl-C to every process of the job; a kill reaches only the one.
    (os.killpg if stop == signal.SIGINT else os.kill)(first.pid, stop)
    status, errors = ended(first)
    assert (status, "resume" in errors) == ((130, True) if stop == signal.SIGINT else (-stop, False))
    wait_until(lambda: not is_running(fits("fits.log")[0][0]))
    assert not Path("results.parquet").exists()
    Path("gate").unlink()
    assert ended(start("run", "study.yaml", "--jobs", "1"))[0] == 0
    assert len(fits("fits.log")) == 4 + 6
    assert pl.read_parquet("results.parquet")["status"].to_list() == ["ok"] * 9


def test_a_disk_that_fills_the_cache_is_named(cli):
    status, errors = on_a_full_disk("run", write_study(score_columns=["good"], nuisances="linear"))
    assert (status, "cells.sqlite" in errors, "Delete" in errors) == (2, True, False)


def test_a_damaged_cache_is_refused(cli):
    cli("run", write_study(score_columns=["good"]))
    Path(".cache/cells.sqlite").write_bytes(b"not a database" * 100)
    cli("run", "study.yaml").refuses("cells.sqlite is damaged", "Delete it")
