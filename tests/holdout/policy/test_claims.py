from pathlib import Path

import pytest

import upliftstudy
from tests.helpers import claim, spec, write_spec
from tests.holdout.policy.trials import GOOD, ROLES, allocate, campaign

DATA = ROLES | {"predictions": "trial.csv", "cost": [1, 2], "budget": 0.6}


def gain_over(baseline, metric="gain", **fields):
    statistic = {"kind": "model_difference", "metric": metric, "model": "good", "baseline": baseline}
    return claim(statistic, **{"unit": "row", "interval": {"replicates": 200}} | fields)


def figures(row):
    return [row[name] for name in ("estimate", "conf_low", "conf_high")]


@pytest.mark.parametrize("baseline", ["untargeted", "only:call", "everyone:mail", "rival"])
def test_a_claim_has_the_interval_of_allocate(baseline):
    frame, scores = campaign(900), {"good": GOOD, "rival": ["x", "postage"]}
    checked = upliftstudy.check(spec(gain_over(baseline, unit="store"), data=DATA | {"scores": scores}), frame)
    expected = (
        allocate(frame, scores=scores, cluster="store").tidy("differences").filter(model="good", baseline=baseline)
    )
    assert figures(checked.tidy().row(0, named=True)) == pytest.approx(figures(expected.row(0, named=True)))


@pytest.mark.parametrize("budget", [0.6, []])
def test_a_claim_on_a_profit(budget):
    frame, data = campaign(900), DATA | {"value": 8, "budget": budget}
    profit = claim({"kind": "mean", "metric": "profit", "model": "good"}, unit="row", interval={"replicates": 200})
    expected = allocate(frame, value=8, budget=budget).tidy()["profit", "profit_low", "profit_high"].row(0)
    assert figures(upliftstudy.check(spec(profit, data=data), frame).tidy().row(0, named=True)) == pytest.approx(
        expected
    )


@pytest.mark.parametrize(
    "change", [{"budget": 0.5}, {"cost": [2, 1]}, {"treated": ["call", "mail"]}, {"scores": {"good": GOOD[::-1]}}]
)
def test_a_gain_is_registered_before_the_trial_with_all_that_decides_it(cli, change):
    assert cli("register", write_spec(gain_over("untargeted"), data=DATA)).status == 0
    campaign(1500).write_csv("trial.csv")
    assert cli("check", "spec.yaml", "--require-registered").status == 0
    assert "amended" in cli("check", write_spec(gain_over("untargeted"), data=DATA | change)).out


@pytest.mark.parametrize(
    ("stated", "change", "words"),
    [
        (gain_over("untargetted"), {}, ['"untargeted"']),
        (gain_over("only:visit"), {}, ["only:visit"]),
        (gain_over("untargeted", "qini"), {}, ["qini", "gain"]),
        (gain_over("untargeted", "profit"), {}, ["data.value"]),
        (gain_over("untargeted"), {"budget": [0.1, 0.2]}, ["one budget"]),
        (gain_over("untargeted"), {"cost": [1]}, ["cost"]),
        (gain_over("untargeted"), {"cost": []}, ['"cost"']),
        (gain_over("untargeted"), {"scores": {"good": ["x"]}}, ['"good"', "each treated arm"]),
        (gain_over("untargeted"), {"adjust": "x"}, ["adjust"]),
    ],
)
def test_a_faulty_claim_is_refused_before_there_are_data(cli, stated, change, words):
    cli("register", write_spec(stated, data=DATA | change)).refuses(*words)
    assert [path.name for path in Path().iterdir()] == ["spec.yaml"]
