import dataclasses

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

import upliftstudy
from tests import oracles
from tests.helpers import A_OVER_B, GAP, claim, mean_of, per_instance, results, spec
from upliftstudy import InputError
from upliftstudy.claims.identities import IDENTITIES
from upliftstudy.metrics import catalog
from upliftstudy.metrics.curve import Curve

QUICK = {"unit": "instance", "interval": {"method": "normal"}}


def ragged(seed, staged=False):
    """Many ties, missing values and missing rows, in no order."""
    random, table = np.random.default_rng(seed), results(4, seed=seed)
    if staged:
        table = table.with_columns(stage=pl.col("fold").replace_strict([0, 1], ["select", "evaluate"]))
    for name in ("qini", "policy_risk"):
        values = random.choice([0.1, 0.2, 0.3, np.nan], table.height)
        table = table.with_columns(pl.Series(name, values, nan_to_null=True))
    return table.sample(fraction=0.85, shuffle=True, seed=seed)


def assert_units(result, table, slow):
    values = {name: slow(rows.to_dicts()) for (name,), rows in table.group_by("instance")}
    assert dict(result.units().rows()) == approx({name: value for name, value in values.items() if value is not None})


@given(st.integers(0, 10_000), st.sampled_from(["alignment", "concordance", "winner_agreement"]))
def test_agreement_matches_a_slow_loop(seed, kind):
    table = ragged(seed)
    result = getattr(upliftstudy, kind)(table, metric="qini", reference="policy_risk", **QUICK)
    assert_units(result, table, lambda rows: oracles.agreement(rows, kind, "qini", "policy_risk"))


@given(
    st.integers(0, 10_000),
    st.sampled_from(["selector_value", "selector_gain", "selector_regret"]),
    st.sampled_from(["rotate", "same"]),
    st.booleans(),
)
def test_selectors_match_a_slow_loop(seed, kind, pick, staged):
    table = ragged(seed, staged)
    result = getattr(upliftstudy, kind)(table, selector="qini", objective="policy_risk", pick=pick, **QUICK)
    assert_units(result, table, lambda rows: oracles.selector(rows, kind, "qini", "policy_risk", pick))
    assert (result.assumptions["separate_people"] == "doubted") == (pick == "same" or not staged)
    assert sum(result.details["picks"][0]["shares"].values()) == approx(1)


def test_a_paired_gap_uses_the_same_models_on_both_sides():
    table = results().with_columns(qini=pl.when(pl.col("model") != "a").then("qini"))
    sides = [{"kind": "alignment", "metric": name, "reference": "sqrt_pehe"} for name in ("auuc", "qini")]
    expected = upliftstudy.difference(table, of=sides[0], minus=sides[1], where={"model": {"not": "a"}}, **QUICK)
    found = upliftstudy.paired_gap(table, metric="auuc", baseline="qini", reference="sqrt_pehe", **QUICK)
    assert found.units().equals(expected.units())
    assert '"qini" is lacking for "a" in 48' in " ".join(found.notes)


def test_one_incomplete_model_does_not_blank_the_rest():
    table = pl.DataFrame(
        {"instance": list("xyz") * 3, "model": list("AAABBBCCC"), "qini": [2, 3, 4, 3, 4, 5, 1, None, 2]}
    )
    with_b, with_c = (upliftstudy.model_difference(table, metric="qini", model="A", baseline=m, **QUICK) for m in "BC")
    assert (with_b.estimate, with_b.n_units, with_c.n_units) == (-1, 3, 2)
    assert 'Of 3 runs, "qini" is lacking for "C" in 1' in " ".join(with_c.notes)


def test_directions_turn_differences_but_not_means():
    table = results().with_columns(mine="sqrt_pehe")
    options = {"model": "a", "baseline": "e", **QUICK}
    lead = upliftstudy.model_difference(table, metric="sqrt_pehe", **options).estimate
    assert lead > 3
    assert upliftstudy.model_difference(table, metric="mine", metrics={"MINE": "higher"}, **options).estimate == -lead
    assert upliftstudy.mean(table, metric="mine", model="a", **QUICK).estimate == approx(
        table.filter(model="a")["mine"].mean()
    )


