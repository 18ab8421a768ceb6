import tracemalloc

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy.sparse import random_array

import upliftstudy
from tests.helpers import TABLE_B, claim, spec, trial, write_spec
from upliftstudy import InputError
from upliftstudy.holdout import draws
from upliftstudy.holdout.ranking.resampled_metrics import resampled_columns, resampled_metrics
from upliftstudy.metrics.catalog import all_metrics, column_of
from upliftstudy.metrics.evaluation import Evaluation
from upliftstudy.metrics.sample import Sample
from upliftstudy.predictions.predictions import Predictions

COLUMNS = {"treatment": "t", "outcome": "y", "scores": ["good", "noise"]}
FLAGS = ("--treatment", "t", "--outcome", "y", "--score", "good", "--score", "noise")


def compare(table=None, **options):
    return upliftstudy.compare(trial() if table is None else table, **COLUMNS | {"replicates": 200} | options)


def test_estimates_are_those_of_score_whatever_the_seed():
    table = trial().with_columns(e=0.3 + pl.col("store") / 200, rct=pl.col("store") > 9)
    roles = {"propensity": "e", "adjust": "tau", "effect": "tau", "randomized": "rct"}
    scores = (
        upliftstudy.score(table, **COLUMNS, **roles).tidy().drop("ece").unpivot(index="model", variable_name="metric")
    )
    found = compare(table, seed=5, **roles).tidy().join(scores, on=["model", "metric"])
    assert found.height == scores.height
    assert found["estimate"].to_list() == approx(found["value"].to_list())
    assert ((found["conf_low"] < found["estimate"]) & (found["estimate"] < found["conf_high"])).all()


@pytest.mark.parametrize("digits", [1, 9])
@pytest.mark.parametrize("roles", ["", "propensity", "propensity weight mu0 mu1 adjust"])
def test_a_replicate_equals_scoring_the_resampled_rows(digits, roles):
    t, y, score, tau = (trial(19_000)[name].to_numpy() for name in ("t", "y", "good", "tau"))
    columns = {"propensity": 0.4 + tau / 3, "weight": 1 + tau, "mu0": tau / 2, "mu1": tau, "adjust": tau / 3}
    sample = Sample(t > 0, y * 1.0, effect=tau, **{role: columns[role] for role in roles.split()})
    holdout = Predictions({"m": score.round(digits)}, sample)
    probe, counts = resampled_metrics(holdout, ["m"], resampled_columns(sample, [30])), next(draws.draws(19_000, 30, 0))
    times = counts.of_group[counts.group_of_row].astype(int)
    found, rows = probe.resampled(counts), [np.repeat(np.arange(19_000), drawn) for drawn in times.T]
    slow = [all_metrics(Evaluation(holdout.scores["m"][drawn], sample.take(drawn)), [30]) for drawn in rows]
    for name in found.keys() - {"qini_interleaving"}:
        if isinstance(name, str):
            expected = np.array([one[name] for one in slow])
            assert np.std(found[name][:, 0] - expected) < 0.3 * expected.std(), name


def test_random_groups_give_the_same_intervals(monkeypatch):
    usual = compare(replicates=2000).tidy()
    monkeypatch.setattr(draws, "MOST_UNGROUPED", 0)
    quick = compare(replicates=2000).tidy()
    widths = [(one["conf_high"] - one["conf_low"]).to_list() for one in (usual, quick)]
    assert widths[0] != widths[1] == approx(widths[0], rel=0.1)


@pytest.mark.parametrize("density", [0.01, 1])
def test_sums_over_groups_equal_sums_over_their_units(density):
    terms, counts = random_array((3, 6000), density=density, format="csr", rng=0), next(draws.draws(6000, 7, 0))
    assert counts.sum(terms) == approx(terms.toarray() @ counts.of_group[counts.group_of_row])


def test_a_cluster_drawn_twice_counts_twice():
    sample = Sample(np.array([True, False, True]), np.array([0.5, 0, 0]), effect=np.zeros(3))
    probe = resampled_metrics(
        Predictions({"m": np.array([1.0, 4, 10])}, sample, clusters=np.arange(3)), ["m"], [column_of("ate_error")]
    )
    assert probe.resampled(draws.Counts(np.array([[2.0], [0], [1]]), np.arange(3)))["ate_error"].item() == approx(4)


def test_copying_rows_within_clusters_adds_no_certainty():
    table = trial(1500).with_row_index("person")
    options = (
        {"table": table},
        {"table": pl.concat([table] * 4), "cluster": "person"},
        {"table": pl.concat([table] * 4), "assume": "independent_units"},
    )
    widths = [
        compare(**one).tidy().filter(metric="uplift_at_50").select(pl.col("conf_high") - pl.col("conf_low"))[0, 0]
        for one in options
    ]
    assert widths[1:] == approx([widths[0], widths[0] / 2], rel=0.2)


