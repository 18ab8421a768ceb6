import json
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from pytest import approx

import upliftstudy
from tests import oracles
from tests.bench.models import Faulty, Linear, fits, install
from tests.helpers import needs_data, posix_only, trial, wait_until
from upliftstudy import InputError
from upliftstudy.bench.cells import CellResult
from upliftstudy.bench.running import Runner
from upliftstudy.bench.scoring import Predicted, instance_rows
from upliftstudy.files import sha256
from upliftstudy.spec.model import yaml_text

OWN = {"treatment": "t", "outcome": "y", "features": ["good", "noise"], "design": "randomized"}
QUICK = {"nuisances": "off"}
ONCE = QUICK | {"protocol": {"repeats": 1}}


def write_study(**fields):
    trial(300).write_csv("trial.csv")
    Path("study.yaml").write_text(yaml_text({"version": 1, "data": OWN | {"path": "trial.csv"}} | QUICK | fields))
    return "study.yaml"


def test_a_study_on_a_messy_file_goes_from_run_to_leaderboard(cli):
    data = {
        "path": "own.csv",
        "treatment": "t",
        "outcome": "y",
        "control": "none",
        "features": ["good", "kind", "store"],
    }
    name = write_study(data=data | {"categorical": "store"}, models=["t_learner", "two_model"], **ONCE)
    trial(600).with_columns(
        t=pl.col("t").replace_strict([0, 1], ["none", "mail"]),
        y=pl.col("y") * 2.5,
        good=pl.when(pl.col("store") > 5).then("good"),
        kind=pl.when(pl.col("noise") > 0.2).then(pl.lit("new")),
    ).write_csv("own.csv", separator=";", decimal_comma=True)
    assert cli("run", name, "--jobs", 1).out == "Wrote results.parquet: 3 ok, 3 skipped.\n"
    manifest = json.loads(Path("manifest.json").read_text())
    assert manifest["data_sha256"] == {"own.csv": sha256(Path("own.csv"))}
    assert manifest["results_sha256"] == sha256(Path("results.parquet"))
    board = cli("leaderboard", "results.parquet").out
    assert "auuc_gain_weighted" in board
    assert "3 skipped" in board


@pytest.mark.slow
def test_cells_are_reused_only_while_nothing_that_determines_them_changes(cli):
    def new_fits(model=None, **fields):
        before = len(fits("log"))
        table = upliftstudy.run(write_study(**ONCE | fields), models={"m": model or Linear("log")}, jobs=1)
        return len(fits("log")) - before, table

    assert new_fits()[0] == 3
    count, table = new_fits(at=[5], description="A new metric needs no fit.")
    assert (count, "uplift_at_5" in table.columns) == (0, True)
    assert new_fits(seed=1)[0] == 3
    assert new_fits(data=OWN | {"path": "trial.csv", "features": ["good"]})[0] == 3
    assert new_fits(Linear("log", free_fits=1))[0] == 3


@pytest.mark.slow
def test_a_model_defined_in_a_script_reuses_its_cells_until_it_changes(cli):
    script = """
import sys, upliftstudy
class Mine:
    sign = int(sys.argv[1])
    def fit(self, X, treatment, y): print("1 1", file=open("log", "a"), flush=True)
    def predict(self, X): return self.sign * X[:, 0]
upliftstudy.run("study.yaml", models={"mine": Mine()}, jobs=1)
"""
    write_study(**ONCE)
    for sign, total in (("1", 3), ("1", 3), ("2", 6)):
        subprocess.run([sys.executable, "-c", script, sign], check=True)
        assert len(fits("log")) == total


def test_renaming_the_data_changes_no_result(cli):
    study = {"score_columns": ["good"], "data": OWN | {"cap": 200}, **QUICK}
    tables = [upliftstudy.run(study, trial(300))]
    for name in ("a.parquet", "b.parquet"):
        trial(300).write_parquet(name)
        tables.append(upliftstudy.run(study | {"data": study["data"] | {"path": name}}))
    assert len({tuple(table["qini"]) for table in tables}) == 1


def test_dates_are_numbers_and_other_text_with_many_values_must_be_declared():
    table = trial(300).with_row_index("day").with_columns(pl.col("day").cast(pl.Date))

    def matrix(day, **fields):
        study = {"data": OWN | {"features": ["day"]} | fields}
        return Runner(study, table.with_columns(day=day)).data.instances[0].matrix[:, 0].tolist()

    assert matrix(pl.col("day").dt.to_string()) == matrix(pl.col("day")) == approx(range(300))
    spelt = pl.col("day").dt.to_string("%d %B")
    with pytest.raises(InputError, match=r'300 different values.*"categorical"'):
        matrix(spelt)
    assert len(set(matrix(spelt, categorical=["day"]))) == 300


def test_the_true_effect_as_a_feature_gets_a_warning():
    with pytest.warns(UserWarning, match="given the answer"):
        data = OWN | {"features": ["tau"], "effect": "tau"}
        upliftstudy.run({"data": data, "score_columns": ["tau"], **QUICK}, trial(300))


