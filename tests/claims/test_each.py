"""Claims with `each`: every combination is the plain claim that it stands for, and the one row is no kinder."""

import itertools
import json
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from pytest import approx

import upliftstudy
from tests.helpers import A_OVER_B, ROOT, claim, per_instance, results, spec, trial, write_spec
from upliftstudy import InputError
from upliftstudy.inference.random_effects import random_effects

T = {"method": "t"}
MEAN = {"kind": "mean", "metric": "qini", "model": "a"}
NOISE = np.array([-1.5, -1, -0.5, 0, 0.5, 1, 1.5])  # Its t interval is ±0.999.


def families(*centres, **columns):
    values = np.concatenate([centre + NOISE for centre in centres])
    return per_instance(values, family=np.repeat([f"f{place}" for place in range(len(centres))], len(NOISE)), **columns)


def by_family(table, **options):
    options = {"expect": {"above": 0}, "interval": T, "unit": "instance", "each": {"by": "family"}} | options
    return upliftstudy.mean(table, metric="qini", model="a", **options)


def test_each_combination_is_its_plain_claim_and_the_row_is_the_weakest():
    table, wheres = results(), {"all": {}, "few": {"model": {"not": ["e"]}}}
    shared = {"baseline": "qini", "reference": "sqrt_pehe", "unit": "instance", "expect": {"above": -2}}
    each = {"metric": ["auuc", "policy_risk"], "where": wheres, "interval.method": ["t", "percentile"]}
    found = upliftstudy.paired_gap(table, metric="auuc", where={"repeat": [0, 1]}, each=each, **shared)
    plain = {
        f"{metric}/{where}/{method}": upliftstudy.paired_gap(
            table, metric=metric, where={"repeat": [0, 1]} | wheres[where], interval={"method": method}, **shared
        )
        for metric, where, method in itertools.product(*each.values())
    }
    assert [(one["name"], one["conf_low"]) for one in found.details["each"]] == [
        (name, one.conf_low) for name, one in plain.items()
    ]
    weakest = min(plain, key=lambda name: plain[name].conf_low)
    assert (found.details["weakest"], found.conf_high, found.verdict) == (weakest, plain[weakest].conf_high, "pass")


@pytest.mark.parametrize(
    ("last", "evidence", "held"),
    [(1.1, "supported", 3), (0.9, "inconclusive", 2), (-1.1, "inconclusive", 2), (-1.5, "contradicted", 2)],
)
def test_a_pass_needs_no_adjustment_and_a_contradiction_needs_bonferronis(last, evidence, held):
    found = by_family(families(5, 4, last))
    assert (found.evidence, found.details["held"], found.details["weakest"]) == (evidence, held, "f2")
    assert (found.conf_low, found.confidence) == approx((last - 0.999, 0.95), abs=1e-3)


def test_a_narrow_contradiction_counts_though_a_wide_interval_is_the_weakest():
    table = families(5, -3, 0).with_columns(pl.col("qini") * pl.when(family="f2").then(50).otherwise(1))
    found = by_family(table)
    assert (found.evidence, found.details["weakest"], found.details["contradicted_by"]) == ("contradicted", "f2", "f1")


def test_a_group_without_an_interval_is_the_weakest_and_is_not_passed_over():
    few = by_family(families(5, 5, 5).head(16))
    assert (few.evidence, few.details["weakest"], "pooled" in few.details) == ("not_evaluable", "f2", False)
    failed = by_family(families(5, 5, 5).with_columns(status=pl.when(family="f1").then(pl.lit("error"))))
    assert (failed.verdict, failed.details["weakest"]) == ("fail", "f1")


def test_the_weakest_of_a_claim_with_two_bounds_is_on_either_side():
    assert by_family(families(0, -1, 2), expect={"within": (-4, 4)}).details["weakest"] == "f2"
    assert by_family(families(0, -3, 2), expect={"within": (-5, 5)}).details["weakest"] == "f1"


