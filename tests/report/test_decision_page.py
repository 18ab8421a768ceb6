"""What `compare` and `allocate` show a manager, and how they cope with many models."""

import html
import re

import numpy as np
import polars as pl
import pytest

import upliftstudy
from tests.helpers import trial
from tests.holdout.policy.trials import FLAGS, GOOD, allocate, campaign

ROLES = {"treatment": "t", "outcome": "y", "scores": ["noise", "good"], "replicates": 100}


def words_of(page):
    return " ".join(html.unescape(re.sub(r"(?s)<style>.*?</style>|<[^>]+>", " ", page)).split())


def test_the_page_of_an_allocation_opens_with_the_action_and_gives_totals():
    found = allocate(campaign(), value=8, people=50_000)
    totals, page = found._record["totals"], found.render("html")
    assert totals["profit"]["estimate"] == pytest.approx(50_000 * found.tidy()["profit"].item())
    assert sum(totals["arms"].values()) == 50_000
    assert words_of(page.partition("<h1")[2].partition(">")[2]).startswith("Ship good: give")
    shown = [
        "For 50,000 people",
        f"mail {totals['arms']['mail']:,}",
        "cost 30,000",
        "due to the model",
        "It is assumed that treatment was given at random",
        'The outcome is "y"',
    ]
    assert not [words for words in shown if words not in words_of(page)]
    assert 'alt="Profit against cost"' in page


@pytest.mark.parametrize(
    ("options", "treated", "key"),
    [
        ({"goal": "budget", "at": 20, "value": 5, "cost": 0.5}, 2000, "profit"),
        ({"goal": "threshold", "scores": "noise"}, 10_000, "untargeted_profit"),
    ],
)
def test_a_comparisons_totals_are_those_of_its_action(options, treated, key):
    found = upliftstudy.compare(trial(), **ROLES | options, people=10_000)
    totals = found._record["totals"]
    assert totals["arms"] == {"treated": treated, "control": 10_000 - treated}
    total = totals.get("profit") or totals["gain"]
    assert total == pytest.approx({name: 10_000 * one for name, one in found.verdict[key].items()})
    assert "For 10,000 people" in found.summary()


def test_a_comparisons_curve_passes_through_its_profit():
    found = upliftstudy.compare(trial(4000), **ROLES, goal="budget", at=20)
    curve = found.tidy("curves").filter(curve="gain_per_person", model="good")
    assert np.interp(0.2, curve["x"], curve["estimate"]) == pytest.approx(found.verdict["profit"]["estimate"])


def test_names_stay_text():
    name = "<script>$x$ [bold]"
    frame = campaign(600).with_columns(pl.col("arm").replace("mail", name)).rename({"y": name})
    found = allocate(frame, treated=[name, "call"], outcome=name, scores={name: GOOD})
    assert "<script" not in (page := found.render("html"))
    assert f'The outcome is "{name}"' in words_of(page)


def with_rivals(frame, count):
    random = np.random.default_rng(1)
    return frame.with_columns(**{f"m{index:02}": random.random(frame.height) for index in range(count)})


def test_a_comparison_of_many_models_shows_the_leaders_in_80_lines():
    found = upliftstudy.compare(with_rivals(trial(1000), 20), **ROLES | {"scores": ["m*", "good"]}, people=500)
    best = found.tidy().filter(metric="auuc_gain").sort("estimate", descending=True)["model"]
    lines = found.summary().splitlines()
    first = next(place for place, line in enumerate(lines) if line.startswith("auuc_gain")) + 2
    assert len(lines) <= 80
    assert [line.split()[0] for line in lines[first : first + 10]] == best[:10].to_list()
    assert len(found.plot("qini").axes[0].collections) == 1
    assert all(f"  {model} " in found.summary(all=True)[:9000] for model in best)


def test_an_allocation_of_many_models_shows_the_leaders_unless_all_are_asked_for(cli):
    with_rivals(campaign(600), 30).write_csv("trial.csv")
    rivals = [f"--score=m{index:02}=m{index:02},x" for index in range(30)]
    command = ["allocate", "trial.csv", *FLAGS, *rivals, "--cost", "1,2", "--budget", 0.3, "--budget", 0.6]
    short, whole = cli(*command, "--people", 900).out, cli(*command, "--all").out
    assert len(short.splitlines()) <= 80
    assert "--all" in short
    assert whole.count("minus each baseline") == 62
