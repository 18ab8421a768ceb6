"""A row or column that sums up the others never counts as a unit."""

import numpy as np
import polars as pl
import pytest
from pytest import approx

import upliftstudy
from tests.helpers import A_OVER_B, ROOT, claim, results, spec, trial
from tests.tables.test_files import figures
from upliftstudy import InputError
from upliftstudy.tables.reading import open_table
from upliftstudy.tables.results import ResultTable
from upliftstudy.tables.totals.by_name import named_as_totals
from upliftstudy.tables.totals.by_value import summary_kind
from upliftstudy.tables.totals.of_people import refuse_total_rows

RUNS = results(8, "abcd", repeats=1, folds=1).select("instance", "model", pl.col("qini").round(3))
WIDE = RUNS.pivot("model", index="instance", values="qini")
MODELS = {"wide": {"models": list("abcd"), "value": "qini"}}
VALUES = WIDE.drop("instance").to_numpy()
SUMMARIES = {"mean": VALUES.mean(0), "sum": VALUES.sum(0), "mean rank": ((-VALUES).argsort().argsort() + 1).mean(0)}


def row(label, values):
    return pl.DataFrame([(label, *np.round(values, 3).tolist())], WIDE.schema, orient="row")


@pytest.mark.parametrize(
    "label",
    [
        "Average_Rank",
        "Wins",
        "All",
        "Geomean",
        "Average (5 sets)",
        "mean (exact)",
        "Avg.",
        "# wins",
        "W/T/L",
        "Grand Total",
        "St. Dev.",
        "AvgRank",
        "macro avg",
        "Mean of 12 tasks",
        "p-value",
        "Mittelwert",
    ],
)
def test_names_of_summaries(label):
    assert named_as_totals(["a", "b", label]) == [label]


def test_names_that_only_resemble_them():
    honest = ["allstate", "All", "mean_shift", "total_sales", "mean_2", "sd=0.5", "rank", "z", "max", "SE", "SD"]
    assert named_as_totals(honest) == named_as_totals(["mean"]) == []
    assert named_as_totals(["a", "mean", "all", "Avg. rank"], of_models=True) == ["Avg. rank"]
    assert named_as_totals(["a", "b", "mean", "sd", "max"]) == ["mean", "sd", "max"]


@pytest.mark.parametrize("label", ["Zusammen", None])
@pytest.mark.parametrize("last", [True, False])
@pytest.mark.parametrize("kind", SUMMARIES)
def test_a_summary_is_found_by_its_values_and_the_filter_drops_it(kind, last, label):
    table = pl.concat([WIDE, row(label, SUMMARIES[kind])][:: 1 if last else -1])
    with pytest.raises(InputError, match=rf"holds the {kind} of .* where: {{instance: {{not: \[{label or chr(34) * 2}"):
        figures(table, **MODELS)
    assert figures(table, **MODELS, where={"instance": {"not": [label or ""]}}) == approx(figures(RUNS))


def test_several_summaries_are_named_together():
    table = pl.concat([WIDE, row("x", SUMMARIES["mean"]), row("y", SUMMARIES["mean rank"]), row("Wins", [3, 2, 2, 1])])
    with pytest.raises(InputError, match=r"not: \[Wins, x, y\]"):
        figures(table, **MODELS)


def test_listing_a_label_keeps_it_and_a_claims_own_filter_drops_it():
    table = RUNS.with_columns(pl.col("instance").replace("d7", "All"))
    assert figures(table, where={"instance": table["instance"].unique()}) == approx(figures(RUNS))
    own = claim(A_OVER_B, where={"instance": {"not": ["All"]}})
    assert upliftstudy.check(spec(own), table).tidy()["n_units"].item() == 7


def test_a_dropped_row_need_not_hold_numbers():
    table = pl.concat([WIDE.cast(pl.String), pl.DataFrame([["W/T/L"] + ["3/0/5"] * 4], WIDE.columns, orient="row")])
    with pytest.raises(InputError, match=r'not: \["W/T/L"\]'):
        figures(table, **MODELS)
    assert figures(table, **MODELS, where={"instance": {"not": ["W/T/L"]}}) == approx(figures(RUNS))


def test_summaries_among_columns_folds_and_models():
    turned = RUNS.pivot("instance", index="model", values="qini")
    turned = turned.with_columns(pl.Series("mean (exact)", VALUES.mean(0)))
    with pytest.raises(InputError, match="among the instances"):
        figures(turned, wide={"instances": turned.columns[1:], "value": "qini"})
    with pytest.raises(InputError, match=r"fold: {not: \[Mean, Std\]"):
        figures(pl.concat([RUNS.with_columns(fold=pl.lit(fold)) for fold in ("1", "2", "Mean", "Std")]))
    averaged = WIDE.with_columns(e=VALUES.mean(1)).unpivot(index="instance", variable_name="model", value_name="qini")
    assert figures(averaged) == approx(figures(RUNS))
    with pytest.raises(InputError, match="mean of the other models"):
        upliftstudy.leaderboard(averaged, metric="qini")


@pytest.mark.slow
@pytest.mark.parametrize(("rows", "spread"), [(4, 0.7), (6, 0.05), (12, 0.3)])
def test_honest_tables_of_two_models_and_two_decimals_are_seldom_accused(rows, spread):
    random = np.random.default_rng(rows)
    tables = (spread * (4 + random.normal(size=(2000, rows, 1)) + random.normal(0, 0.1, (2000, rows, 2)))).round(2)
    assert sum(bool(summary_kind([(x[:-1], x[-1])]) or summary_kind([(x[1:], x[0])])) for x in tables) <= 2


@pytest.mark.slow
def test_none_of_our_own_tables_has_a_summary():
    for path in ROOT.glob("studies/**/results.parquet"):
        assert not ResultTable([open_table(pl.read_parquet(path))]).totals, path


def test_a_total_is_no_person():
    people = trial(200).with_columns(id=pl.format("c{}", pl.int_range(200)))
    refuse_total_rows(open_table(people.with_columns(segment=pl.lit("All"))))
    with pytest.raises(InputError, match=r"row 201 .* sum of the other rows"):
        upliftstudy.score(pl.concat([people, people.sum()]), treatment="t", outcome="y", scores=["good"])
    named = open_table(people.with_columns(pl.col("id").replace("c99", "Subtotal")))
    with pytest.raises(InputError, match=r"row 100 .* \[Subtotal\]"):
        refuse_total_rows(named)
    refuse_total_rows(named, within=np.arange(200) != 99)
