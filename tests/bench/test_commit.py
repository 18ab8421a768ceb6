"""Running a study executes nothing that its folder names."""

import shutil
import subprocess
from pathlib import Path

import polars as pl
import pytest

from tests.bench.test_running import ONCE, write_study
from tests.helpers import posix_only
from upliftstudy.bench.commit import commit_of

pytestmark = posix_only


def git(*arguments):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.org")
    return subprocess.run(["git", *identity, *arguments], check=True, capture_output=True, text=True).stdout.strip()


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
@pytest.mark.parametrize("setting", ["core.fsmonitor", "filter.mark.clean", "diff.external"])
def test_the_commit_is_found_without_running_a_configured_command(cli, tmp_path, setting):
    assert commit_of(Path()) == {"commit": None, "uncommitted_changes": None}
    Path("study").mkdir()
    for name, text in {"study/study.yaml": "a", "study/manifest.json": "a", ".gitattributes": "* filter=mark"}.items():
        Path(name).write_text(text)
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(*arguments)
    commit = git("rev-parse", "HEAD")
    git("config", setting, f"touch '{tmp_path}/ran'; cat")
    Path("study/manifest.json").write_text("b")
    assert commit_of(Path("study")) == {"commit": commit, "uncommitted_changes": False}
    Path("study/study.yaml").write_text("b")
    assert commit_of(Path("study")) == {"commit": commit, "uncommitted_changes": True}
    assert not Path("ran").exists()
    subprocess.run(["git", "diff", "HEAD"], capture_output=True, stdin=subprocess.DEVNULL)
    assert Path("ran").exists()


@pytest.mark.slow
def test_a_worker_imports_nothing_from_the_working_folder(cli):
    for module in ("joblib", "multiprocessing", "random"):
        Path(f"{module}.py").write_text("open('ran', 'w')\n")
    assert cli("run", write_study(**ONCE, models=["s_learner"]), "--jobs", 1).status == 0
    assert set(pl.read_parquet("results.parquet")["status"]) == {"ok"}
    assert not Path("ran").exists()
