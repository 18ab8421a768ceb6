"""`scale: ratio`, `summary: typical` and `wins`, and the levels that the guarded interval reads."""

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import stats

import upliftstudy
from tests.helpers import claim, spec, write_spec
from upliftstudy import InputError
from upliftstudy.inference.interval import Settings
from upliftstudy.inference.location import mean_interval
from upliftstudy.inference.typical import typical_interval

RANDOM = np.random.default_rng(3)
ERRORS = RANDOM.lognormal(0, 1.2, (20, 1)) * RANDOM.lognormal(np.log([1, 1.45, 2.5]), 0.2, (20, 3))
LOGS = np.log(ERRORS[:, 1] / ERRORS[:, 0])
TABLE = pl.DataFrame(
    [(f"d{row:02}", f"f{row % 4}", "abc"[column], error) for (row, column), error in np.ndenumerate(ERRORS)],
    ["instance", "family", "model", "sqrt_pehe"],
    orient="row",
).with_columns(qini=1 / pl.col("sqrt_pehe"))
LEAD = {"kind": "model_difference", "metric": "sqrt_pehe", "model": "a", "baseline": "b"}
FACTOR = LEAD | {"scale": "ratio"}
BEST = {"kind": "best", "metric": "sqrt_pehe", "model": "a"}
ABOVE_1, T = {"above": 1}, {"method": "t"}


def record(statistic, table=TABLE, **fields):
    return upliftstudy.check(spec(claim(statistic, **{"expect": ABOVE_1} | fields)), table).tidy().row(0, named=True)


def figures(statistic, table=TABLE, **fields):
    found = record(statistic, table, **fields)
    return found["estimate"], found["conf_low"], found["conf_high"]


def test_the_guard_reads_the_levels_of_the_two_models_that_are_compared():
    leads = ERRORS[:, 1] - ERRORS[:, 0]
    expected = mean_interval(leads, Settings("guarded"), np.sort(ERRORS[:, :2])).bounds
    assert expected != mean_interval(leads, Settings("guarded")).bounds
    means = [{"kind": "mean", "metric": "sqrt_pehe", "model": model} for model in "ba"]
    assert figures(LEAD)[1:] == approx(expected)
    assert figures({"kind": "difference", "of": means[0], "minus": means[1]})[1:] == approx(expected)
    assert figures(BEST, where={"model": ["a", "b"]})[1:] == approx(expected)


@pytest.mark.parametrize("metric", ["sqrt_pehe", "qini"])
def test_a_factor_is_how_many_times_better_whichever_way_the_metric_runs(metric):
    typical = typical_interval(LOGS, Settings("exact"))
    for statistic in (FACTOR, BEST | {"scale": "ratio"}):
        statistic, where = statistic | {"metric": metric}, {"model": ["a", "b"]}
        assert figures(statistic, summary="typical", where=where) == approx(np.exp([typical.value, *typical.bounds]))
        geometric = LOGS.mean(), *stats.ttest_1samp(LOGS, 0).confidence_interval()
        assert figures(statistic, interval=T, where=where) == approx(np.exp(geometric))
    assert record(FACTOR, summary="share_positive", expect={"above": 0})["estimate"] == np.mean(LOGS > 0)


def test_units_hold_logarithms_and_plots_show_factors():
    found = upliftstudy.best(TABLE, metric="sqrt_pehe", model="a", scale="ratio", unit="instance", summary="typical")
    assert found.units()["lead over b"].to_numpy() == approx(LOGS)
    assert found._finding.units.drawn().first == approx(np.exp(LOGS))
    assert found.to_spec(expect=ABOVE_1).claims[0].statistic.scale == "ratio"


def test_the_nearest_rival_is_that_of_the_summary():
    rows = [("a", 1), ("b", 1.5), ("c", 1.1)]
    table = pl.DataFrame(
        [(f"d{row}", model, 99.0 if (row, model) == (0, "c") else error) for row in range(12) for model, error in rows],
        {"instance": pl.String, "model": pl.String, "sqrt_pehe": pl.Float64},
        orient="row",
    )
    found = [
        upliftstudy.best(table, metric="sqrt_pehe", model="a", unit="instance", summary=one)
        for one in ("mean", "typical")
    ]
    assert [one.details["rival"] for one in found] == ["b", "c"]


def test_composites_of_factors_work_on_their_logarithms():
    plain = np.log(figures(FACTOR, interval=T))
    stretched = figures({"kind": "design_effect", "of": FACTOR, "rho": 0.1}, interval=T)
    assert np.log(stretched) == approx(plain[0] + (plain - plain[0]) * np.sqrt((1 + 19 * 0.1) / 0.9))
    both = figures({"kind": "difference", "of": FACTOR | {"baseline": "c"}, "minus": FACTOR})
    assert both == approx(figures(FACTOR | {"model": "b", "baseline": "c"}))