def test_row_order_and_layout_change_nothing():
    expected = compare().render("json")
    assert compare(trial().sample(fraction=1, shuffle=True, seed=1)).render("json") == expected
    long = trial().unpivot(["good", "noise"], index=["t", "y"])
    assert compare(long, scores="value", model="variable").render("json") == expected
    with pytest.raises(InputError, match="same people"):
        compare(long.sort("variable", "value"), scores="value", model="variable")


def test_a_rule_against_itself_shares_its_wins():
    result = compare(trial().with_columns(twin=2 * pl.col("good")), scores=["good", "twin", "noise"])
    assert result.tidy("winners").filter(metric="auuc_gain")["share"].to_list() == [0.5, 0.5, 0]
    assert result.tidy("differences").filter(metric="auuc_gain").row(0)[1:] == ("good", "twin", 0, None, None)
    assert result.verdict["contenders"] == ["good", "twin"]


def test_verdicts():
    assert compare().verdict["text"].startswith("Ship good: it ranks best. good is shown to beat random targeting.")
    useless = compare(trial().with_columns(good=pl.col("store")))
    assert useless.verdict["model"] is None
    assert "No model is shown to beat random targeting" in useless.verdict["text"]
    assert compare(adjust="tau").verdict["metric"] == "auuc_gain_residual"
    assert (
        compare(trial().with_columns(e=0.5), propensity="e", goal="budget", at=20).verdict["metric"]
        == "uplift_at_20_weighted"
    )


def test_the_winners_interval_is_wider_for_having_been_picked():
    noises = {f"n{seed}": trial(seed=seed)["noise"] for seed in range(1, 6)}
    result = compare(trial().with_columns(**noises), scores=["good", *noises])
    alone, picked = result.tidy().filter(metric="auuc_gain").row(0, named=True), result.verdict["lead_over_random"]
    assert 1.25 < (picked["conf_high"] - picked["conf_low"]) / (alone["conf_high"] - alone["conf_low"]) < 1.45


def test_profit_at_a_budget_and_at_a_threshold():
    budget = compare(goal="budget", at=30, value=10, cost=2)
    uplift = budget.tidy().filter(metric="uplift_at_30", model="good")["estimate"].item()
    assert budget.verdict["profit"]["estimate"] == approx(0.3 * (10 * uplift - 2))
    verdict = compare(trial(40_000), goal="threshold", value=10, cost=2).verdict
    # Effects are uniform from -0.1 to 0.5, so the best rule treats the half above 0.2, for a profit of 0.75 each.
    assert (verdict["threshold"], verdict["share_treated"]) == approx((0.2, 0.5), abs=0.1)
    assert verdict["profit"]["conf_low"] < 0.75 < verdict["profit"]["conf_high"]
    assert compare(goal="threshold", cost=5).verdict["threshold"] is None


def test_a_policy_that_is_shown_to_lose_is_not_shipped(cli):
    trial().write_csv("p.csv")
    options = ("--goal", "budget", "--at", 20, "--value", 10, "--cost", 9, "--replicates", 200, "--format", "json")
    verdict = cli("compare", "p.csv", *FLAGS, *options).json["verdict"]
    assert verdict["profit"]["conf_high"] < 0 < verdict["lead_over_random"]["conf_low"]
    assert (verdict["action"], verdict["model"], verdict["leader"]) == ("treat_none", None, "good")
    assert verdict["text"].startswith("Treat no one.")


def test_people_listed_in_each_repeat_get_no_verdict_unless_they_are_the_clusters(cli):
    trial(1500).with_row_index("row").join(pl.DataFrame({"repeat": [0, 1]}), how="cross").write_csv("p.csv")
    command = ("compare", "p.csv", *FLAGS, "--replicates", 100, "--format", "json")
    assert "--cluster row" in cli(*command).json["verdict"]["text"]
    assert cli(*command, "--cluster", "row").json["verdict"]["action"] == "ship"


def test_the_printed_threshold_treats_the_rows_that_it_claims():
    table = trial().with_columns(good=pl.when(pl.col("tau") > 0.2).then(0.4567896).otherwise(0.45671))
    verdict = compare(table, goal="threshold", cost=0.2).verdict
    assert "at least 0.45678." in verdict["text"]
    assert (table["good"] >= verdict["threshold"]).mean() == approx(verdict["share_treated"])


def test_a_model_that_cannot_be_judged_is_not_shipped():
    verdict = compare(trial().with_columns(noise="t"), goal="budget", at=30, assume="randomized").verdict
    assert (verdict["model"], verdict["contenders"]) == ("good", ["good"])


