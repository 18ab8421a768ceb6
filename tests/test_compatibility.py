"""What a release promises. Stored files keep opening, so no fixture of a version is ever edited.

`public.txt` is a snapshot of the public surface. After a deliberate change, rewrite it with `pytest --rewrite-public`
and read the diff: a line that goes needs an upgrade step in the changelog.
"""

import inspect
import json
import shutil
from pathlib import Path

import polars as pl
import pytest
import typer
from pydantic import BaseModel

import upliftstudy
from tests.helpers import ROOT, results, trial
from upliftstudy.api.starter import schema_text
from upliftstudy.bench.datasets import DATASETS
from upliftstudy.bench.estimators import ESTIMATORS
from upliftstudy.bench.running import Runner
from upliftstudy.cli import app_for

FIXTURES = ROOT / "tests/fixtures"
# Keys below these are the user's own names.
NAMED_BY_USERS = {"shares", "arms", "flips", "metrics", "data_sha256", "meaning", "by"}


def arguments(name, function):
    for one in inspect.signature(function).parameters.values():
        if one.name != "self":
            default = "" if one.default is one.empty else f"={one.default!r}"
            yield f"{name}({'*, ' if one.kind is one.KEYWORD_ONLY else ''}{one.name}{default})"


def python_names():
    columns = {"treatment": "t", "outcome": "y", "scores": "good"}
    made = [
        upliftstudy.mean(results(), metric="qini", model="a", unit="instance"),
        upliftstudy.score(trial(99), **columns),
        upliftstudy.compare(trial(99), **columns, replicates=100),
        upliftstudy.allocate(trial(99), **columns, cost=1, budget=0.3, replicates=100),
    ]
    for one in made:
        yield from (f"upliftstudy.{type(one).__name__}.{name}" for name in vars(one) if not name.startswith("_"))
    for module in (upliftstudy, upliftstudy.metrics, upliftstudy.kinds):
        for name in module.__all__:
            value, path = getattr(module, name), f"{module.__name__}.{name}"
            yield path
            if inspect.isfunction(value):
                yield from arguments(path, value)
            elif inspect.isclass(value) and not issubclass(value, BaseModel):
                ours = [base for base in value.__mro__ if base.__module__.startswith("upliftstudy")]
                for member in (member for base in ours for member in vars(base) if not member.startswith("_")):
                    yield f"{path}.{member}"
                    yield from (
                        arguments(f"{path}.{member}", method) if callable(method := getattr(value, member)) else ()
                    )


def command_line():
    for name, command in typer.main.get_command(app_for()).commands.items():
        yield f"command {name}"
        yield from (f"command {name} {flag}" for one in command.params for flag in one.opts if flag.startswith("-"))


def file_keys():
    for kind in ("spec", "study"):
        schema = json.loads(schema_text(kind))
        for model in (schema, *schema["$defs"].values()):
            for key, about in model["properties"].items():
                default = f" = {json.dumps(about['default'])}" if not isinstance(about.get("default", {}), dict) else ""
                yield f"{kind} {model['title']}.{key}{default}"
    yield from (f"estimator {name}" for name in ESTIMATORS)
    yield from (f"data set {name}" for name in DATASETS)