def test_instances_are_averaged_within_a_coarser_unit():
    table = per_instance([1, 2, 6, 10, 20], family=list("aaabc"))
    result = upliftstudy.mean(table, metric="qini", model="a", unit="family")
    assert result.units().rows() == [("a", 3), ("b", 10), ("c", 20)]


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ({"x": 1}, 1),
        ({"x": ["2", 3.0]}, 2),
        ({"x": {"not": [1]}}, 3),
        ({"x": {"min": 2, "max": 3}}, 2),
        ({"on": True}, 3),
    ],
)
def test_filters(where, kept):
    table = per_instance([1, 2, 3, 4], x=[1.0, 2.0, 3.0, None], on=["TRUE", "TRUE", "FALSE", "TRUE"])
    assert upliftstudy.mean(table, metric="qini", model="a", where=where, unit="instance").n_units == kept


def test_failed_rows_are_left_out_and_counted():
    table = per_instance([1, 2, 3, 99], status=["ok", None, "OK", "timeout"])
    result = upliftstudy.mean(table, metric="qini", model="a", unit="instance")
    assert result.estimate == 2 and '"a" in 1 (status "timeout")' in result.notes[0]


def test_summaries():
    assert mean_of([-1, 0, 1e-13, 2, 9, 11], summary="share_positive").estimate == 0.5
    assert mean_of([1, 2, 3, 4, 5, 6, 99], summary="median").tidy()["estimate", "method"].row(0) == (4, "exact")
    with pytest.raises(InputError, match="infinite"):
        mean_of([1, 2, float("inf")])


def test_composites_match_their_parts():
    table = results(12).with_columns(size=pl.col("instance").str.slice(1).cast(int))
    gaps = upliftstudy.check(spec(), table).units("gap")
    sizes, values = gaps["unit"].str.slice(1).cast(int).to_numpy(), gaps["value"].to_numpy()
    found = upliftstudy.correlation(table, of=GAP, covariate="size", unit="instance")
    assert found.estimate == approx(stats.spearmanr(values.round(9), sizes).statistic)
    sides = [GAP | {"where": {"size": rule}} for rule in ({"max": 4}, {"min": 5})]
    found = upliftstudy.contrast(table, of=sides[0], minus=sides[1], unit="instance", interval={"method": "t"})
    welch = stats.ttest_ind(values[sizes < 5], values[sizes >= 5], equal_var=False).confidence_interval()
    assert (found.conf_low, found.conf_high, found.n_units) == approx((*welch, 12))
    found = upliftstudy.ratio(table, of=GAP, over={"kind": "mean", "metric": "size", "model": "a"}, unit="instance")
    assert found.estimate == approx(values.mean() / 5.5)


def test_yardsticks_are_no_candidates_and_shared_people_are_noted(jobs):
    options = {"selector": "policy_risk", "objective": "policy_risk", **QUICK}
    result = upliftstudy.selector_gain(jobs, **options)
    assert result.estimate == upliftstudy.selector_gain(jobs.filter(~pl.col("yardstick")), **options).estimate
    assert "treat_all" not in result.details["picks"][0]["shares"]
    assert "share people" in " ".join(result.notes)
    with pytest.raises(InputError, match="one repeat"):
        upliftstudy.selector_gain(jobs, where={"repeat": 0}, **options)


def test_neither_row_order_nor_other_claims_change_a_result():
    alone = upliftstudy.check(spec(), results()).tidy()
    shuffled = results().sample(fraction=1, shuffle=True, seed=3)
    assert upliftstudy.check(spec(claim(A_OVER_B, id="first"), claim()), shuffled).tidy().tail(1).equals(alone)
    reseeded = upliftstudy.check(spec(seed=1), results()).tidy()
    assert reseeded["estimate"].equals(alone["estimate"])
    assert not reseeded["conf_low"].equals(alone["conf_low"])


