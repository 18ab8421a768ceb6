"""Older specs and locks keep their meaning, and a version never chooses an interval."""

import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import upliftstudy
from tests.helpers import A_OVER_B, GAP, claim, mean_of, results, spec, write_spec
from upliftstudy.spec.upgrade import upgraded_meaning

ALIGNED = {"kind": "alignment", "metric": "auuc", "reference": "sqrt_pehe"}
WINNERS = ALIGNED | {"kind": "winner_agreement"}


def checked(declared, table=None, version=2):
    result = upliftstudy.check(spec(declared, version=version), results() if table is None else table)
    return result.tidy().row(0, named=True)


@pytest.mark.parametrize(
    ("declared", "method"),
    [
        (claim(ALIGNED), "padded"),
        (claim({"kind": "difference", "of": ALIGNED, "minus": GAP}), "padded"),
        (claim({"kind": "design_effect", "of": GAP, "rho": 0.1}), "padded"),
        (claim(A_OVER_B, interval={"range": [-50, 50]}), "padded"),
        (claim(ALIGNED, summary="median"), "exact"),
        (claim(WINNERS), "exact"),
    ],
)
def test_no_version_chooses_an_interval(declared, method):
    old, new = (checked(declared, version=version) for version in (1, 2))
    assert old == new and new["method"] == method


def test_python_defaults_to_the_current_version_and_a_file_must_name_one(cli):
    assert upliftstudy.Spec(claims=[claim()]).to_yaml().startswith("version: 2")
    assert upliftstudy.check({"claims": [claim()]}, results()).tidy().height == 1
    Path("spec.yaml").write_text(Path(write_spec()).read_text().replace("version: 2\n", ""))
    cli("check", "spec.yaml").refuses('"version" is required')


def test_a_registered_claim_keeps_its_method_and_reports_show_todays_verdict(cli):
    cli("register", write_spec(claim(interval={"method": "studentized"})))
    write_spec(claim(), claim(id="new"))
    kept, new = cli("check", "spec.yaml", "--format", "json").json["claims"]
    assert (kept["method"], kept["registration"], kept["verdict"]) == ("studentized", "registered", "pass")
    today = {key: new[key] for key in ("method", "conf_low", "conf_high", "evidence")}
    assert kept["details"]["todays_default"] == today and today["evidence"] == "inconclusive"
    for kind in ("text", "markdown", "html", "latex", "csv"):
        assert re.search(r"By\s+today\S+\s+default", cli("check", "spec.yaml", "--format", kind).out)
    cli("register", "spec.yaml", "--reason", "one more")
    assert cli("check", "spec.yaml", "--format", "json").json["claims"][0]["method"] == "studentized"


def test_a_claim_that_becomes_another_kind_gets_the_default(cli):
    cli("register", write_spec(claim(A_OVER_B, interval={"method": "normal"})))
    assert cli("check", write_spec(), "--format", "json").json["claims"][0]["method"] == "padded"


@pytest.mark.parametrize(
    ("stored", "units", "today"),
    [
        ({"unit": "split", "method": "studentized"}, {"split"}, ("split", "corrected_t")),
        ({"unit": "split", "method": "studentized"}, {"Split"}, ("Split", "studentized")),
        ({"unit": "split", "method": "corrected_t", "version": 2}, {"split", "Split"}, ("split", "corrected_t")),
    ],
)
def test_a_stored_unit_named_split_means_what_it_did(stored, units, today):
    found = upgraded_meaning(stored | {"interval": {"method": stored["method"]}}, units)
    assert (found["unit"], found["interval"]["method"], found.get("version")) == (*today, None)


def test_an_instance_where_all_models_tie_on_the_reference_is_left_out():
    tied = pl.col("instance").is_in(["d0", "d1"])
    table = results().with_columns(sqrt_pehe=pl.when(tied).then(1).otherwise("sqrt_pehe"))
    found, rest = (checked(claim(WINNERS), rows, version=1) for rows in (table, table.filter(~tied)))
    assert (found["n_units"], found["estimate"]) == (6, rest["estimate"])
    assert checked(claim(WINNERS), table.with_columns(sqrt_pehe=1), version=1)["evidence"] == "not_evaluable"


def test_a_median_of_tied_values_does_not_pass_on_an_interval_of_no_width():
    values = np.r_[np.ones(19), 0, 2]
    assert (
        mean_of(values, summary="median", interval={"method": "bca"}, expect={"above": 0}).evidence == "not_evaluable"
    )
