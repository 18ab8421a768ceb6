"""A leaderboard obeys the assumptions of a claim on the same table."""

import numpy as np
import polars as pl
import pytest
from pytest import approx

import upliftstudy
from tests.claims.test_leaderboard import table_of
from tests.helpers import results, write_spec
from upliftstudy.claims.board_assumptions import stand_ins
from upliftstudy.claims.lost_runs import Loss, fills, lost_counts
from upliftstudy.claims.reader import Reader
from upliftstudy.claims.scope import Scope
from upliftstudy.spec.data import Data
from upliftstudy.tables.opening import open_results

CLEAR = results(12, repeats=1, folds=1).drop("repeat", "fold")
NOT_INDEPENDENT = {
    "flagged": (CLEAR.with_columns(dependent=True), {}),
    "folds": (CLEAR.rename({"instance": "fold"}), {"instance": "fold"}),
    "seeds": (CLEAR.rename({"instance": "seed"}), {"instance": "seed"}),
    "names": (CLEAR.with_columns(pl.col("instance").str.replace("d", "split_")), {}),
}


@pytest.mark.parametrize(("table", "columns"), NOT_INDEPENDENT.values(), ids=NOT_INDEPENDENT)
def test_splits_of_one_sample_tell_no_pair_apart_until_vouched_for(cli, table, columns):
    table.write_csv("t.csv")
    command = ["leaderboard", "t.csv", *(f"--column={role}={name}" for role, name in columns.items())]
    doubted = cli(*command, "--format", "json", "--plot", "p.svg").json
    claimed = upliftstudy.mean(table, metric="sqrt_pehe", model="a", unit="instance", columns=columns)
    assert doubted["boards"][0]["assumptions"] == claimed.assumptions
    assert claimed.assumptions["independent_units"] == "doubted"
    assert doubted["rows"][0]["estimate"] == approx(claimed.estimate) and doubted["rows"][0]["mean_rank"]
    assert {row[name] for row in doubted["rows"] for name in ("conf_low", "rank_low", "critical_difference")} == {None}
    assert {pair["apart"] for pair in doubted["pairs"]} == {None}
    assert "--assume independent_units" in " ".join(cli(*command).out.split())
    assert "**" not in cli(*command, "--format", "markdown").out

    vouched = upliftstudy.leaderboard(table, columns=columns, assume="independent_units")
    assert vouched.tidy("pairs").equals(upliftstudy.leaderboard(CLEAR).tidy("pairs"))
    for format in ("text", "markdown", "latex", "csv"):
        assert "Vouched for" in cli(*command, "--assume", "independent_units", "--format", format).out


def test_a_spec_vouches_and_a_wrong_name_is_refused(cli):
    name = write_spec(table=NOT_INDEPENDENT["flagged"][0], assume=["independent_units"])
    assert cli("leaderboard", name, "--format", "json").json["rows"][0]["rank_low"] == 1
    cli("leaderboard", name, "--assume", "independant_units").refuses('"independent_units"')
    with pytest.raises(upliftstudy.InputError, match="cannot be vouched for"):
        upliftstudy.leaderboard(name, assume=["separate_people"])


def without_the_worst(status):
    """Two equal models, but for a's ten worst runs of thirty, which did not finish."""
    a, b = np.linspace(-1, 1, 30), np.zeros(30)
    return table_of(a=a, b=b).with_columns(status=pl.when(pl.col("qini") < -0.35).then(pl.lit(status)))


def test_a_model_does_not_lead_by_losing_its_worst_runs():
    allowed = upliftstudy.leaderboard(without_the_worst("error"))
    assert not allowed.tidy("pairs")["apart"].item()
    row = allowed.tidy().row(by_predicate=pl.col("model") == "a", named=True)
    assert row["conf_low"] < 0 < 0.3 < row["estimate"]
    assert "Allowed for (failures_at_random)" in allowed.summary()
    vouched = upliftstudy.leaderboard(without_the_worst("error"), assume="failures_at_random")
    skipped = upliftstudy.leaderboard(without_the_worst("skipped"))
    assert vouched.tidy("pairs")["leader"].item() == skipped.tidy("pairs")["leader"].item() == "a"
    assert "Vouched for" in vouched.summary() and "failures_at_random" not in skipped.summary()


def test_a_clear_lead_survives_a_lost_run_and_a_model_without_values_is_named():
    lost = ((pl.col("model") == "a") & (pl.col("instance") == "d0") & (pl.col("fold") == 0)) | (pl.col("model") == "e")
    found = upliftstudy.leaderboard(results(20).with_columns(pl.when(~lost).then("sqrt_pehe")))
    told = " ".join(found.summary().split())
    assert "a is shown to beat every other ranked model" in told and '"e" cannot be ranked' in told


def test_a_yardstick_that_lost_runs_has_a_wider_interval_and_changes_no_pair():
    table = results(12).with_columns(yardstick=pl.col("model") == "c")
    holed = table.filter(~(pl.col("yardstick") & (pl.col("instance") == "d0")))
    allowed, vouched = (upliftstudy.leaderboard(holed, assume=names) for names in ([], ["failures_at_random"]))
    assert allowed.tidy("pairs")["apart"].equals(upliftstudy.leaderboard(table).tidy("pairs")["apart"])
    assert allowed.tidy().filter(model="c")["conf_low"].item() < vouched.tidy().filter(model="c")["conf_low"].item()


@pytest.mark.parametrize("models", ["ab", "abc", "abcde"])
@pytest.mark.parametrize("metric", ["qini", "sqrt_pehe"])
def test_lost_runs_are_counted_as_a_claim_against_the_rivals_counts_them(tmp_path, models, metric):
    table = results(6, models)
    kept = pl.Series(np.random.default_rng(0).random(table.height) > 0.15)
    scope = Scope(Reader(open_results(Data.model_construct(), tmp_path, table.filter(kept))), {})
    ours = stand_ins(scope, metric, list(models))
    for model in models:
        counts, runs = lost_counts(scope, metric, [model])
        groups = [[model], [other for other in models if other != model]]
        ways = fills([Loss((0, scope.filters), scope, metric, counts, runs, groups)])
        for side, [sums] in zip(("low", "high"), (way.values() for way in ways), strict=True):
            assert ours.filter(model=model)[side].to_list() == approx(sums["total"].to_list())
