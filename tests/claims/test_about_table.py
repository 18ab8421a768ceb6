"""`about: table`."""

import polars as pl
import pytest
from pytest import approx

import upliftstudy
from tests.helpers import A_OVER_B, claim, mean_of, spec, write_spec
from upliftstudy import InputError

TABLE = pl.DataFrame(
    {
        "instance": [name for name in "wxyz" for _ in "abc"],
        "family": ["f"] * 6 + ["g"] * 6,
        "model": list("abc") * 4,
        "qini": [0.73, 0.72, 0.1, 0.9, 0.5, 0.1, 0.2, 0.4, 0.3, 0.6, 0.6, 0.1],
    }
)
RANK, WINS, BEST = ({"kind": kind, "metric": "qini", "model": "a"} for kind in ("rank", "wins", "best"))
MEAN_A, MEAN_B = ({"kind": "mean", "metric": "qini", "model": model} for model in "ab")


def of_table(statistic, **fields):
    return claim(statistic, **{"about": "table", "unit": None} | fields)


def record(statistic, table=TABLE, **fields):
    return upliftstudy.check(spec(of_table(statistic, **fields)), table).tidy().row(0, named=True)


@pytest.mark.parametrize(
    ("statistic", "fields", "figure"),
    [
        (RANK, {}, 1.625),
        (RANK, {"summary": "max"}, 3),
        (RANK, {"summary": "max", "unit": "family"}, 2.25),
        (WINS, {"summary": "sum"}, 2),
        (BEST, {"summary": "min"}, -0.2),
        (A_OVER_B, {"summary": "median"}, 0.005),
        (A_OVER_B, {"where": {"instance": "w"}}, 0.01),
        (A_OVER_B | {"scale": "ratio"}, {"summary": "min"}, 0.5),
        ({"kind": "ratio", "of": MEAN_A, "over": MEAN_B}, {}, 2.43 / 2.22),
        (
            {"kind": "contrast", "of": RANK | {"where": {"family": "g"}}, "minus": RANK | {"where": {"family": "f"}}},
            {},
            1.25,
        ),
    ],
)
def test_the_figure_itself_is_supported_or_contradicted(statistic, fields, figure):
    found = record(statistic, expect={"below": 2}, **fields)
    assert (found["estimate"], found["conf_low"], found["method"]) == (approx(figure), None, None)
    assert found["evidence"] == ("supported" if figure < 2 else "contradicted")


@pytest.mark.parametrize(
    ("value", "expect", "holds"),
    [
        (2.504, {"equals": "2.50"}, True),
        (2.51, {"equals": "2.50"}, False),
        (2.51, {"equals": 2.5}, True),
        (1.675, {"equals": 1.67}, True),
        (1.675, {"equals": 1.68}, True),
        (-0.304, {"equals": "−0.30"}, True),
        (41.6, {"equals": 41}, False),
        (1240, {"equals": "1.2e3"}, True),
        (1.06e-5, {"equals": "1.0e-5"}, False),
        (0.73 - 0.72, {"above": 0.01}, False),
        (0.73 - 0.72, {"within": [0, 0.01]}, True),
    ],
)
def test_a_printed_figure_has_the_precision_of_its_last_digit(value, expect, holds):
    assert mean_of([value], about="table", expect=expect).evidence == ("supported" if holds else "contradicted")


def test_it_needs_no_independence_and_no_column_of_instances():
    assert record(RANK, TABLE.with_columns(dependent=True))["verdict"] == "pass"
    assert record(A_OVER_B, TABLE.head(3).drop("instance"), expect={"equals": 0.01})["verdict"] == "pass"
    found = upliftstudy.wins(TABLE, metric="qini", model="a", about="table", summary="sum", expect={"equals": 2})
    assert "estimate: 2\n" in repr(found) and "true of this table" in repr(found)
    with pytest.raises(InputError, match='"unit" is required'):
        upliftstudy.wins(TABLE, metric="qini", model="a")


def test_it_goes_through_every_command(cli):
    each = of_table(RANK, id="each", summary="max", expect={"below": 2}, each={"by": "family"})
    write_spec(of_table(RANK, expect={"equals": "1.6250"}), each, table=TABLE)
    cli("register", "spec.yaml")
    printed, by_family = cli("check", "spec.yaml", "--stress", "--format", "json").json["claims"]
    assert (printed["verdict"], by_family["evidence"], by_family["details"]["weakest"]) == ("pass", "contradicted", "g")
    for form in ("text", "markdown", "html", "latex"):
        text = cli("check", "spec.yaml", "--format", form).out
        assert "1.6250" in text and "true of this table" in text and "1.6250 [" not in text and "None" not in text
    assert upliftstudy.check("spec.yaml").report("report")
    assert "whatever its size" in cli("power", "spec.yaml").out
    write_spec(of_table(RANK, expect={"equals": "1.62"}), each, table=TABLE)
    amended = cli("check", "spec.yaml", "--format", "json").json["claims"][0]
    assert (amended["registration"], amended["details"]["as_first_registered"]["verdict"]) == ("amended", "pass")


@pytest.mark.parametrize(
    ("statistic", "fields", "words"),
    [
        (RANK, {"about": "population", "unit": "instance", "summary": "max"}, 'Add "about: table"'),
        (RANK, {"about": "sample", "unit": "instance", "expect": {"equals": 2}}, 'add "about: table"'),
        (RANK, {"interval": {"method": "t"}}, 'remove "interval"'),
        (RANK, {"group": "g"}, 'remove "group"'),
        (RANK, {"unit": "split"}, 'remove "unit"'),
        (RANK, {"unit": "famly"}, "family"),
        (RANK, {"expect": {"covers": 1, "max_width": 1}}, 'use "equals"'),
        (RANK, {"expect": {"equals": 1, "above": 0}}, "exactly one"),
        *((RANK, {"expect": {"equals": bad}}, "as it is printed") for bad in (True, "nan", "1,5", "1e999", [1])),
        (A_OVER_B | {"scale": "ratio"}, {"summary": "sum"}, "no sum"),
        ({"kind": "ratio", "of": MEAN_A, "over": MEAN_B}, {"summary": "max"}, "no summary but the mean"),
        ({"kind": "design_effect", "of": RANK, "rho": 0.1}, {}, "no interval to stretch"),
    ],
)
def test_refusals(statistic, fields, words):
    with pytest.raises(InputError, match=words):
        record(statistic, **fields)
