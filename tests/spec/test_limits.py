"""A spec past a limit is refused at once."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import A_OVER_B, COMMAND, claim, results, spec, write_spec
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
