"""`rank` and `best`, against SciPy."""

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import stats

import upliftstudy
from tests.helpers import claim, results, spec
from upliftstudy import InputError

BY_T = {"unit": "instance", "interval": {"method": "t"}}
MODEL, INSTANCE = pl.col("model"), pl.col("instance")


def means(table, metric):
    return table.pivot("model", index="instance", values=metric, aggregate_function="mean").drop("instance")


@pytest.mark.parametrize(("metric", "sign"), [("qini", -1), ("sqrt_pehe", 1)])
def test_a_rank_is_1_for_the_best_and_shares_ties(metric, sign):
    table = results(repeats=1, folds=1).with_columns((pl.col(metric) / 3).round())
    expected = stats.rankdata(sign * means(table, metric).to_numpy(), axis=1)[:, 1]
    found = upliftstudy.rank(table, metric=metric, model="b", unit="instance", version=2)
    assert (expected % 1).any()
    assert found.units()["value"].to_list() == expected.tolist()
    assert 1 <= found.conf_low < found.conf_high <= 5
    board = upliftstudy.leaderboard(table, metric=metric).tidy()
    assert board.filter(model="b")["mean_rank"].item() == approx(found.estimate)


def test_a_rank_says_when_rivals_are_missing_and_needs_one():
    table = results().filter(~((INSTANCE == "d0") & (MODEL != "b")), ~((INSTANCE == "d1") & (MODEL == "a")))
    found = upliftstudy.rank(table, metric="qini", model="b", **BY_T)
    assert found.n_units == 7
    assert found.assumptions["failures_at_random"] == "allowed_for"


@pytest.mark.parametrize("function", [upliftstudy.rank, upliftstudy.best])
@pytest.mark.parametrize(("kept", "message"), [("a", "no rival"), (["b", "c"], "not among the candidates")])
def test_the_model_must_be_one_of_several(function, kept, message):
    with pytest.raises(InputError, match=message):
        function(results(), metric="qini", model="a", where={"model": kept}, **BY_T)


@pytest.mark.parametrize(("metric", "sign"), [("qini", 1), ("sqrt_pehe", -1)])
def test_best_takes_the_least_bounds(metric, sign):
    table = results().filter(~((INSTANCE == "d0") & (MODEL == "c")))
    wide = means(table, metric)
    tests = {rival: stats.ttest_1samp(sign * (wide["a"] - wide[rival]).drop_nulls().to_numpy(), 0) for rival in "bcde"}
    leads = {rival: sign * (wide["a"] - wide[rival]).mean() for rival in tests}
    found = upliftstudy.best(table, metric=metric, model="a", assume="failures_at_random", **BY_T)
    assert (found.details["rival"], found.estimate) == (min(leads, key=leads.get), approx(min(leads.values())))
    assert found.conf_low == approx(min(test.confidence_interval(0.95).low for test in tests.values()))
    assert found.conf_high == approx(min(test.confidence_interval(1 - 0.05 / 4).high for test in tests.values()))


def test_best_over_one_rival_is_their_difference():
    table, options = results(models="ab").with_columns(pair=INSTANCE.rank("dense") // 2), {"unit": "pair"}
    best = upliftstudy.best(table, metric="qini", model="a", **options)
    lead = upliftstudy.model_difference(table, metric="qini", model="a", baseline="b", **options)
    assert (best.conf_low, best.conf_high, best.n_units) == approx((lead.conf_low, lead.conf_high, 5))


@pytest.mark.parametrize("met", [["d0", "d1"], []])
def test_a_rival_that_was_hardly_met_is_not_beaten(met):
    table = results(9).filter((MODEL != "e") | INSTANCE.is_in([*met, "d8"]), (MODEL != "a") | (INSTANCE != "d8"))
    found = upliftstudy.best(table, metric="auuc", model="a", expect={"above": 0}, **BY_T)
    assert found.evidence == "not_evaluable"
    assert 'against "e"' in " ".join(found.notes)


def test_best_names_the_models_that_it_leaves_out():
    table = results().with_columns(yardstick=MODEL == "a", status=pl.when(MODEL == "e").then(pl.lit("skipped")))
    found = upliftstudy.best(table, metric="auuc", model="b", expect={"above": 0}, **BY_T)
    assert (found.verdict, found.details["n_rivals"]) == ("pass", 2)
    assert all(words in " ".join(found.notes) for words in ('yardsticks "a"', 'Not compared with "e"', 'rival is "c"'))


def test_best_takes_any_names_and_is_drawn_and_stressed():
    table = results().with_columns(MODEL.replace({"b": "unit", "c": "^.*$", "d": "size"}))
    statistic = {"kind": "best", "metric": "auuc", "model": "unit"}
    result = upliftstudy.check(spec(claim(statistic, interval={"method": "t"})), table, stress=True)
    assert result.render("html").count('class="dot"') == 8
    assert '"flips": {\n' in result.render("json")
    found = upliftstudy.best(table, metric="auuc", model="unit", **BY_T)
    assert np.mean(found.plot().axes[1].lines[0].get_xdata()) == approx(found.estimate)