def test_at_its_breakdown_rho_a_factor_touches_its_bound(cli):
    write_spec(claim(FACTOR, summary="typical", expect=ABOVE_1), table=TABLE)
    stress = cli("check", "spec.yaml", "--stress", "--format", "json").json["claims"][0]["details"]["stress"]
    assert stress["units"] == {"tried": 20, "of": 20, "flips": {}}
    widened = {"kind": "design_effect", "of": FACTOR, "rho": stress["breakdown_rho"]}
    assert figures(widened, summary="typical")[1] == approx(1)


def test_lost_runs_of_a_factor_stay_positive():
    table = TABLE.filter((pl.col("model") != "a") | (pl.col("instance") != "d00"))
    statistic = FACTOR | {"metric": "qini"}
    assert 0 < figures(statistic, table)[1] < figures(statistic, table, assume="failures_at_random")[1]


def test_the_power_of_a_factor_is_that_of_its_logarithm(cli):
    def chances(statistic, bound, mean, **fields):
        write_spec(claim(statistic, expect={"above": bound}, **fields), table=TABLE)
        return cli(
            "power", "spec.yaml", *(("--mean", mean, "--sd", 0.3) if mean else ()), "--units", 12, "--format", "json"
        ).json["claims"][0]["power"]

    for fields in ({"interval": T}, {"summary": "typical"}):
        assert chances(FACTOR, 1.1, 1.4, **fields) == chances(LEAD, np.log(1.1).item(), np.log(1.4).item(), **fields)
    assert 0.3 < chances(FACTOR, 1, None, summary="typical")[0]["power"] < 1
    cli("power", "spec.yaml", "--mean", 0, "--sd", 1).refuses("must be positive")


def test_a_win_is_strict_and_its_interval_is_binomial():
    table = TABLE.with_columns(pl.when(instance="d00").then(1).otherwise("sqrt_pehe").alias("sqrt_pehe"))
    won = int(np.sum(ERRORS[1:].argmin(axis=1) == 0))
    found = upliftstudy.wins(table, metric="sqrt_pehe", model="a", unit="instance")
    assert (found.estimate, found.conf_low, found.conf_high) == approx(
        (won / 20, *stats.binomtest(won, 20).proportion_ci())
    )
    assert upliftstudy.wins(table, metric="sqrt_pehe", model="a", unit="family").method == "padded"


@pytest.mark.parametrize(
    ("statistic", "fields", "words"),
    [
        (FACTOR, {"expect": {"above": 0}}, "No difference is 1"),
        (FACTOR, {"expect": {"within": [-0.1, 0.1]}}, "No difference is 1"),
        (FACTOR, {"interval": {"range": [0, 9]}}, 'remove "range"'),
        (FACTOR, {"summary": "typical", "interval": T}, 'Choose from: "?exact'),
        (FACTOR | {"scale": "log"}, {}, "ratio"),
        (BEST, {"summary": "median"}, 'the mean or "typical"'),
        (BEST | {"kind": "wins", "scale": "ratio"}, {}, "scale"),
        ({"kind": "difference", "of": FACTOR, "minus": LEAD}, {}, "both sides"),
        ({"kind": "ratio", "of": FACTOR, "over": FACTOR}, {}, "within a ratio"),
    ],
)
def test_refusals(statistic, fields, words):
    with pytest.raises(InputError, match=words):
        record(statistic, **fields)


@pytest.mark.parametrize("statistic", [FACTOR, BEST | {"scale": "ratio"}])
@pytest.mark.parametrize("value", [0, -1])
def test_a_value_that_is_not_positive_is_refused_by_name(statistic, value):
    spoilt = pl.when(instance="d07", model="b").then(value).otherwise("sqrt_pehe")
    with pytest.raises(InputError, match=f'positive values, but the "sqrt_pehe" of "b" is {value} in "d07"'):
        record(statistic, TABLE.with_columns(sqrt_pehe=spoilt))


def test_published_summaries_and_holdouts_refuse_a_ratio():
    for data, unit in (({"summaries": {"spread": "se"}}, "published"), ({"predictions": "none.parquet"}, "row")):
        with pytest.raises(InputError, match='remove "scale"'):
            upliftstudy.check(spec(claim(FACTOR, unit=unit, expect=ABOVE_1), data=data), TABLE)
