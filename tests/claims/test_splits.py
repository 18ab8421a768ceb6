"""`unit: split`."""

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import stats

import upliftstudy
from tests.helpers import A_OVER_B, claim, results, spec, write_spec
from upliftstudy import InputError

FOLDS = results(1, repeats=3, folds=5).drop("instance")
SEEDS = results(1, repeats=8, folds=1).drop("instance", "fold")
FOLD, REPEAT = pl.col("fold"), pl.col("repeat")


def lead(table, **options):
    return upliftstudy.model_difference(table, metric="qini", model="a", baseline="b", **{"unit": "split"} | options)


def resampled_t(table, r):
    values = (table.filter(model="a")["qini"] - table.filter(model="b")["qini"]).to_numpy()
    error = values.std(ddof=1) * np.sqrt(1 / len(values) + r)
    return approx(stats.t.interval(0.95, len(values) - 1, values.mean(), error))


@pytest.mark.parametrize("version", [1, 2])
def test_folds_give_their_own_share_and_random_splits_need_one(version):
    found = lead(FOLDS.sample(fraction=1, shuffle=True, seed=0), version=version)
    assert (found.method, found.n_units, found.details["test_share"]) == ("refit_t", 15, 0.2)
    assert (found.conf_low, found.conf_high) == resampled_t(FOLDS, 2 * 0.2 / 0.8)
    found = lead(SEEDS, version=version, interval={"test_share": 0.3, "method": "corrected_t"})
    assert (found.conf_low, found.conf_high) == resampled_t(SEEDS, 0.3 / 0.7)


@pytest.mark.parametrize(("share", "r"), [(0.2, 4), (0.6, 3)])
def test_a_metric_against_the_truth_has_the_luck_of_the_rows_that_are_fitted(share, r):
    found = lead(FOLDS, metrics={"qini": {"better": "higher", "truth": True}}, interval={"test_share": share})
    assert (found.conf_low, found.conf_high) == resampled_t(FOLDS, r)


def test_a_rank_stays_within_its_range():
    found = upliftstudy.rank(
        SEEDS.filter(REPEAT < 3), metric="qini", model="a", unit="split", interval={"test_share": 0.9}
    )
    assert (found.conf_low, found.conf_high) == (1, SEEDS["model"].n_unique())


def test_the_share_survives_filters_failures_and_folds_numbered_straight_on():
    failed = FOLDS.with_columns(status=pl.when(FOLD == 4).then(pl.lit("error")))
    for found in (lead(FOLDS, where={"fold": {"max": 3}}), lead(failed)):
        assert (found.conf_low, found.conf_high) == resampled_t(FOLDS.filter(FOLD < 4), 0.5)
    assert "Uses 12 of 15 splits" in " ".join(found.notes)
    assert lead(FOLDS.with_columns(FOLD + 5 * REPEAT)).details["test_share"] == 0.2


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (SEEDS, {}, "test_share: 0.3"),
        (SEEDS.rename({"repeat": "seed"}), {}, "columns: {repeat: seed}"),
        (FOLDS.filter((FOLD < 3) | (REPEAT > 0)), {}, "from 3 to 5 folds"),
        (FOLDS.with_columns(pl.when(FOLD > 0).then(FOLD)), {}, "the fold is missing in data row 1"),
        (results(), {}, 'the instances "d0", "d1"'),
        (FOLDS, {"interval": {"method": "t"}}, "the method is refit_t or corrected_t"),
        (FOLDS, {"summary": "median"}, "no summary"),
        (results(), {"unit": "fold"}, "unit: split"),
    ],
)
@pytest.mark.parametrize("version", [1, 2])
def test_refusals(table, options, message, version):
    with pytest.raises(InputError, match=message):
        lead(table, version=version, **options)


def test_selectors_and_operands_on_two_samples_are_refused():
    with pytest.raises(InputError, match="on splits of one sample the kinds are"):
        upliftstudy.selector_gain(FOLDS, selector="qini", objective="auuc", unit="split")
    of, minus = (A_OVER_B | {"where": {"instance": name}} for name in ("d0", "d1"))
    with pytest.raises(InputError, match="is for one sample"):
        upliftstudy.difference(results(), of=of, minus=minus, unit="split")


def test_a_column_named_split_stays_the_unit_in_version_1():
    table = results().with_columns(split="instance")
    assert lead(table, version=1).estimate == lead(table, unit="Split").estimate
    assert lead(table, version=1).n_units == 8
    with pytest.raises(InputError, match=r"is for one sample.*unit: Split"):
        lead(table, version=2)
    assert lead(FOLDS.rename({"fold": "split"}), columns={"fold": "split"}).conf_low == lead(FOLDS).conf_low


@pytest.mark.parametrize(
    "statistic",
    [
        {"kind": "rank", "metric": "qini", "model": "a"},
        {"kind": "best", "metric": "qini", "model": "a"},
        {"kind": "alignment", "metric": "qini", "reference": "sqrt_pehe"},
    ],
)
def test_a_split_gives_a_value_as_an_instance_would(statistic):
    as_instances = FOLDS.with_columns(instance=5 * REPEAT + FOLD).drop("repeat", "fold")
    plain = upliftstudy.check(spec(claim(statistic, interval={"method": "t"})), as_instances).tidy()
    result = upliftstudy.check(spec(claim(statistic, unit="split")), FOLDS, stress=True)
    assert result.tidy()["estimate"].item() == approx(plain["estimate"].item())
    assert result.tidy()["conf_low"].item() < plain["conf_low"].item()
    assert "for a test share of 0.2" in result.render("html")


def test_splits_and_instances_share_a_spec(cli):
    one = claim(A_OVER_B, id="one", unit="split", where={"instance": "d3"}, planned={"units": 6})
    found = cli("check", write_spec(one, claim(A_OVER_B)), "--format", "json").json["claims"]
    assert [(row["method"], row["n_units"]) for row in found] == [("refit_t", 6), ("guarded", 8)]
    assert found[0]["details"]["deviations"] == []


@pytest.mark.parametrize(("fixed", "status"), [(0.1234, "doubted"), (0.0, "allowed_for")])
def test_a_model_that_never_moves_shows_that_the_splits_are_one(fixed, status):
    table = SEEDS.with_columns(qini=pl.when(model="b").then(fixed).otherwise("qini"))
    assert lead(table, interval={"test_share": 0.3}).assumptions["independent_units"] == status


@pytest.mark.parametrize("column", ["run", "Iteration", "train_size"])
def test_runs_and_training_sizes_are_no_independent_instances(column):
    found = lead(SEEDS.rename({"repeat": column}), unit="instance", columns={"instance": column})
    assert found.assumptions["independent_units"] == "doubted"
