"""Input past a limit is refused at once, and no input at all gets anything but a result or a refusal."""

import copy
import json
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import upliftstudy
from tests.helpers import A_OVER_B, COMMAND, GAP, claim, results, spec, write_spec
from upliftstudy import InputError
from upliftstudy.report.claims.bundle import FORMATS
from upliftstudy.spec import source
from upliftstudy.spec.model import yaml_text

LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))
MANY = {f"v{number}": {} for number in range(1000)}
PAST_A_LIMIT = {
    "size": "title: " + "x" * 3_000_000,
    "nesting": "title: " + "[" * 50_000 + "]" * 50_000,
    "values": "title: [" + "1," * 900_000 + "]",
    "aliases": LAUGHS,
    "an alias inside itself": "title: &a [*a]",
    "variants": yaml_text(spec(claim(vary=MANY | {"more": {}}))),
    "claims": yaml_text(spec(*(claim(id=f"c{number}", vary=MANY) for number in range(6)))),
    "replicates": yaml_text(spec(claim(interval={"replicates": 10**12}))),
}


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_past_a_limit_is_refused_under_caps_on_memory_and_time(name, tmp_path):
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    (tmp_path / "spec.yaml").write_text(PAST_A_LIMIT[name])
    done = subprocess.run([*COMMAND, "check", tmp_path / "spec.yaml"], capture_output=True, text=True, preexec_fn=cap)
    assert done.returncode == 2
    assert "limit" in done.stderr or "less than or equal to 1000000" in done.stderr


@pytest.mark.parametrize("write", [yaml_text, json.dumps])
def test_too_many_claims_are_refused_before_the_slow_parser_sees_them(cli, monkeypatch, write):
    claims = [claim(id=f"c{number}", where={"model": ["a", "b"]}) for number in range(3)]
    Path("spec.yaml").write_text(write(spec(*claims)))
    monkeypatch.setattr(source, "MAX_CLAIMS", 3)
    assert len(source.read_source(Path("spec.yaml")).values["claims"]) == 3
    monkeypatch.setattr(source, "MAX_CLAIMS", 2)
    monkeypatch.setattr(source.YAML, "compose", None)
    cli("check", "spec.yaml").refuses("limit of 2 claims")


def test_too_many_draws_are_refused_with_a_way_out(cli):
    declared = claim(A_OVER_B, interval={"replicates": 1_000_000})
    cli("check", write_spec(declared, table=results(6000, "ab", 1, 1))).refuses("limit", "method: t")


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