@pytest.mark.slow
def test_results_do_not_depend_on_the_number_of_jobs():
    study = {"data": OWN | {"design": "confounded"}, "models": ["two_model"], **ONCE, "nuisances": "auto"}
    one, two = (upliftstudy.run(study, trial(300), models={"m": Linear()}, jobs=jobs) for jobs in (1, 2))
    assert one.equals(two)
    assert one["status"].to_list() == ["ok"] * 6
    assert one["dr_loss"].count() == 6


@pytest.mark.slow
def test_failed_cells_are_rows_and_the_study_goes_on():
    models = {how: Faulty(how) for how in ("raises", "hangs", "dies", "nan")} | {"fine": Linear()}
    study = {"data": OWN, "time_budget": 1.5, "protocol": {"folds": 2, "repeats": 1}, **QUICK}
    with pytest.warns(UserWarning, match="failed in 2 rows"):
        table = upliftstudy.run(study, trial(200), models=models)
    found = {model: (status, message) for model, status, message in table["model", "status", "message"].rows()}
    assert {model: status for model, (status, _) in found.items()} == dict.fromkeys(models, "error") | {
        "hangs": "timeout",
        "fine": "ok",
    }
    assert "no convergence" in found["raises"][1]
    assert "missing" in found["nan"][1]
    assert table["qini"].count() == 2


def test_predictions_made_on_exported_folds_join_the_same_table(cli):
    assert cli("run", write_study(score_columns=["good"]), "--export-folds", "folds.csv").status == 0
    elsewhere = pl.read_csv("folds.csv").filter(part="predict").with_columns(model=pl.lit("mine"), score="good")
    elsewhere.sample(fraction=1, shuffle=True, seed=0).cast({"fold": pl.Float64}).write_csv("mine.csv")
    name = write_study(score_columns=["good"], predictions="mine.csv")
    assert cli("run", name, "--export-predictions", "all.parquet").status == 0
    mine, good = (pl.read_parquet("results.parquet").filter(model=model).drop("model") for model in ("mine", "good"))
    assert mine.equals(good)
    assert pl.read_parquet("all.parquet").height == 2 * 3 * 300
    cli("run", write_study(predictions="mine.csv", seed=1)).refuses("exported folds", "is missing")
    cli("run", name, "--export-folds", "a.csv", "--export-predictions", "b.csv").refuses("fits nothing")


def test_exports_keep_clashing_features_and_name_each_stage(cli):
    name = write_study(
        data=OWN | {"path": "trial.csv", "features": ["row", "feature_row"]},
        score_columns=["row"],
        protocol={"kind": "disjoint", "repeats": 1},
    )
    trial(300).rename({"good": "row", "noise": "feature_row"}).write_csv("trial.csv")
    cli("run", name, "--export-folds", "folds.csv")
    assert pl.read_csv("folds.csv").columns[-2:] == ["feature_feature_row", "feature_row"]
    cli("run", name, "--export-predictions", "p.csv")
    people = dict(pl.read_csv("p.csv").group_by("stage").agg(pl.col("row").n_unique()).rows())
    assert people == {"select": 240, "evaluate": 60}


@pytest.mark.slow
def test_installed_packages_add_estimators_and_data_sets(cli, tmp_path, monkeypatch):
    install(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    assert (
        cli(
            "run", write_study(data={"name": "shop", "options": {"rows": 150}}, models=["linear"], **ONCE), "--jobs", 1
        ).status
        == 0
    )
    assert pl.read_parquet("results.parquet")["family", "model", "n_rows", "status"].row(0) == (
        "shop",
        "linear",
        50,
        "ok",
    )
    assert "shop" in cli("datasets").out


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"models": ["s_lerner"]}, ["study.yaml:", 'Did you mean "s_learner"']),
        ({"model": ["s_learner"]}, ['Did you mean "models"']),
        ({}, ["nothing to score"]),
        ({"data": {"name": "ihpd"}}, ['Did you mean "ihdp"']),
        ({"data": {"name": "synthetic", "options": {"row": 5}}}, ['Did you mean "rows"']),
        ({"data": {"name": "synthetic", "transform": "rerandomize"}}, ["continuous outcome"]),
        ({"data": OWN | {"path": "trial.csv", "features": ["y"]}}, ["cannot be a feature"]),
        ({"base_learner": "xgb"}, ["xgboost"]),
        ({"tuning": "pehe"}, ["qini", "auuc"]),
        ({"version": 7}, ["version 7"]),
        ({"data": {"name": "synthetic", "instances": {"first": 3, "last": 2}}}, ["comes before"]),
        ({"data": {"name": "synthetic", "instances": {"from": 3}}}, ['unknown key "from"', '"first" is required']),
        ({"data": {"name": "synthetic", "instances": "3-5"}}, ["whole number"]),
        ({"data": OWN | {"path": "trial.csv", "instances": {"first": 0, "last": 1}}}, ["ends at 1", "has 1"]),
    ],
)
def test_faulty_studies(cli, fields, words):
    cli("run", write_study(**fields)).refuses(*words)