def test_groups_are_pooled_only_if_they_are_independent():
    table = families(1, 3, 2, 6)
    expected = random_effects(np.array([1.0, 3, 2, 6]), np.full(4, NOISE.std(ddof=1) / np.sqrt(7)), 0.95)
    pooled = by_family(table).details["pooled"]
    assert (pooled["estimate"], pooled["tau"]) == approx((3, expected.tau))
    assert (pooled["prediction_low"], pooled["prediction_high"]) == approx(expected.prediction.bounds)
    studies = table.rename({"family": "study"}).with_columns(instance=pl.int_range(28) % 7)
    shared = by_family(studies, each={"by": "study"})
    assert (shared.details["held"], "pooled" in shared.details) == (4, False)
    assert "share units" in " ".join(shared.notes)


def test_groups_follow_the_filters_in_natural_order():
    table = families(5, 5, 5, 5, n=np.repeat([100, 20, 3, 7], 7))
    found = by_family(table, each={"by": "n"}, where={"n": {"not": [7]}})
    assert [one["choices"] for one in found.details["each"]] == [{"n": "3"}, {"n": "20"}, {"n": "100"}]


def test_a_varied_field_may_be_left_out_and_a_group_widens_every_combination(cli):
    varied = claim({"kind": "mean", "metric": "qini"}, each={"model": ["a", "b"]}, group="g", interval=T)
    [row, _] = cli("check", write_spec(varied, claim(id="other", group="g")), "--format", "json").json["claims"]
    alone = upliftstudy.mean(results(), metric="qini", model="a", unit="instance", interval=T | {"confidence": 0.975})
    assert row["details"]["each"][0]["conf_low"] == approx(alone.conf_low)


def test_a_size_off_plan_in_any_combination_is_told():
    found = by_family(families(2, 9, 9).head(20), planned={"units": 7})
    assert (found.details["weakest"], found.details["deviations"]) == ("f0", ["in f2, planned 7 units, found 6"])


def test_stress_looks_at_every_combination(cli):
    def flips(*centres):
        name = write_spec(claim(MEAN, each={"by": "family"}, interval=T), table=families(*centres))
        return cli("check", name, "--stress", "--format", "json").json["claims"][0]["details"]["stress"]["units"][
            "flips"
        ]

    assert {name.split(" in ")[1] for name in flips(1.02, 1.05, 9)} == {"f0", "f1"}
    assert flips(0.95, 9, 9) and not flips(0.95, 0.95, 9)  # No one unit can mend two families.


def test_segments_of_a_holdout(cli):
    trial(1500).with_columns(region=pl.col("store") % 3).write_csv("p.csv")
    data = {"predictions": "p.csv", "treatment": "t", "outcome": "y", "scores": ["good"]}
    shared = {"statistic": MEAN | {"model": "good", "metric": "auuc"}, "unit": "row", "interval": {"replicates": 100}}
    name = write_spec(claim(each={"by": "region"}, **shared), claim(id="one", where={"region": 1}, **shared), data=data)
    whole, one = cli("check", name, "--format", "json").json["claims"]
    assert whole["details"]["each"][1]["conf_low"] == one["conf_low"]
    assert whole["details"]["pooled"]["conf_low"] < whole["details"]["pooled"]["estimate"]


@pytest.mark.parametrize(
    ("each", "says"),
    [
        ({"refrence": ["auuc"]}, 'kind "model_difference" has a field "refrence"'),
        ({"metric": ["qini", "aucc"], "baseline": ["b", "c"]}, '"gap (aucc/b)": no column "aucc"'),
        ({"baseline": ["b", "a"]}, '"gap (a)"'),
        ({"by": "fold"}, '"fold" cannot be "by": it must be constant within an instance'),
        ({"by": "model"}, '"model" cannot be "by"'),
        ({"by": "famly"}, 'no column "famly"'),
        ({"by": "half"}, "missing in 120 rows"),
        ({"by": {"a": "b"}}, '"by" names a column'),
        ({"metric": []}, '"metric" has no choices'),
        ({"metric": ["qini", "qini"]}, '"qini" twice'),
        ({"metric": ["qini"], "statistic.metric": ["auuc"]}, "varied twice"),
        ({"about": ["sample", "population"]}, '"about" cannot vary'),
        ({"by": "metric", "metric": ["qini"]}, "both a field and the column"),
        ({"id": ["x"]}, '"id" cannot vary'),
        ({"interval.method": ["t", "corrected_t"]}, "corrected_t"),
        (["metric"], "expected fields"),
        ({"where.repeat": list(range(80)), "where.fold": list(range(80))}, "limit of 5,000"),
        ({"by": "instance", "expect.above": list(range(700))}, "limit of 5,000"),
    ],
)
def test_bad_input_is_refused_by_name_and_once(cli, each, says):
    table = results().with_columns(half=pl.when(pl.col("instance") < "d4").then(1))
    done = cli("check", write_spec(claim(A_OVER_B, each=each), table=table))
    done.refuses(says)
    assert done.err.count("spec.yaml") == 1


