import math

import numpy as np
import pytest
import scipy.stats
from pytest import approx
from statsmodels.stats.power import TTestPower

import upliftstudy
from tests.helpers import GAP, claim, per_instance, results, spec, trial, write_spec

MEAN = {"kind": "mean", "metric": "qini", "model": "a"}
LATER = {"path": "later.csv"}


def power(cli, *arguments):
    (found,) = cli("power", *arguments, "--format", "json").json["claims"]
    return {row["n_units"]: row["power"] for row in found["power"]}, found


@pytest.mark.parametrize(("mean", "expect"), [(0.4, {"above": 0}), (0.7, {"below": 1})])
def test_t_intervals_match_statsmodels(cli, mean, expect):
    name = write_spec(claim(MEAN, interval={"method": "t"}, expect=expect), data=LATER)
    chances, found = power(cli, name, "--mean", mean, "--sd", 0.8)
    test = {"effect_size": abs(mean - next(iter(expect.values()))) / 0.8, "alpha": 0.025, "alternative": "larger"}
    assert chances == approx({size: TTestPower().power(nobs=size, **test) for size in chances}, abs=2e-4)
    assert [found["n_for_80"], found["n_for_90"]] == [
        math.ceil(TTestPower().solve_power(power=p, **test)) for p in (0.8, 0.9)
    ]


@pytest.mark.parametrize(
    ("statistic", "expect"),
    [
        (MEAN, {"within": [-0.4, 0.9]}),
        (MEAN, {"covers": 0, "max_width": 0.8}),
        ({"kind": "design_effect", "of": MEAN, "rho": 0.05}, {"above": -0.4}),
    ],
)
def test_simulation_agrees_with_the_formula(cli, monkeypatch, statistic, expect):
    monkeypatch.setattr("upliftstudy.claims.power.TARGETS", ())
    names = [
        write_spec(claim(statistic, interval={"method": m}, expect=expect), name=f"{m}.yaml")
        for m in ("t", "studentized")
    ]
    formula, simulated = (power(cli, name, "--mean", 0.2, "--sd", 1, "--units", 30)[0][30] for name in names)
    assert 0.2 < formula < 0.9
    assert simulated == approx(formula, abs=0.06)


@pytest.mark.slow
def test_at_ten_realizations_the_f1_gap_passes_half_the_time_by_the_studentized_interval(cli, ihdp):
    ihdp.write_parquet("pilot.parquet")
    plan = write_spec(claim(interval={"method": "studentized"}), data=LATER)
    chances, found = power(cli, plan, "--pilot", "pilot.parquet", "--units", 10)
    assert 0.35 < chances[10] < 0.65
    assert 10 < found["n_for_80"] < found["n_for_90"] < 50


def test_power_on_a_holdout_counts_rows(cli):
    trial(600).write_csv("p.csv")
    data = {"predictions": "p.csv", "treatment": "t", "outcome": "y", "scores": ["good", "noise"]}
    statistic = {"kind": "model_difference", "metric": "uplift_at_30", "model": "good", "baseline": "noise"}
    chances, found = power(cli, write_spec(claim(statistic, unit="row"), data=data))
    assert chances[150] < chances[600] < chances[2400]
    assert (found["n_for_80"] <= 600) == (chances[600] >= 0.8)
    pilot = upliftstudy.metrics.qini(*(trial(600)[name] for name in ("good", "t", "y")))
    declared = claim(MEAN | {"model": "good"}, unit="row", expect={"above": 1.5 * pilot})
    chances, _ = power(cli, write_spec(declared, data=data))
    assert chances[600] < 0.01 < 0.99 < chances[2400]


def test_power_says_what_it_cannot_do(cli):
    name = write_spec(claim(MEAN, interval={"method": "t"}), data=LATER)
    cli("power", name).refuses("--pilot", "--mean")
    cli("power", name, "--mean", 1).refuses("--sd")
    cli("power", name, "--mean", 1, "--sd", 1, "--claim", "gab").refuses('Did you mean "gap"')
    assert "is not reached" in cli("power", name, "--mean", -1, "--sd", 1).out
    ratio = write_spec(claim({"kind": "ratio", "of": MEAN, "over": MEAN}), data=LATER)
    assert "do not describe a ratio" in cli("power", ratio, "--mean", 1, "--sd", 1).out


def test_stress_names_exactly_what_flips_the_verdict(cli):
    table, declared = results(5, seed=4), claim(GAP, expect={"above": 0.05}, interval={"method": "t"})
    plain = cli("check", write_spec(declared, table=table), "--format", "json").json["claims"][0]
    stressed = cli("check", "spec.yaml", "--stress", "--format", "json").json["claims"][0]
    stress = stressed["details"].pop("stress")
    assert stressed | {"facts": None} == plain | {"facts": None}

    def flips(fields):
        return upliftstudy.check(spec(declared | fields), table).tidy()["verdict"][0] != plain["verdict"]

    for name, role in (("units", "instance"), ("models", "model")):
        expected = {value for value in table[role].unique() if flips({"where": {role: {"not": value}}})}
        assert set(stress[name]["flips"]) == expected
    others = ("studentized", "normal", "percentile", "bca")
    assert set(stress["methods"]["flips"]) == {method for method in others if flips({"interval": {"method": method}})}
    assert stress["fragile"]
    for kind in ("text", "markdown", "html", "latex", "csv"):
        assert "flips the verdict in" in cli("check", "spec.yaml", "--stress", "--format", kind).out


