"""No input at all gets anything but a result or a refusal."""

import copy
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import upliftstudy
from tests.helpers import A_OVER_B, GAP, claim, results, spec
from upliftstudy import InputError
from upliftstudy.report.claims.bundle import FORMATS
from upliftstudy.spec.model import yaml_text

TABLE = results(4, repeats=2, folds=1)
REGRET = {"kind": "selector_regret", "selector": "qini", "objective": "policy_risk"}
EXAMPLE = {
    "kind": "example",
    "rows": {"treatment": [1, 0], "outcome": [1, 0]},
    "scores": {"a": [1, 2], "b": [2, 1]},
    "prefers": {"qini": "a"},
}
VALID = spec(
    claim(where={"model": {"not": ["a"]}, "fold": {"min": 0}}, interval={"replicates": 100}, group="g", vary={"x": {}}),
    claim(
        {"kind": "design_effect", "of": REGRET, "rho": 0.1}, id="b", interval={"method": "t"}, reported={"estimate": 1}
    ),
    claim({"kind": "ratio", "of": A_OVER_B, "over": GAP}, id="c", interval={"method": "t"}, expect={"within": [0, 1]}),
    claim(EXAMPLE, id="d", level="identity", unit=None, expect=None),
    data={"columns": {"instance": ["instance"]}, "where": {}},
    metrics={"qini": "higher"},
    seed=0,
)
WORDS = st.sampled_from(
    ["kind", "instance", "model", "qini", "a", "mean", "median", "exact", "not", "identity", "^.*$", ""]
)
ATOMS = st.none() | st.booleans() | st.integers(-2, 200) | st.floats() | st.text(max_size=4) | WORDS | st.just(10**400)
JUNK = st.recursive(
    ATOMS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3), max_leaves=4
)


def outcome(declared, data):
    """Either every view of a result, or a refusal. Any other exception fails the test."""
    with suppress(InputError):
        result = upliftstudy.check(declared, data)
        assert all(result.render(name) for name in FORMATS)
        return "result"
    return "refusal"


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def mangled(content, edits):
    for share, length, inserted in edits:
        start = int(share * len(content))
        content = content[:start] + inserted + content[start + length :]
    return content


PIECES = st.binary(max_size=3) | st.sampled_from([bytes([byte]) for byte in b"\n\t ,;\"':-[]{}&*!#|>?%.e9"])
EDITS = st.lists(
    st.tuples(st.integers(0, 999).map(lambda place: place / 1000), st.integers(0, 12), PIECES), min_size=1, max_size=3
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    assert outcome(VALID, TABLE) == "result"
    return tmp_path_factory.mktemp("fuzz")


@settings(max_examples=150)
@given(st.integers(0, len(list(places(VALID))) - 1), JUNK)
@pytest.mark.slow
def test_any_value_anywhere_in_a_spec(index, junk):
    declared = copy.deepcopy(VALID)
    parent, key = list(places(declared))[index]
    parent[key] = junk
    assert outcome(declared, TABLE) in ("result", "refusal")


@settings(max_examples=150)
@given(edits=EDITS)
@pytest.mark.slow
def test_any_bytes_in_a_spec(folder, edits):
    (folder / "spec.yaml").write_bytes(mangled(yaml_text(VALID).encode(), edits))
    assert outcome(folder / "spec.yaml", TABLE) in ("result", "refusal")


@settings(max_examples=120)
@given(edits=EDITS, name=st.sampled_from(["t.csv", "t.csv", "t.parquet", "t.xlsx"]))
@pytest.mark.slow
def test_any_bytes_in_a_table(folder, edits, name):
    path = Path(folder, name)
    {"t.csv": TABLE.write_csv, "t.parquet": TABLE.write_parquet, "t.xlsx": TABLE.write_excel}[name](path)
    path.write_bytes(mangled(path.read_bytes(), edits))
    assert outcome(VALID, path) in ("result", "refusal")
