"""What version 2 of a spec changes, and what no version may pass."""

import numpy as np
import polars as pl
import pytest

import upliftstudy
from tests.helpers import A_OVER_B, GAP, claim, mean_of, results, spec

ALIGNED = {"kind": "alignment", "metric": "auuc", "reference": "sqrt_pehe"}
WINNERS = ALIGNED | {"kind": "winner_agreement"}


def checked(declared, table=None, version=2):
    result = upliftstudy.check(spec(declared, version=version), results() if table is None else table)
    return result.tidy().row(0, named=True)


@pytest.mark.parametrize(
    ("declared", "methods"),
    [
        (claim(ALIGNED), ("studentized", "padded")),
        (claim({"kind": "difference", "of": ALIGNED, "minus": GAP}), ("studentized", "padded")),
        (claim({"kind": "design_effect", "of": GAP, "rho": 0.1}), ("studentized", "padded")),
        (claim(A_OVER_B), ("studentized", "studentized")),
        (claim(A_OVER_B, interval={"range": [-50, 50]}), ("padded", "padded")),
        (claim(ALIGNED, summary="median"), ("exact", "exact")),
        (claim(WINNERS), ("exact", "exact")),
    ],
)
def test_the_default_uses_a_range_from_version_2(declared, methods):
    assert tuple(checked(declared, version=version)["method"] for version in (1, 2)) == methods


def test_version_2_keeps_a_correlation_within_its_range():
    table = results(3, seed=1)
    old, new = (checked(claim(ALIGNED | {"metric": "qini"}), table, version) for version in (1, 2))
    assert max(-old["conf_low"], old["conf_high"]) > 1
    assert -1 <= new["conf_low"] < new["estimate"] < new["conf_high"] <= 1


def test_the_note_on_skewed_units_names_version_2(ihdp):
    declared = claim(ALIGNED | {"metric": "auuc_gain"})
    assert any('"version: 2"' in note for note in checked(declared, ihdp, version=1)["notes"])
    assert not checked(declared, ihdp)["notes"]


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


@pytest.mark.parametrize(
    ("column", "noted"), [("seed", True), ("cvFold", True), ("split_id", True), ("dataset", False)]
)
def test_instances_that_are_named_like_splits_get_a_note(column, noted):
    table = results().rename({"instance": column})
    found = upliftstudy.alignment(
        table, metric="auuc", reference="sqrt_pehe", unit="instance", columns={"instance": column}
    )
    assert any("unit: split" in note for note in found.notes) == noted
