import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import upliftstudy
from tests import oracles
from tests.helpers import TABLE_B, trial
from upliftstudy import InputError, metrics
from upliftstudy.metrics.evaluation import Evaluation
from upliftstudy.metrics.ranking import Ranking
from upliftstudy.metrics.sample import Sample
from upliftstudy.predictions import threads

ROW = st.tuples(st.integers(-4, 4), st.integers(0, 1), st.integers(-3, 9), st.sampled_from([0.1, 0.5, 0.7]))
TRIALS = st.lists(ROW, max_size=30).map(lambda rows: [(0, 0, 1, 0.5), (1, 1, 2, 0.3), *rows])


def frame(rows):
    return pl.DataFrame(rows, schema=["s", "t", "y", "e"], orient="row")


def scored(table, **options):
    return upliftstudy.score(table, treatment="t", outcome="y", scores="s", **options).tidy().row(0, named=True)


def assert_holds(found, expected, suffix=""):
    assert {name: found[name + suffix] for name in expected} == approx(expected, abs=1e-9)


@given(TRIALS, st.sampled_from(["average", "order"]))
def test_every_form_matches_the_slow_definition(rows, ties):
    s, t, y, e = map(list, zip(*rows, strict=True))
    plain, found = scored(frame(rows), ties=ties), scored(frame(rows), ties=ties, propensity="e", adjust="e")
    assert_holds(plain, oracles.ranking_metrics(s, t, y, ties) | oracles.policy_metrics(s, t, y, ties))
    assert_holds(found, oracles.policy_metrics(s, t, y, ties, e) | {"ece": oracles.ece(s, t, y)})
    for suffix, outcome, propensity in (("_weighted", y, e), ("_residual", np.subtract(y, e), None)):
        expected = oracles.ranking_metrics(s, t, outcome, ties, propensity)
        del expected["qini_interleaving"]
        assert_holds(found, expected, suffix)


@given(TRIALS)
def test_policy_risk_and_the_randomized_forms(rows):
    table = frame(rows).with_columns(pl.col("y") % 2, rct=pl.col("e") != 0.7)
    inside = table.filter("rct")
    assert scored(table, propensity="e")["policy_risk"] == approx(oracles.policy_risk(*(list(c) for c in table[:, :4])))
    found = scored(table, propensity="e", randomized="rct")
    assert found["policy_risk"] == approx(oracles.policy_risk(*(list(column) for column in inside[:, :3])))
    assert_holds(found, {name: scored(inside)[name] for name in ("qini", "auuc", "uplift_at_50")}, "_randomized")


@given(TRIALS, st.randoms())
def test_row_order_never_matters(rows, random):
    shuffled = random.sample(rows, len(rows))
    assert scored(frame(shuffled), propensity="e") == approx(scored(frame(rows), propensity="e"), abs=1e-9)


@given(st.lists(st.floats(-1e100, 1e100) | st.sampled_from([0.0, -0.0, 1.0, 1 + 1e-15]), min_size=1))
def test_the_quick_sort_is_the_stable_sort(scores):
    assert Ranking.of(np.array(scores)).order.tolist() == np.argsort(-np.array(scores), kind="stable").tolist()


def test_threads_change_no_result(monkeypatch):
    def both():
        options = {"treatment": "t", "outcome": "y", "scores": ["good", "noise"]}
        return upliftstudy.score(trial(), **options).summary(), upliftstudy.compare(trial(), **options).render("json")

    alone = both()
    monkeypatch.setattr(threads, "FEWEST_ROWS", 0)
    assert both() == alone


def test_the_best_threshold_is_the_least_risky_of_41_quantiles():
    s, t, y = (trial(400)[name].to_numpy() for name in ("good", "t", "y"))
    risks = [oracles.policy_risk(s, t, y, threshold=level) for level in np.quantile(s, np.linspace(0, 1, 41))]
    best = Evaluation(s, Sample(t > 0, y * 1.0)).best_threshold()
    assert oracles.policy_risk(s, t, y, threshold=best) == approx(min(risks))


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (TABLE_B.with_columns(s=1).sample(8, shuffle=True, seed=1), {"qini": 0, "uplift_at_50": 0.25}),
        (TABLE_B.with_columns(y=pl.Series([1, 0, 1, 0, 0, 1, 0, 1])), {"auuc_gain": 2}),
        (TABLE_B.with_columns(y=20 * pl.col("y") + 5), {"auuc_gain": 35}),
        (TABLE_B.with_columns(-pl.col("s")), {"auuc_gain": -1.75}),
        (pl.concat([TABLE_B, TABLE_B.filter(t=0), TABLE_B.filter(t=0)]), {"uplift_at_50": 1}),
    ],
    ids=["constant score", "no average effect", "continuous outcome", "reversed score", "unequal arms"],
)
def test_known_answers(table, expected):
    assert_holds(scored(table), expected)


def test_weights_remove_confounding():
    t, y, e = [1, 1, 1, 1, 0, 1, 0, 0, 0, 0], [10] * 5 + [2] * 5, [0.8] * 5 + [0.2] * 5
    table = pl.DataFrame({"t": t, "y": y, "e": e, "s": range(10)})
    result = upliftstudy.score(table, treatment="t", outcome="y", scores="s", propensity="e", at=100)
    assert result.tidy()["uplift_at_100", "uplift_at_100_weighted"].row(0) == approx((4.8, 0))
    assert "unweighted" in result.warnings[0]


def test_array_functions_equal_the_table():
    table = trial(300).with_columns(s="good", e=0.3 + pl.col("store") / 200)
    found, arrays = scored(table, propensity="e", effect="tau"), (table["s"], table["t"], table["y"])
    for name in ("qini", "auuc", "auuc_gain", "qini_interleaving", "ece"):
        assert getattr(metrics, name)(*arrays) == approx(found[name])
    for name, column in (("qini", "qini_weighted"), ("rate_autoc", "rate_autoc"), ("policy_risk", "policy_risk")):
        assert getattr(metrics, name)(*arrays, propensity=table["e"]) == approx(found[column])
    assert metrics.uplift_at(*arrays, 20) == approx(found["uplift_at_20"])
    assert metrics.sqrt_pehe(table["s"], table["tau"]) == approx(np.sqrt(((table["s"] - table["tau"]) ** 2).mean()))


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        (([1, np.nan], [0, 1], [0, 1]), "score is missing"),
        (([1, 2], [1, 2], [0, 1]), "neither 0 nor 1"),
        (([1, 2], [1, 1], [0, 1]), "no control rows"),
        (([1, 2], [0, 1], [0]), "expected 2"),
        (([], [], []), "no treated rows"),
    ],
)
def test_bad_arrays_are_refused(arrays, message):
    with pytest.raises(InputError, match=message):
        metrics.qini(*arrays)
