import pytest

from upliftstudy.assumptions import AS_A_FLAG, ASSUMED, CHECKED, Assumption, assess, doubted, vouchable
from upliftstudy.errors import InputError

RULES = [
    Assumption("randomized", lambda odd: doubted("The arms differ.", "Give a propensity.") if odd else CHECKED),
    Assumption("held_out", lambda _: ASSUMED),
    Assumption("unconfounded", lambda _: None),
]


def test_a_doubt_says_what_was_seen_and_each_remedy():
    found = assess(RULES, True, spelling=AS_A_FLAG)
    assert found.statuses() == {"randomized": "doubted", "held_out": "assumed"}
    assert found.doubts["randomized"].message == (
        "The arms differ. Give a propensity. If treatment was given at random, vouch for that with --assume randomized."
    )


def test_vouching_lifts_a_doubt_and_keeps_what_was_seen():
    found = assess(RULES, True, ["randomized"])
    assert not found.doubts
    assert found.explanations() == {"randomized": {"seen": "The arms differ.", "remedies": [], "vouched": True}}
    assert assess(RULES, False, ["randomized"]).statuses()["randomized"] == "checked"


@pytest.mark.parametrize(("name", "says"), [("randomised", 'mean "randomized"'), ("separate_people", "cannot be")])
def test_only_some_names_can_be_vouched_for(name, says):
    with pytest.raises(InputError, match=says):
        vouchable(name)