def test_ranges_of_instances_stack_to_the_whole_study():
    def table(instances):
        data = {"name": "tail_sweep", "instances": instances, "options": {"rows": 60}}
        return upliftstudy.run({"data": data, "score_columns": "score_1"} | ONCE, jobs=1)

    assert pl.concat([table({"first": 0, "last": 0}), table({"first": 1, "last": 2})]).equals(table(3))


def test_a_model_with_an_unclear_fit_and_a_second_study_in_one_folder_are_refused(cli):
    from sklearn.linear_model import Ridge

    with pytest.raises(InputError, match="named treatment and y"):
        upliftstudy.run({"data": OWN}, trial(100), models={"m": Ridge()})
    cli("run", write_study(score_columns=["good"]))
    Path("other.yaml").write_text(Path("study.yaml").read_text())
    cli("run", "other.yaml").refuses("folder of its own")


def test_without_the_extra_run_names_it(cli, monkeypatch):
    monkeypatch.setattr("upliftstudy.extras.find_spec", lambda _: None)
    cli("run", write_study()).refuses("upliftstudy[bench]")


def test_an_estimator_whose_library_is_missing_names_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "causalml", None)
    cli("run", write_study(models=["two_model", "uplift_rf_kl"])).refuses("uplift_rf_kl", "pip install causalml")


def test_the_rotation_calibrates_on_the_other_repeats_and_yardsticks_stay_fixed():
    people = trial(300)
    table = upliftstudy.run({"data": OWN, "score_columns": ["good"], "yardsticks": True, **QUICK}, people)
    s, t, y = (pl.concat([people] * 2)[name].to_list() for name in ("good", "t", "y"))
    risks = [oracles.policy_risk(s, t, y, threshold=level) for level in np.quantile(s, np.linspace(0, 1, 41))]
    good = table.filter(model="good", repeat=0)
    assert oracles.policy_risk(s, t, y, threshold=good["threshold"][0]) == approx(min(risks))
    assert good["policy_risk_calibrated"].mean() == approx(min(risks))
    everyone = table.filter(model="treat_all")
    assert everyone["policy_risk"].mean() == approx(1 - people.filter(t=1)["y"].mean())
    assert everyone["policy_risk_calibrated"].equals(everyone["policy_risk"])


def test_the_test_peoples_outcomes_do_not_move_the_threshold():
    runner = Runner({"data": OWN, "protocol": {"kind": "disjoint"}}, trial(900))
    split = runner.splits[0]
    people, cells = split.instance.sample, {"m": CellResult("ok", split.instance.matrix[split.predicted, 0])}

    def rows(flipped):
        outcome = np.where(np.isin(np.arange(900), flipped), 1 - people.outcome, people.outcome)
        changed = replace(split, instance=replace(split.instance, sample=replace(people, outcome=outcome)))
        return {row["stage"]: row for row in instance_rows(runner.study, [Predicted(changed, cells)], ["m"])}

    usual, test_changed, selection_changed = rows([]), rows(split.instance.test_rows), rows(split.held_out)
    assert (
        test_changed["select"]["threshold"] == usual["select"]["threshold"] != selection_changed["select"]["threshold"]
    )
    assert test_changed["evaluate"]["policy_risk_calibrated"] != usual["evaluate"]["policy_risk_calibrated"]


@needs_data("jobs")
def test_on_jobs_the_three_sets_of_people_are_disjoint():
    folds = Runner({"data": {"name": "jobs"}, "protocol": {"kind": "disjoint"}}).splits
    assert len({(split.instance.name, split.repeat) for split in folds}) == 90
    for split in folds:
        sets = [set(split.instance.ids[rows]) for rows in (split.train, split.held_out, split.instance.test_rows)]
        assert sum(map(len, sets)) == len(set.union(*sets)) == 3212
        assert len(sets[2]) == 642


@posix_only
@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_local_table(tmp_path):
    import os
    import signal

    from distributed import LocalCluster

    log, gate = tmp_path / "log", tmp_path / "gate"
    gate.touch()

    def kill_a_worker_midway():
        try:
            wait_until(lambda: len(fits(log)) > 3)
            os.kill(fits(log)[3][1], signal.SIGKILL)
        finally:
            gate.unlink()

    study = {"data": OWN, **QUICK}
    local = upliftstudy.run(study, trial(300), models={"m": Linear()}, jobs=1)
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        threading.Thread(target=kill_a_worker_midway).start()
        models = {"m": Linear(str(log), str(gate), 3)}
        assert upliftstudy.run(study, trial(300), models=models, scheduler=cluster.scheduler_address).equals(local)
    assert len(fits(log)) > 9


def test_a_study_that_fits_nothing_says_why(cli):
    study = write_study(models=["two_model"])
    (name,) = (path for path in Path().glob("*.csv"))
    pl.read_csv(name).with_columns(y=pl.col("y") + pl.col("good")).write_csv(name)
    assert "two_model was skipped: needs a binary outcome" in cli("run", study, "--jobs", 1).err
    cli("leaderboard", "results.parquet").refuses("needs a binary outcome")
