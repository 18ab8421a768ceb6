"""A claim whose units or picks are unsound gets no verdict, and every format says why."""

import csv
import io

import polars as pl
import pytest

import upliftstudy
from tests.helpers import A_OVER_B, GAP, claim, results, spec, write_spec
from upliftstudy import InputError

TABLE = results(repeats=2, folds=1).with_columns(number=pl.col("instance").str.slice(1).cast(int))
NUMBER, DEPENDENT = pl.col("number"), TABLE.with_columns(dependent=True)
LEAD = A_OVER_B | {"metric": "auuc", "baseline": "e"}
GAIN = {"kind": "selector_gain", "selector": "auuc", "objective": "policy_risk"}
FORMATS = ("text", "markdown", "html", "latex", "csv", "json")


def lead(table, **options):
    options = {"unit": "instance", "interval": {"method": "t"}, "expect": {"above": 0}} | options
    return upliftstudy.model_difference(table, metric="auuc", model="a", baseline="e", **options)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (DEPENDENT, {}),
        *(
            (TABLE.rename({"instance": name}), {"columns": {"instance": name}})
            for name in ("seed", "cvFold", "Split_id")
        ),
        (TABLE.with_columns(instance=NUMBER // 4, seed=NUMBER % 4), {"columns": {"instance": ["instance", "seed"]}}),
        (TABLE.with_columns(instance=pl.format("hillstrom_seed{}", NUMBER)), {}),
        (TABLE.with_columns(pl.col("instance").replace({"d1": "D0"})), {}),
        (TABLE.with_columns(site=pl.col("instance").replace({"d1": "d0."})), {"unit": "site"}),
        (TABLE.with_columns(random_state=NUMBER + 42), {}),
        (TABLE.with_columns(seed=NUMBER // 2), {"unit": "seed"}),
        (TABLE.with_columns(k=NUMBER), {"columns": {"instance": "k", "fold": "k"}}),
    ],
)
def test_units_that_may_share_a_sample_give_no_verdict_until_vouched_for(table, options):
    doubted, vouched = lead(table, **options), lead(table, assume="independent_units", **options)
    assert (doubted.verdict, doubted.evidence, doubted.conf_low, doubted.conf_high) == (
        "fail",
        "not_evaluable",
        None,
        None,
    )
    assert doubted.estimate == vouched.estimate
    assert 'assume=["independent_units"]' in doubted.notes[0] and 'about="sample"' in doubted.notes[0]
    assert (vouched.verdict, vouched.assumptions["independent_units"]) == ("pass", "assumed")
    sample = lead(table, about="sample", **options)
    assert sample.conf_low == vouched.conf_low and "independent_units" not in sample.assumptions


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (TABLE.with_columns(seed=0), {"columns": {"instance": ["instance", "seed"]}}),
        (TABLE.with_columns(seed=NUMBER % 2, cv_error=NUMBER + 0.25), {}),
        (TABLE.with_columns(family=NUMBER // 2, seed=NUMBER % 2), {"unit": "family"}),
        (TABLE.with_columns(family=NUMBER // 2, dependent=NUMBER < 2), {"unit": "family"}),
        (TABLE.with_columns(instance=pl.format("linseed{}", NUMBER)), {}),
    ],
)
def test_sound_units_raise_no_doubt(table, options):
    assert lead(table, **options).assumptions == {"independent_units": "assumed", "failures_at_random": "checked"}


@pytest.mark.parametrize(("rho", "status"), [(0.1, "allowed_for"), (0, "assumed")])
def test_a_design_effect_rests_on_the_authors_rho(rho, status):
    found = upliftstudy.design_effect(DEPENDENT, of=LEAD, rho=rho, unit="instance", expect={"above": 0})
    assert found.assumptions["independent_units"] == status
    assert found.tidy()["vouched"].to_list() == [["independent_units"]]


def test_vouching_does_not_lift_the_allowance_for_splits():
    found = lead(results(1), unit="split", interval=None, assume="independent_units")
    assert found.assumptions["independent_units"] == "allowed_for"


def test_a_doubt_names_the_column_and_its_remedy_works():
    table = results(1, repeats=8, folds=1).drop("instance", "fold").rename({"repeat": "seed"})
    assert 'columns={"repeat": "seed"} and unit="split"' in lead(table, columns={"instance": "seed"}).notes[0]
    assert lead(table, columns={"repeat": "seed"}, unit="split", interval={"test_share": 0.2}).conf_low is not None


def test_more_folds_than_a_cross_validation_usually_has_need_their_share():
    numbered = results(1, repeats=1, folds=15)
    doubted = lead(numbered, unit="split", interval=None)
    assert doubted.conf_low is None and 'interval={"test_share": 0.0667}' in doubted.notes[0]
    stated = lead(numbered, unit="split", interval={"test_share": 1 / 15})
    assert stated.conf_low == lead(numbered, unit="split", interval=None, assume="independent_units").conf_low
    assert len(lead(results(1, repeats=3, folds=5), unit="split", interval=None).notes) == 1


def test_a_large_group_gets_enough_draws_beyond_its_bounds():
    claims = [claim(GAP, id=f"c{number}", group="all") for number in range(30)]
    text = upliftstudy.check(spec(*claims), TABLE).render("markdown")
    assert "12,00" in text and "unsteady" not in text


def separate_people(statistic, table=TABLE, claim_fields=(), **fields):
    row = upliftstudy.check(spec(claim(statistic, **dict(claim_fields)), **fields), table).tidy().row(0, named=True)
    return "separate_people" not in row["doubted"] and row["conf_low"] is not None


def test_a_pick_needs_other_people_or_the_truth_to_judge_it():
    staged = pl.concat(TABLE.with_columns(stage=pl.lit(stage)) for stage in ("select", "evaluate"))
    own, table = GAIN | {"objective": "pehe"}, TABLE.with_columns(pehe="sqrt_pehe")
    assert not separate_people(GAIN)
    assert not separate_people({"kind": "difference", "of": LEAD, "minus": GAIN})
    assert not separate_people(GAIN | {"pick": "same"}, staged)
    assert not separate_people(own, table, metrics={"pehe": "lower"})
    assert separate_people(GAIN | {"selector": "qini"}, staged)
    assert separate_people(GAIN, claim_fields={"about": "sample"})
    assert separate_people(GAIN | {"objective": "sqrt_pehe"})
    assert separate_people(own, table, metrics={"pehe": {"better": "lower", "truth": True}})
    with pytest.raises(InputError, match="cannot be vouched for"):
        separate_people(GAIN, assume=["separate_people"])


def test_every_format_shows_the_authors_word_and_each_doubt_beside_the_verdict(tmp_path):
    claims = claim(LEAD, id="a"), claim(LEAD, id="b", assume="independent_units"), claim(LEAD, id="c", about="sample")
    result = upliftstudy.check(spec(*claims), DEPENDENT)
    for name in FORMATS[:4]:
        text = " ".join(result.render(name).replace("\\", "").split())
        for words in ("doubted: independent_units", "vouched for: independent_units", "in this sample only"):
            assert words in text, name
        assert "2 of 3 claims hold, 1 with an assumption vouched for, 1 in the sample only; 1 not evaluable." in text
    rows = csv.DictReader(io.StringIO(result.render("csv")))
    assert [(row["doubted"], row["vouched"], row["about"]) for row in rows] == [
        ("independent_units", "", "population"),
        ("", "independent_units", "population"),
        ("", "", "sample"),
    ]
    result.report(tmp_path)
    assert "vouched for" in (tmp_path / "forest.svg").read_text("utf-8")
    assert r"n; vouched for: independent\_units}" in (tmp_path / "macros.tex").read_text("utf-8")


@pytest.mark.parametrize("name", FORMATS[:4])
def test_only_a_contradicted_claim_is_called_a_failure(name):
    def says_fail(**fields):
        text = upliftstudy.check(spec(claim(**fields)), TABLE).render(name)
        return any(word in text for word in ("FAIL", "**fail**", "✗", "{fail}"))

    assert says_fail(expect={"above": 3})
    assert not says_fail(expect={"above": 0.4}) and not says_fail(where={"instance": "d0"})


def test_vouching_after_registration_is_an_amendment_wherever_it_stands(cli):
    lemma = {
        "id": "i",
        "level": "identity",
        "statement": "L.",
        "statistic": {"kind": "identity", "name": "rank_invariance"},
    }
    cli("register", write_spec(claim(LEAD, level=None), lemma, table=DEPENDENT))
    name = write_spec(claim(LEAD), lemma, table=DEPENDENT, assume=["independent_units"])
    found, identity = cli("check", name, "--format", "json").json["claims"]
    assert (found["verdict"], found["registration"], identity["registration"]) == ("pass", "amended", "registered")
    assert found["details"]["amendments"] == ['assume was absent, is ["independent_units"]']
    assert found["details"]["as_first_registered"]["evidence"] == "not_evaluable"


def test_stress_tries_each_coarser_unit():
    shift = pl.when(pl.col("model") == "a", NUMBER < 4).then(30).otherwise(0)
    table = results(12, repeats=1, folds=1).with_columns(number=pl.col("instance").str.slice(1).cast(int))
    table = table.with_columns(pl.col("auuc") + shift, family=pl.format("f{}", NUMBER // 4), site=NUMBER % 4, lab=1)
    result = upliftstudy.check(spec(claim(LEAD, interval={"method": "t"})), table, stress=True)
    assert result.passed
    assert "A coarser unit flips the verdict in 1 of 2: family (inconclusive)." in result.render("markdown").replace(
        "\\", ""
    )


def test_power_gives_no_size_for_a_doubted_claim():
    assert not upliftstudy.power(spec(claim(GAP)), DEPENDENT).tidy()["power"].count()
