"""A registration covers the study beside its table."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest

import upliftstudy
from tests.helpers import A_OVER_B, ROOT, claim, trial, write_spec
from upliftstudy.bench.cells import Workbench
from upliftstudy.spec.model import yaml_text

DATA = {"path": "trial.csv", "treatment": "t", "outcome": "y", "features": ["good", "noise"], "design": "randomized"}
DATA |= {"instance": "site"}
STUDY = {
    "version": 2,
    "data": DATA,
    "score_columns": ["good", "noise"],
    "nuisances": "off",
    "protocol": {"repeats": 1, "folds": 2},
}
CLAIM = claim(A_OVER_B | {"model": "good", "baseline": "noise"}, interval={"method": "t"}, expect={"above": -9999})


class Scaled:
    def __init__(self, factor, label=""):
        self.factor, self.label = factor, label

    def fit(self, X, treatment, y):
        assert self.factor

    def predict(self, X):
        return self.factor * X[:, 0]


@pytest.fixture(autouse=True)
def fit_in_this_process(monkeypatch):
    def run(tasks, budget, jobs):
        return ((cell, Workbench(task.split.for_worker()).run(cell)) for task in tasks for cell in task.cells)

    monkeypatch.setattr("upliftstudy.bench.running.run_locally", run)


def sites(seed=0):
    return trial(150, seed).with_columns(site=pl.int_range(150) % 3)


def study(folder=".", **fields):
    Path(folder).mkdir(parents=True, exist_ok=True)
    sites().write_csv(Path(folder, "trial.csv"))
    Path(folder, "study.yaml").write_text(yaml_text(STUDY | fields))
    return folder


@pytest.fixture
def registered(cli):
    study()
    assert "1 study" in cli("register", write_spec(CLAIM, data={"path": "results.parquet"})).out


def deviations(cli):
    done = cli("check", "spec.yaml", "--format", "json", "--require-preregistered")
    found = done.json["claims"][0]["details"].get("deviations", [])
    assert done.status == bool(found) == cli("check", "spec.yaml", "--require-registered").status
    return found


def said(cli):
    return " ".join(cli("check", "spec.yaml").out.split())


def test_layout_the_cache_more_metrics_and_resuming_are_no_deviation(cli, registered):
    upliftstudy.run(".", models={"mine": Scaled(1)})
    before = Path("manifest.json").read_bytes()
    upliftstudy.run(".", models={"mine": Scaled(1)})
    assert Path("manifest.json").read_bytes() == before
    study(cache="elsewhere", description="Words.", at=[5], seed=0, score_columns=["noise", "good"], nuisances="auto")
    upliftstudy.run(".", models={"mine": Scaled(1, "the same predictions")})
    assert deviations(cli) == []
    assert "Experiment: covered: study.yaml was run as registered" in said(cli)


def test_another_study_is_off_plan_in_every_format(cli, registered):
    cli("run", study(seed=1, base_learner="xgboost"))
    study()  # Putting the file back does not put the table back.
    assert deviations(cli) == ['base_learner was "lightgbm", is "xgboost"', "seed was 0, is 1"]
    for kind in ("text", "markdown", "html", "latex", "csv"):
        assert cli("check", "spec.yaml", "--format", kind).out.count("seed was 0, is 1") == 1
    assert "pre-registered but off plan" in said(cli)
    cli("run", ".")
    assert deviations(cli) == [] and "1 earlier run had other settings" in said(cli)


def test_a_model_that_was_retuned_stays_changed_until_that_is_registered(cli, registered):
    for factor in (1, -1, 1):
        upliftstudy.run(".", models={"my_model": Scaled(factor)})
    assert deviations(cli) == ["my_model changed after its first results"]
    cli("register", "spec.yaml", "--reason", "A wrong sign.")
    assert [cli("check", "spec.yaml", f"--require-{gate}").status for gate in ("registered", "preregistered")] == [0, 1]
    assert "(my_model changed after its first results). Reason: A wrong sign." in said(cli)
    Path("manifest.json").unlink()
    upliftstudy.run(".", models={"my_model": Scaled(-1)})
    assert cli("check", "spec.yaml", "--require-registered").status == 1


def test_mending_a_model_that_never_had_results_is_no_deviation(cli, registered):
    with pytest.warns(UserWarning, match="failed"):
        upliftstudy.run(".", models={"mine": Scaled(0)})
    upliftstudy.run(".", models={"mine": Scaled(1)})
    assert deviations(cli) == []


@pytest.mark.parametrize(
    ("act", "words"),
    [
        (lambda: upliftstudy.run("."), "rival had results, and was left out"),
        (lambda: upliftstudy.run(".", models={"t_learner": Scaled(1)}), "t_learner is a model passed from Python"),
        (lambda: upliftstudy.run(".", sites(1)), "passed in from Python"),
        (lambda: (sites(1).write_csv("trial.csv"), upliftstudy.run(".")), "data changed after"),
        (lambda: Path("manifest.json").unlink(), "has no manifest.json"),
        (lambda: upliftstudy.run(STUDY | {"seed": 1}).write_parquet("results.parquet"), "not the table that its study"),
    ],
)
def test_other_ways_to_another_table(cli, registered, act, words):
    upliftstudy.run(".", models={"rival": Scaled(1)})
    act()
    assert words in " ".join(deviations(cli))


def test_registering_another_study_or_none_is_a_change(cli, registered):
    cli("run", study(seed=1))
    cli("register", "spec.yaml", "--reason", "Another seed.")
    assert cli("check", "spec.yaml", "--require-registered").status == 0
    assert "(seed was 0, is 1). Reason: Another seed." in said(cli) and "its study has changed since" in said(cli)
    Path("study.yaml").unlink()
    cli("register", "spec.yaml", "--reason", "Tidied.")
    assert "no longer registered" in said(cli) and "Experiment: not covered" in said(cli)


def test_a_study_in_parts(cli):
    for name in "abc":
        study(f"parts/{name}", name=name)
    data = {"path": "parts/*/results.parquet", "columns": {"instance": ["study", "instance"]}}
    assert "3 studies" in cli("register", write_spec(CLAIM, data=data)).out
    for name in "abc":
        cli("run", f"parts/{name}")
    assert deviations(cli) == [] and "covered: parts/{a, b, c}/study.yaml was run" in said(cli)
    cli("run", study("parts/b", name="b", seed=1))
    shutil.move("parts/c", "parts/d")
    assert deviations(cli) == [
        "parts/b: seed was 0, is 1",
        "parts/d/results.parquet is of no registered study",
        "the registered study in parts/c has no results among the tables",
    ]


def test_a_manifest_of_an_earlier_release_covers_nothing_and_is_not_off_plan(cli, registered):
    cli("run", ".")
    shutil.copy(ROOT / "tests/fixtures/version_1/manifest.json", "manifest.json")
    assert deviations(cli) == [] and "not covered: the manifest is of an earlier release" in said(cli)
    assert cli("run", ".").status == 0
    assert len(json.loads(Path("manifest.json").read_text())["runs"]) == 1


def test_a_faulty_study_is_not_registered_and_not_quoted(cli):
    Path("study.yaml").write_text("password: SECRET\nSECRET: 1\n")
    done = cli("register", write_spec(CLAIM, data={"path": "results.parquet"}))
    done.refuses("not a valid study")
    assert "SECRET" not in done.err


def test_packs_show_what_became_of_the_experiment(cli, registered):
    upliftstudy.run(".", models={"mine": Scaled(1)})
    upliftstudy.pack("spec.yaml", "first.zip")
    assert cli("verify", "first.zip", "--require-preregistered").status == 0
    study(seed=1)
    assert "edited after it wrote its table: seed was 0, is 1" in upliftstudy.pack("spec.yaml", "edited.zip").notes[0]
    upliftstudy.run(".", models={"mine": Scaled(-1)})
    upliftstudy.pack("spec.yaml", "second.zip")
    assert cli("verify", "second.zip").status == 0
    assert "seed was 0, is 1" in cli("verify", "second.zip", "--require-preregistered").err
    (table,) = upliftstudy.diff("first.zip", "second.zip").tables
    assert table["differences"] == ["seed was 0, is 1", "mine changed after its first results"]