def test_python_refuses_alike():
    with pytest.raises(InputError, match='a field "baseline"'):
        by_family(families(1, 2), each={"baseline": ["b"]})


def test_python_may_leave_out_a_varied_field():
    found = upliftstudy.mean(results(), metric="qini", each={"model": ["a", "b"], "unit": ["instance"]})
    assert found.combinations()["model"].to_list() == ["a", "b"]


def test_power_has_a_row_for_each_combination(cli):
    table, shared = families(0.5, 2), {"statistic": MEAN, "interval": T}
    name = write_spec(
        claim(each={"by": "family"}, **shared), claim(id="f1", where={"family": "f1"}, **shared), table=table
    )
    weak, strong, plain = cli("power", name, "--format", "json").json["claims"]
    assert (weak["id"], strong["id"], strong["power"]) == ("gap (f0)", "gap (f1)", plain["power"])
    assert weak["n_for_80"] > strong["n_for_80"] and "every combination" in weak["notes"][-1]
    assumed = cli("power", name, "--claim", "gap", "--mean", "1", "--sd", "2", "--format", "json").json["claims"]
    assert [row["id"] for row in assumed] == ["gap"]


def registered(cli, **fields):
    name = write_spec(claim(A_OVER_B, **fields))
    return cli("check", name, "--format", "json").json["claims"][0]


def test_the_choices_are_registered_but_not_their_order(cli):
    each = {"baseline": ["b", "e"], "where": {"all": {}, "two": {"repeat": [0, 1]}}, "summary": ["mean", "median"]}
    first = registered(cli, each=each)
    assert cli("register", "spec.yaml").status == 0
    reordered = {"summary": ["median", "mean"], "where": {"two": {"repeat": [1, 0]}, "all": {}}, "baseline": ["e", "b"]}
    assert "amendments" not in registered(cli, each=reordered)["details"]
    fewer = registered(cli, each=each | {"baseline": ["e"]})
    assert fewer["registration"] == "amended"
    assert fewer["details"]["amendments"][0].startswith("each.baseline.b was")
    kept = fewer["details"]["as_first_registered"]
    assert (kept["conf_low"], kept["details"]["held"]) == (first["conf_low"], first["details"]["held"])
    assert len({one["method"] for one in kept["details"]["each"]}) == 2


def test_registered_combinations_keep_their_methods(cli, monkeypatch):
    each = {"baseline": ["b", "e"]}
    first = registered(cli, each=each)
    cli("register", "spec.yaml")
    monkeypatch.setattr(type(upliftstudy.spec.designs.INSTANCES), "default_method", lambda *_: "normal")
    later = registered(cli, each=each)
    assert (later["method"], later["registration"]) == (first["method"], "registered")


def test_a_result_becomes_a_spec_that_gives_it_again(cli):
    results().write_csv("t.csv")
    each = {"model": np.array(["a", "b"]), "interval": {"t": upliftstudy.Interval(method="t")}}
    found = upliftstudy.mean("t.csv", metric="qini", model="a", unit="instance", each=each, expect={"above": -9})
    found.to_spec("s.yaml")
    assert json.loads(upliftstudy.check("s.yaml").render("json"))["claims"][0]["details"] == found.details


def test_only_a_random_effects_summary_waits_for_statsmodels(tmp_path):
    values = spec(claim(A_OVER_B | {"model": "s_learner"}, each={"baseline": ["t_learner", "x_learner"]}))
    values["data"] = {"path": str(ROOT / "studies/acic2016")}
    code = f"import sys, upliftstudy; upliftstudy.check({values!r}).summary(); print('statsmodels' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"