def test_of_very_many_units_stress_drops_the_extreme_ones(cli):
    values = np.append(np.random.default_rng(0).normal(1, 1, 999), -900)
    name = write_spec(claim(MEAN, interval={"method": "t", "replicates": 100}), table=per_instance(values))
    stress = cli("check", name, "--stress", "--format", "json").json["claims"][0]["details"]["stress"]
    assert stress["units"] == {"tried": 300, "of": 1000, "flips": {"d0999": "supported"}}


def test_a_trial_that_leaves_no_interval_is_no_flip(cli):
    name = write_spec(claim(MEAN), table=per_instance([10.0, 10.1, 10.3]))
    stress = cli("check", name, "--stress", "--format", "json").json["claims"][0]["details"]["stress"]
    assert (stress["units"], stress["fragile"]) == ({"tried": 0, "of": 3, "flips": {}}, False)
    assert "could not be tried" in cli("check", name, "--stress", "--format", "markdown").out


def test_power_finds_the_few_sizes_at_which_a_value_is_covered(cli):
    name = write_spec(claim(MEAN, interval={"method": "t"}, expect={"covers": 0, "max_width": 1}), data=LATER)
    sizes = [word for size in range(3, 200) for word in ("--units", size)]
    chances, found = power(cli, name, "--mean", 0.17, "--sd", 0.9, *sizes)
    assert found["n_for_80"] == min(size for size, chance in chances.items() if chance >= 0.8)
    assert found["n_for_90"] is None
    assert chances[199] < 0.5


def units_by_normal_theory(values, target):
    size = np.mean(values) / np.std(values, ddof=1)
    return math.ceil(TTestPower().solve_power(size, alpha=0.025, power=target, alternative="larger"))


@pytest.mark.parametrize("interval", [{}, {"method": "percentile"}, {"method": "padded", "range": [-0.1, 9]}])
def test_a_small_skewed_pilot_never_gives_fewer_units_than_normal_theory(cli, monkeypatch, interval):
    monkeypatch.setattr("upliftstudy.claims.power_curves.STUDIES", 100)
    values = [0.05, 0.1, 0.02, 0.2, 4]
    _, found = power(cli, write_spec(claim(MEAN, interval=interval), table=per_instance(values)))
    assert [found["n_for_80"], found["n_for_90"]] == approx(
        [units_by_normal_theory(values, p) for p in (0.8, 0.9)], abs=1
    )
    assert found["n_for_80"] >= units_by_normal_theory(values, 0.8) > 30


def test_a_pilot_that_never_varies_gives_no_figure(cli):
    chances, found = power(cli, write_spec(claim(MEAN, summary="share_positive"), table=per_instance([1, 2, 3, 4, 5])))
    assert (chances, found["n_for_80"], found["basis"]) == ({}, None, "no usable pilot")


@pytest.mark.parametrize("mean", [0.001, 0.1, 0.5, 2.5])
def test_the_sizes_shown_bracket_the_answers(cli, mean):
    name = write_spec(claim(MEAN, interval={"method": "t"}), data=LATER)
    chances, found = power(cli, name, "--mean", mean, "--sd", 1)
    assert min(chances) < found["n_for_80"] <= found["n_for_90"] <= max(chances)
    assert min(chances.values()) < 0.8 < 0.9 < max(chances.values())
    assert max(map(len, cli("power", name, "--mean", mean, "--sd", 1).out.splitlines())) <= 80


def test_power_of_an_interval_that_uses_the_range(cli, monkeypatch):
    monkeypatch.setattr("upliftstudy.claims.power.TARGETS", ())
    options, chances = ("--mean", 0.3, "--sd", 0.5, "--units", 20), []
    for method in ("bounded", "padded", "t"):
        name = write_spec(claim(GAP, interval={"method": method}), data=LATER)
        chances.append(power(cli, name, *options)[0][20])
    assert 0.05 < chances[0] < chances[1] < chances[2]
    name = write_spec(claim(GAP), data=LATER, version=2)
    assert power(cli, name, *options)[0][20] == chances[1]
    cli("power", name, "--mean", 1.9, "--sd", 1).refuses("from -2 to 2", "sd is below 0.624")
    cli("power", name, "--mean", 3, "--sd", 1).refuses("from -2 to 2")


def test_power_on_splits_matches_a_simulation_and_levels_off(cli):
    name = write_spec(claim(MEAN, unit="split", interval={"test_share": 0.3}), data=LATER, version=2)
    chances, found = power(cli, name, "--mean", 2, "--sd", 1)
    random = np.random.default_rng(0)
    values = 2 + random.standard_normal((20_000, 10)) + random.normal(0, math.sqrt(0.6 / 0.7), (20_000, 1))
    half = scipy.stats.t.ppf(0.975, 9) * values.std(axis=1, ddof=1) * math.sqrt(1 / 10 + 0.6 / 0.7)
    assert chances[10] == approx(np.mean(values.mean(axis=1) > half), abs=0.012)
    assert found["n_for_80"] is None
    assert "does not average out" in found["notes"][0]
    name = write_spec(claim(MEAN, unit="split"), data=LATER, version=2)
    assert "test_share" in power(cli, name, "--mean", 1.5, "--sd", 1)[1]["notes"][0]