def json_keys(value, path):
    if isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            if key not in NAMED_BY_USERS and not path.endswith(".agreement"):
                yield from json_keys(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from json_keys(item, path)


def json_fields(cli):
    holdout = (
        "holdout.csv",
        "--treatment",
        "t",
        "--outcome",
        "y",
        "--score",
        "good",
        "--score",
        "noise",
        "--effect",
        "tau",
    )
    pl.read_csv("holdout.csv").with_columns(half=pl.col("tau") > 0.2).write_csv("halves.csv")
    commands = [
        ("check", "spec.yaml", "holdout.yaml", "--stress"),
        ("check", "spec.yaml", "--dry-run"),
        ("score", *holdout),
        ("compare", *holdout, "--goal", "threshold", "--replicates", 100),
        ("compare", "halves.csv", *holdout[1:], "--propensity", 0.5, "--by", "half", "--replicates", 100),
        ("allocate", *holdout[:-2], "--cost", 1, "--budget", 0.3, "--value", 5, "--people", 9, "--replicates", 100),
        ("power", "spec.yaml", "--claim", "t"),
        ("leaderboard", "results.parquet"),
        ("datasets",),
    ]
    for command in commands:
        yield from json_keys(cli(*command, "--format", "json").json, f"json {command[0]}")
    cli("run", "study.yaml")
    yield from json_keys(json.loads(Path("manifest.json").read_text()), "json manifest")
    yield from (f"table column {name}" for name in pl.read_parquet("results.parquet").columns)


@pytest.fixture
def stored(cli):
    shutil.copytree(FIXTURES / "version_1", ".", dirs_exist_ok=True)
    return cli


def test_the_public_surface_is_the_listed_one(stored, request):
    found, snapshot = {*python_names(), *command_line(), *file_keys(), *json_fields(stored)}, FIXTURES / "public.txt"
    if request.config.getoption("--rewrite-public"):
        snapshot.write_text("\n".join(sorted(found)) + "\n", "utf-8")
    listed = set(snapshot.read_text("utf-8").splitlines())
    changes = [f"- {line}" for line in sorted(listed - found)] + [f"+ {line}" for line in sorted(found - listed)]
    assert not changes, "if these are meant, run pytest --rewrite-public:\n" + "\n".join(changes)


def test_the_snapshot_lists_the_options_that_statistics_share():
    listed = set(arguments("mean", upliftstudy.mean))
    assert {"mean(*, where=None)", "mean(*, assume=None)", "mean(*, version=2)", "mean(*, summaries=None)"} <= listed


def lead_of_the_top(path, score, share):
    people = pl.read_csv(path).sort(score, descending=True)
    effect = pl.col("y").filter(t=1).mean() - pl.col("y").filter(t=0).mean()
    return share * (people.head(round(share * people.height)).select(effect) - people.select(effect)).item()


def assert_gives_stored_claims(found):
    expected = json.loads(Path("result.json").read_text())
    assert found["specs"][0]["withdrawn"] == expected["specs"][0]["withdrawn"]
    for ours, theirs in zip(found["claims"], expected["claims"], strict=True):
        promised = {key: value for key, value in theirs.items() if key not in ("notes", "facts", "details")}
        if ours["id"] == "printed":  # A correction: a printed spread now gives no verdict until it is vouched for.
            promised |= {"conf_low": None, "conf_high": None, "verdict": "fail", "evidence": "not_evaluable"}
        if ours["id"] == "gate":  # A correction: on a skewed outcome, one bound reaches further out.
            assert 0 < ours["conf_high"] - promised.pop("conf_high") < 0.02
        if ours["id"] == "gain":  # A correction: with one arm, the gain is a difference of means, as in compare.
            promised = {key: value for key, value in promised.items() if not key.startswith("conf_")}
            promised["estimate"] = lead_of_the_top("trial.csv", "good", 0.3)
        for key, value in promised.items():
            assert ours[key] == (pytest.approx(value, abs=1e-9) if isinstance(value, float) else value), key


def assert_holds(table, stored):
    for ours, theirs in zip(table[stored.columns].rows(), stored.rows(), strict=True):
        assert ours == pytest.approx(theirs, abs=1e-9)


@pytest.mark.parametrize(
    ("version", "specs"), [(1, ["spec.yaml", "holdout.yaml"]), (2, ["spec.yaml", "printed.yaml", "gain.yaml"])]
)
def test_a_stored_spec_table_and_registration_give_the_stored_result(cli, version, specs):
    shutil.copytree(FIXTURES / f"version_{version}", ".", dirs_exist_ok=True)
    assert_gives_stored_claims(cli("check", *specs, "--format", "json").json)
    assert cli("register", "spec.yaml", "--reason", "later").status == 0


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_study_gives_its_stored_table_and_manifest(cli, version):
    shutil.copytree(FIXTURES / f"version_{version}", ".", dirs_exist_ok=True)
    # The doubly robust columns rest on a library's fits.
    table = pl.read_parquet("results.parquet").drop("^.*_dr$", "dr_loss", "r_loss", "calibration_slope", strict=False)
    manifest = json.loads(Path("manifest.json").read_text())
    assert Runner("study.yaml").study.tells_propensity == (version == 2)
    assert cli("run", "study.yaml", "--jobs", 1).status == 0
    assert_holds(pl.read_parquet("results.parquet"), table)
    assert json.loads(Path("manifest.json").read_text())["study_sha256"] == manifest["study_sha256"]


def test_stored_predictions_give_their_stored_scores():
    found = upliftstudy.score(FIXTURES / "version_2/predictions.parquet").tidy()
    stored = pl.read_csv(FIXTURES / "version_2/scores.csv")
    assert_holds(found, stored.drop("upliftstudy_table"))


def test_a_stored_pack_verifies_and_holds_its_stored_result(cli):
    shutil.copytree(FIXTURES / "version_3", ".", dirs_exist_ok=True)
    assert cli("verify", "pack.zip", "--require-preregistered").status == 0
    assert not upliftstudy.diff("pack.zip", "result.json").claims


def test_a_stored_lock_and_manifest_still_cover_their_experiment(cli):
    shutil.copytree(FIXTURES / "version_3", ".", dirs_exist_ok=True)
    assert_gives_stored_claims(cli("check", "spec.yaml", "--format", "json").json)
    assert cli("run", "study.yaml", "--jobs", 1).status == 0
    assert "Experiment: covered" in (out := cli("check", "spec.yaml").out) and "off plan" not in out
    Path("study.yaml").write_text(Path("study.yaml").read_text() + "seed: 1\n")
    cli("run", "study.yaml", "--jobs", 1)
    assert "seed was 0, is 1" in " ".join(cli("check", "spec.yaml").out.split())
