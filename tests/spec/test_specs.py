from pathlib import Path

import jsonschema
import pytest
from ruamel.yaml import YAML

from tests.helpers import A_OVER_B, GAP, ROOT, claim, results, write_spec

FAULTY = """\
version: 1
data: {path: results.csv}
claims:
  - id: first
    level: signature
    statement: One.
    statistic: {kind: paired_gap, metric: aucc, baseline: qini, reference: sqrt_pehe}
    where: {model: {not: [aa]}}
    unit: instance
    expect: {above: 0}
  - id: second
    level: signature
    statement: Two.
    statistic: {kind: alignment, metric: auuc, referense: sqrt_pehe}
    unit: fold
    unit: fold
    expect: {above: 0}
"""


def test_all_faults_come_in_one_run_with_their_lines(cli):
    results().write_csv("results.csv")
    Path("spec.yaml").write_text(FAULTY)
    assert cli("check", "spec.yaml").err.splitlines() == [
        'spec.yaml:7: claim "first": no column "aucc" in results.csv. Did you mean "auuc"?',
        'spec.yaml:8: claim "first": "model" has no value "aa" in results.csv. Did you mean "a"? '
        'It holds "a", "b", "c", "d", "e".',
        'spec.yaml:14: claim "second": statistic: "reference" is required.',
        'spec.yaml:14: claim "second": statistic: unknown key "referense". Did you mean "reference"?',
        'spec.yaml:15: claim "second": unit: "fold" cannot be the unit: folds re-partition the same rows, so they are '
        'not independent and the interval would be too narrow. For one sample that is split many times, use "unit: '
        'split". For several data sets, or a seed that draws new data, use "unit: instance".',
        'spec.yaml:16: duplicate key "unit". Keep one of the two.',
    ]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"unit": None}, ['"unit" is required']),
        ({"unit": "model"}, ["constant within an instance"]),
        ({"expect": None}, ['"expect" is required']),
        ({"expect": {"covers": 0}}, ["max_width"]),
        ({"expect": {"above": 0, "below": 1}}, ["exactly one"]),
        ({"expect": {"above": "0,5"}}, ["decimal point"]),
        ({"expect": {"above": True}}, ["expected a number"]),
        ({"level": "identity"}, ["identity", "signature or mechanism"]),
        ({"level": "Signature"}, ['Did you mean "signature"']),
        ({"statistic": {"kind": "identity", "name": "rank_invariance"}}, ["must be identity"]),
        ({"statistic": GAP | {"kind": "pairedgap"}}, ['Did you mean "paired_gap"']),
        ({"statistic": A_OVER_B | {"model": "z"}}, ['no value "z"']),
        ({"statistic": {"kind": "design_effect", "of": GAP, "rho": 1}}, ["rho", "less than 1"]),
        ({"statistic": {"kind": "ratio", "of": GAP, "over": {"kind": "ratio"}}}, ["statistic.over", "not a kind"]),
        ({"statistic": {"kind": "contrast", "of": GAP, "minus": GAP}}, ["separate units", '"d0"']),
        ({"summary": "median", "interval": {"method": "t"}}, ["does not suit", '"exact"']),
        ({"interval": {"method": "exact"}}, ["each 0 or 1"]),
        ({"interval": {"confidence": 95}}, ["interval.confidence"]),
        ({"where": {"instance": "d0", "repeat": {"min": 7}}}, ["no row", "repeat is at least 7"]),
        ({"where": {"model": []}}, ["a filter is"]),
        ({"where": {"model": {"nto": ["a"]}}}, ['unknown key "nto"']),
        ({"vary": {"x": {"units": "instance"}}}, ['claim "gap/x"', 'Did you mean "unit"']),
    ],
)
def test_faulty_claims(cli, fields, words):
    for flags in ([], ["--dry-run"]):
        cli("check", write_spec(claim(**fields)), *flags).refuses("spec.yaml:", *words)


def test_faults_between_claims_and_in_the_header(cli):
    cli("check", write_spec(claim(), claim())).refuses('duplicate id "gap"')
    cli("check", write_spec(version=3)).refuses("version 3", "newer")
    other = claim(id="b", group="g", interval={"confidence": 0.9})
    cli("check", write_spec(claim(group="g"), other)).refuses("share one confidence")
    table = results().rename({"fold": "part", "auuc": "mine"})
    data = {"path": "results.csv", "columns": {"fold": "part"}}
    cli("check", write_spec(claim(GAP | {"metric": "mine"}), table=table)).refuses("mine: higher", "mine: lower")
    cli("check", write_spec(claim(A_OVER_B, unit="part"), data=data)).refuses("folds re-partition")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", ["not a spec"]),
        ("version: 1\nclaims:\n\t- id: a", ["spec.yaml:3", "tabs"]),
        ("version: 1\ntitle: a: b", ["spec.yaml:2", "quote"]),
        ("version: 1\ntitle: !!python/object/apply:os.getcwd []", ["not allowed"]),
    ],
)
def test_bad_yaml(cli, text, words):
    Path("spec.yaml").write_text(text)
    cli("check", "spec.yaml").refuses(*words)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_specs_as_people_save_them(cli, encoding):
    expected = cli("check", write_spec(claim(statement="Café – naïve."), title="no"))
    text = Path("spec.yaml").read_text("utf-8").replace("'no'", "no")
    Path("spec.yaml").write_bytes(f"---\n{text}\n".replace("\n", "\r\n").encode(encoding))
    assert cli("check", "spec.yaml") == expected


def test_anchors_and_merges(cli):
    text = Path(write_spec()).read_text().replace("- id: gap", "- &base\n  id: gap") + "- {<<: *base, id: again}\n"
    Path("spec.yaml").write_text(text)
    first, second = cli("check", "spec.yaml", "--format", "json").json["claims"]
    assert second == first | {"id": "again"}


def test_a_dry_run_estimates_nothing(cli, monkeypatch):
    monkeypatch.setattr("upliftstudy.claims.kinds.base.summarise", pytest.fail)
    done = cli("check", write_spec(claim(expect={"above": 9})), "--dry-run")
    assert (done.status, done.out) == (0, "spec.yaml is valid: 1 claim.\n")


@pytest.mark.parametrize(("kind", "pattern"), [("spec", "specs/**/*.yaml"), ("study", "studies/*/study.yaml")])
def test_the_schemas_accept_our_files_and_refuse_a_typo(cli, kind, pattern):
    validator = jsonschema.Draft202012Validator(cli("schema", kind).json)
    documents = [YAML(typ="safe").load(path) for path in ROOT.glob(pattern)]
    assert documents
    for document in documents:
        validator.validate(document)
    assert not validator.is_valid(documents[0] | {"sede": 1})


def test_the_schema_lets_only_variants_supply_a_claims_keys(cli):
    validator = jsonschema.Draft202012Validator(cli("schema", "spec").json)
    spec = YAML(typ="safe").load(ROOT / "specs/f1.yaml")
    varied = next(claim for claim in spec["claims"] if "statement" not in claim)
    assert validator.is_valid(spec | {"claims": [varied]})
    for key in ("vary", "id"):
        assert not validator.is_valid(spec | {"claims": [{name: varied[name] for name in varied.keys() - {key}}]})
