"""Each bound counts a model's lost runs against itself."""

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import stats

import upliftstudy
from tests.helpers import A_OVER_B, mean_of, results

TABLE = results(10, "abc", repeats=1, folds=3)
MODEL, INSTANCE = pl.col("model"), pl.col("instance")
BY_T = {"unit": "instance", "interval": {"method": "t"}}
WHOLE, FOLDS = INSTANCE.is_in(["d0", "d1"]), (pl.col("fold") == 0) & (INSTANCE < "d4")


def lose(how, where, model="a", table=TABLE):
    lost = where & (model == MODEL)
    if how == "absent":
        return table.filter(~lost)
    if how == "empty":
        return table.with_columns(pl.when(~lost).then(pl.col("qini", "sqrt_pehe")))
    return table.with_columns(status=pl.when(lost).then(pl.lit(how)).otherwise(pl.lit("ok")))


def lead(table, metric="qini", **options):
    return upliftstudy.model_difference(table, metric=metric, model="a", baseline="b", **BY_T | options)


def bounds(found):
    return found.conf_low, found.conf_high


@pytest.mark.parametrize("how", ["timeout", "empty", "absent"])
@pytest.mark.parametrize("where", [WHOLE, FOLDS])
@pytest.mark.parametrize("metric", ["qini", "sqrt_pehe"])
def test_the_bounds_match_a_slow_loop(how, where, metric):
    own, other = (TABLE.filter(model=name)[metric].to_numpy().reshape(10, 3) for name in "ab")
    lost = TABLE.filter(model="a").select(where).to_numpy().reshape(10, 3)
    forth, back, sign = (np.log, np.exp, -1) if metric == "sqrt_pehe" else (np.array, np.array, 1)
    gaps = (forth(own) - forth(other))[~lost]
    ends = []
    margin = np.ptp(gaps) * max(1 / 4, 6 * lost.mean())
    for gap in (gaps.min() - margin, gaps.max() + margin):
        filled = np.where(lost, back(forth(other) + gap), own)
        ends += stats.ttest_1samp(sign * (filled - other).mean(axis=1), 0).confidence_interval()
    found, vouched = (lead(lose(how, where), metric, assume=names) for names in ([], ["failures_at_random"]))
    assert bounds(found) == approx((min(*ends, vouched.conf_low), max(*ends, vouched.conf_high)))
    assert (found.estimate, found.n_units) == (vouched.estimate, vouched.n_units)
    assert [one.assumptions["failures_at_random"] for one in (found, vouched)] == ["allowed_for", "assumed"]


@pytest.mark.parametrize(
    "table",
    [
        lose("skipped", WHOLE),
        lose("skipped", WHOLE).filter((pl.col("status") == "ok") | (pl.col("fold") == 0)),
        lose("error", WHOLE, model="c"),
        TABLE.filter(~WHOLE),
        TABLE.with_columns(repeat=pl.int_range(pl.len())),
    ],
)
def test_what_is_no_lost_run(table):
    found = lead(table)
    assert found.assumptions["failures_at_random"] == "checked"
    assert bounds(found) == bounds(lead(table, assume="failures_at_random"))


def test_a_long_table_and_the_order_of_rows_change_nothing():
    table = lose("absent", FOLDS)
    long = table.unpivot(["qini", "auuc"], index=table.columns[:4], variable_name="what").reverse()
    assert bounds(lead(long, columns={"metric": "what", "value": "value"})) == approx(bounds(lead(table)))


@pytest.mark.parametrize("model", "ab")
@pytest.mark.parametrize(
    ("function", "fields"),
    [
        (upliftstudy.best, {"metric": "qini", "model": "a"}),
        (upliftstudy.rank, {"metric": "qini", "model": "a"}),
        (upliftstudy.design_effect, {"of": A_OVER_B, "rho": 0.1}),
        (upliftstudy.difference, {"of": A_OVER_B | {"metric": "auuc"}, "minus": A_OVER_B}),
        (upliftstudy.ratio, {"of": A_OVER_B, "over": {"kind": "mean", "metric": "auuc", "model": "c"}}),
        (upliftstudy.model_difference, {"metric": "qini", "model": "a", "baseline": "b", "summary": "median"}),
    ],
)
def test_each_kind_allows_for_its_models_and_their_rivals(function, fields, model):
    table = lose("empty", WHOLE, model)
    options = fields | (BY_T if "summary" not in fields else {"unit": "instance"})
    found, vouched = function(table, **options), function(table, **options, assume="failures_at_random")
    assert found.conf_low <= vouched.conf_low and found.conf_high >= vouched.conf_high
    assert bounds(found) != bounds(vouched)


def test_lost_instances_count_in_a_coarser_unit_and_among_splits():
    table = lose("absent", WHOLE).with_columns(pair=INSTANCE.str.slice(1).cast(int) // 2)
    found, vouched = (
        upliftstudy.mean(table, metric="qini", model="a", **BY_T | {"unit": "pair"}, assume=names)
        for names in ([], "failures_at_random")
    )
    assert found.conf_low < vouched.conf_low
    splits = lose("error", pl.col("repeat") == 0, table=results(1, "ab", repeats=4, folds=3))
    found, vouched = (lead(splits, unit="split", interval=None, assume=names) for names in ([], "failures_at_random"))
    assert found.conf_low < vouched.conf_low


def test_lost_successes_and_failures_stay_within_their_range():
    values = [1.0] * 15 + [np.nan] * 5
    expected = stats.binomtest(15, 20).proportion_ci().low
    assert mean_of(values, interval={"method": "exact"}).conf_low == approx(expected)
    assert mean_of(np.r_[np.linspace(0, 1, 15), values[15:]], interval={"range": [0, 1]}).conf_low > 0


def test_a_loss_that_cannot_be_bounded_is_doubted():
    table = lose("empty", WHOLE).with_columns(size=INSTANCE.str.slice(1).cast(int))
    found = upliftstudy.correlation(table, of=A_OVER_B, covariate="size", unit="instance")
    assert (found.assumptions["failures_at_random"], found.conf_low) == ("doubted", None)