def test_variants_replace_whole_fields_and_groups_widen():
    vary = {"all": {"where": {}}, "few": {}, "level": {"level": "mechanism"}}
    varied = claim(where={"instance": ["d0", "d1", "d2"]}, vary=vary, group="g")
    found = upliftstudy.check(spec(varied), results()).tidy()
    assert found["id", "n_units"].rows() == [("gap/all", 8), ("gap/few", 3), ("gap/level", 3)]
    alone = upliftstudy.check(spec(claim(interval={"confidence": 1 - 0.05 / 3})), results()).tidy()
    assert found["confidence", "conf_low"].row(0) == approx(alone["confidence", "conf_low"].row(0))


def identities(seed=0):
    claims = [
        claim({"kind": "identity", "name": name}, id=name, level="identity", unit=None, expect=None)
        for name in IDENTITIES
    ]
    return dict(upliftstudy.check(spec(*claims, seed=seed)).tidy()["id", "verdict"].rows())


@pytest.mark.parametrize("seed", range(5))
def test_the_identities_hold(seed):
    assert set(identities(seed).values()) == {"pass"}


def test_a_broken_qini_curve_fails_its_identity(monkeypatch):
    monkeypatch.setattr(Curve, "qini", property(lambda curve: curve.treated_sum - curve.control_sum))
    assert identities()["qini_is_weighted_auuc"] == "fail"


@pytest.mark.parametrize(
    ("name", "broken", "identity"),
    [
        ("qini", lambda curve, _: curve.area(curve.qini), "qini_is_weighted_auuc"),
        ("qini", lambda curve, _: curve.area(curve.qini), "score_decomposition"),
        ("qini", lambda curve, _: curve.area(curve.treated_sum - curve.control_sum), "affine_invariance"),
        ("policy_risk", lambda model: 0.5, "rank_invariance"),
    ],
)
def test_a_broken_metric_fails_its_identity(monkeypatch, name, broken, identity):
    changed = [dataclasses.replace(one, compute=broken) if one.name == name else one for one in catalog.METRICS]
    monkeypatch.setattr(catalog, "METRICS", changed)
    monkeypatch.setattr("upliftstudy.claims.identities.METRICS", changed)
    assert identities()[identity] == "fail"


@pytest.mark.parametrize(
    ("model", "rival", "verdict"),
    [("a", [1, 2, 3, 4], "pass"), ("b", [1, 2, 3, 4], "fail"), ("a", [8, 6, 4, 2], "fail")],
)
def test_an_example_passes_only_on_a_strict_lead(model, rival, verdict):
    rows = {"treatment": [1, 0, 1, 0], "outcome": [1, 0, 0, 0]}
    example = {"kind": "example", "rows": rows, "scores": {"a": [4, 3, 2, 1], "b": rival}, "prefers": {"qini": model}}
    assert (
        upliftstudy.check(spec(claim(example, level="identity", unit=None, expect=None))).tidy()["verdict"][0]
        == verdict
    )


@pytest.mark.parametrize(
    ("role", "name", "typed"), [("model", "a", "A"), ("model", "a", "\uff41"), ("instance", "d0", "d0.")]
)
def test_one_name_typed_in_two_ways_is_pointed_out(role, name, typed):
    def notes(table):
        return " ".join(upliftstudy.paired_gap(table, **fields, unit="instance").notes)

    fields = {key: value for key, value in GAP.items() if key != "kind"}
    mistyped = results().with_columns(
        pl.when(repeat=0).then(pl.col(role).replace(name, typed)).otherwise(role).alias(role)
    )
    assert f"separate {role}s" in notes(mistyped) and typed in notes(mistyped)
    assert "separate" not in notes(results())


def test_one_number_spelt_in_two_ways_is_pointed_out():
    table = pl.DataFrame({"instance": ["100000", "1e+05", "2", "3"], "model": "a", "qini": [1, 2, 4, 3]})
    assert '"100000", "1e+05" differ' in upliftstudy.mean(table, metric="qini", model="a", unit="instance").notes[0]
