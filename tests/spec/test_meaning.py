"""A registration hashes what a claim means, and the claim can be rebuilt from that."""

import json
from dataclasses import replace

import pytest
from pydantic import create_model

from tests.helpers import ROOT, claim
from upliftstudy.spec.data import Data
from upliftstudy.spec.loading import load_spec
from upliftstudy.spec.locked import with_lock
from upliftstudy.spec.meaning import changes, meaning_of, spec_of

FIXTURES = ROOT / "tests/fixtures/version_1"
ENTRIES = json.loads((FIXTURES / "spec.lock.json").read_text())["entries"]


def meanings(spec):
    document, _ = with_lock(load_spec(spec))
    document.source.refuse_faults()
    return {row.claim.id: meaning_of(document, row) for row in document.rows}


def extended(model, **fields):
    """The same values, as a later release with more fields would hold them."""
    later = create_model("Later", __base__=type(model), **{name: (object, pair[0]) for name, pair in fields.items()})
    given = {name: getattr(model, name) for name in model.model_fields_set}
    return later.model_construct(**given | {name: pair[1] for name, pair in fields.items()})


def test_the_meanings_that_release_1_stored_are_those_of_today():
    stored, found = ENTRIES[-1]["claims"], meanings(FIXTURES / "spec.yaml")
    differing = {name: changes(stored[name]["meaning"], found[name]) for name in stored.keys() & found.keys()}
    assert len(differing) > 15
    assert {name: one for name, one in differing.items() if one} == {
        "identity": ['statement was "A lemma.", is "An amended lemma."']
    }


@pytest.mark.parametrize("entry", ENTRIES)
def test_claims_are_rebuilt_from_their_stored_meanings(entry):
    stored = {name: record["meaning"] for name, record in entry["claims"].items()}
    assert meanings(spec_of(stored)) == stored


def test_claims_on_a_holdout_are_rebuilt():
    found = meanings(FIXTURES / "holdout.yaml")
    assert meanings(spec_of(found)) == found


@pytest.mark.parametrize(("default", "other"), [(False, True), (0.95, 0.9), ("units", "rows"), (["ok"], []), (1, None)])
@pytest.mark.parametrize("place", ["claim", "interval", "expect", "data"])
def test_a_new_field_amends_nothing_until_it_is_used(default, other, place):
    document, _ = with_lock(load_spec(FIXTURES / "spec.yaml"))
    row = document.rows[0]

    def meaning(value):
        added = {"added": (default, value)}
        if place == "data":
            spec = document.spec.model_copy(update={"data": extended(document.spec.data, **added)})
            return meaning_of(replace(document, spec=spec), row)
        if place == "claim":
            return meaning_of(document, replace(row, claim=extended(row.claim, **added)))
        claim = row.claim.model_copy(update={place: extended(getattr(row.claim, place), **added)})
        return meaning_of(document, replace(row, claim=claim))

    assert meaning(default) == ENTRIES[0]["claims"]["gap"]["meaning"]
    assert "added was absent" in changes(meaning(default), meaning(other))[0]


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ({"derive": {"a": "1", "b": "2"}}, {"derive": {"b": "2", "a": "1"}}, False),
        ({"treated": ["a", "b"], "scores": ["s"]}, {"treated": ["b", "a"], "scores": ["s"]}, True),
        ({"treated": ["a", "b"], "scores": {"s": []}}, {"treated": ["b", "a"], "scores": {"s": []}}, False),
        ({"scores": {"path": ["a", "b"]}}, {"scores": {"path": ["b", "a"]}}, False),
        *(({key: ["a", "b"]}, {key: ["b", "a"]}, False) for key in ("cost", "mu1", "propensity")),
    ],
)
def test_order_counts_where_it_changes_the_result(first, second, same):
    document = load_spec(FIXTURES / "spec.yaml")

    def stored(fields):
        data = extended(Data(), **{name: (None, value) for name, value in fields.items()})
        spec = document.spec.model_copy(update={"data": data})
        return json.dumps(meaning_of(replace(document, spec=spec), document.rows[0]), sort_keys=True)

    assert (stored(first) == stored(second)) == same


def test_a_reported_figure_without_an_interval_is_stored_as_release_1_stored_it():
    spec = {"version": 1, "claims": [claim(reported={"estimate": 0.5})]}
    assert meanings(spec)["gap"]["reported"] == {"estimate": 0.5}