def test_diverging_metrics_are_called_unstable():
    t, y = [0, 0, 0, 1, 1, 1, 0, 1, 0, 1, 0, 0], [0, 0, 40, 1, 0, 2, 0, 2, 0, 2, 0, 0]
    good, noise = [6, 4, 8, 3, 1, 10, 9, 11, 2, 7, 12, 5], [2, 4, 9, 5, 11, 3, 10, 7, 12, 1, 8, 6]
    result = compare(pl.DataFrame({"t": t, "y": y, "good": good, "noise": noise}))
    assert result.agreement["unstable"]
    assert "the winner is unstable" in " ".join(result.summary(all=True).split())
    assert not compare().agreement["unstable"]


@pytest.mark.parametrize(
    ("table", "options", "words"),
    [
        (trial(150), {}, "Few events"),
        (trial().with_columns(pl.col("store") % 8), {"cluster": "store"}, "Few clusters"),
        (trial().with_columns(e=(pl.col("store") + 0.1) / 61), {"propensity": "e"}, "effective sample size"),
        (trial().with_columns(e=0.4 + pl.col("store") / 300), {"propensity": "e"}, "unweighted curves"),
    ],
)
def test_warnings(table, options, words):
    assert words in " ".join(compare(table, **options).warnings)


def test_a_sound_trial_has_no_warning():
    assert compare().warnings == []


def test_the_drawn_curve_integrates_to_the_number():
    result = upliftstudy.compare(TABLE_B.with_columns(-pl.col("s")), treatment="t", outcome="y", scores="s")
    curve, chance = result.plot("gain").axes[0].lines
    areas = [np.trapezoid(line.get_ydata(), line.get_xdata()) for line in (curve, chance)]
    assert areas[0] - areas[1] == approx(-1.75) == result.tidy().filter(metric="auuc_gain")["estimate"].item()
    assert len(result.plot().axes) == 5


def test_memory_does_not_grow_with_the_replicates():
    peaks, table = [], trial(300)
    for replicates in (200, 200, 6000):
        tracemalloc.start()
        compare(table, replicates=replicates)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.1 * peaks[1]


def test_the_command(cli):
    trial().write_csv("p.csv")
    assert cli("compare", "p.csv", *FLAGS, "--replicates", 200, "--format", "json").out == compare().render("json")
    assert cli("compare", "p.csv", *FLAGS, "--goal", "threshold", "--cost", 0.2, "--replicates", 100).out.startswith(
        "Ship good: treat "
    )
    cli("compare", "p.csv", *FLAGS, "--goal", "budget").refuses("--at")
    cli("compare", "p.csv", *FLAGS, "--output", "out.csv").refuses("another ending")
    cli("compare", "p.csv", *FLAGS, "--cost", 1).refuses("--goal")
    cli("compare", "p.csv", *FLAGS, "--cluster", "t").refuses("at least 3 clusters")
    cli("compare", "p.csv", *FLAGS, "--replicates", 10**9).refuses("replicates")


@pytest.mark.parametrize(("unit", "metric", "sign"), [("row", "uplift_at_30", 1), ("store", "policy_risk", -1)])
def test_claims_on_a_holdout_have_compares_intervals(unit, metric, sign):
    statistic = {"kind": "model_difference", "metric": metric, "model": "good", "baseline": "noise"}
    found = upliftstudy.check(spec(claim(statistic, unit=unit), data=COLUMNS), trial()).tidy()
    compared = (
        compare(cluster=None if unit == "row" else unit, replicates=1000).tidy("differences").filter(metric=metric)
    )
    assert found["conf_low", "conf_high"].row(0) == approx(sorted(sign * bound for bound in compared.row(0)[-2:]))
    assert found["n_units"].item() == (3000 if unit == "row" else 60)


def test_a_release_can_be_gated_on_a_claim_registered_before_the_trial(cli):
    statistic = {"kind": "model_difference", "metric": "uplift_at_30", "model": "good", "baseline": "noise"}
    data = {"predictions": "trial.csv", **COLUMNS}
    cli("register", write_spec(claim(statistic, unit="row"), data=data))
    trial().write_csv("trial.csv")
    done = cli("check", "spec.yaml", "--require-registered")
    assert (done.status, "[preregistered]" in done.out) == (0, True)
    assert cli("report", "spec.yaml", "--stress", "--output", "out").status == 0
    cli("check", write_spec(claim(statistic), data=data)).refuses('"row" or a cluster column')
    cli("check", write_spec(claim(unit="row"), data=data)).refuses("mean and model_difference")
    cli("check", write_spec(claim(statistic | {"metric": "ece"}, unit="row"), data=data)).refuses('no metric "ece"')
