"""What a spec does to a table before its claims read it."""

import re
import time
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from pytest import approx

from tests.helpers import A_OVER_B, ROOT, claim, results, write_spec
from tests.tables.test_files import TABLE, figures
from upliftstudy import InputError
from upliftstudy.spec.data import Data
from upliftstudy.tables.expressions.evaluating import FUNCTIONS
from upliftstudy.tables.opening import open_results
from upliftstudy.tables.reading import open_table

WIDE = TABLE.pivot("model", index="instance", values="qini")
ROWS = pl.DataFrame(
    {
        "instance": ["p", "p", "q", "q", "r", "r"],
        "model": ["a", "b"] * 3,
        "x": [-3, 1, 4, None, 2, 9],
        "version": ["3.1", "3.10"] * 3,
        "Test AUC": [0.5, 0.75, 0.25, 1.0, 0.5, 0.0],
        "tuned": [True, False, False, True, True, True],
    }
)


def opened(data, **section):
    return open_results(Data(**section), Path(), data)


@pytest.fixture(params=["frame", "csv", "semicolons"])
def rows(request, tmp_path):
    european = request.param == "semicolons"
    ROWS.write_csv(tmp_path / "t.csv", separator=";" if european else ",", decimal_comma=european)
    return ROWS if request.param == "frame" else tmp_path / "t.csv"


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("ABS(x)", [3, 1, 4, None, 2, 9]),
        ("x / 2", [-1.5, 0.5, 2, None, 1, 4.5]),
        ("1 / 2", [0.5] * 6),
        ("x * (1 / 3)", [-1, 1 / 3, 4 / 3, None, 2 / 3, 3]),
        ("x > 1", [0, 0, 1, None, 1, 1]),
        ("1 - test_auc", [0.5, 0.25, 0.75, 0, 0.5, 1]),
        ('"Test AUC" - MAX("Test AUC") OVER (PARTITION BY instance)', [-0.25, 0, -0.75, 0, 0, -0.5]),
        ("MEDIAN(x) OVER (PARTITION BY model) > 3", [0, 1] * 3),
        ("AVG(x) OVER (PARTITION BY version)", [1, 5] * 3),
        ("AVG(x) OVER ()", [2.6] * 6),
        ("AVG(x > 1) OVER (PARTITION BY model)", [2 / 3, 0.5] * 3),
        ("COUNT(x) OVER (PARTITION BY model) / COUNT(*) OVER (PARTITION BY model)", [1, 2 / 3] * 3),
        ("ROW_NUMBER() OVER (PARTITION BY model)", [1, 1, 2, 2, 3, 3]),
        ("ROW_NUMBER() OVER (PARTITION BY model) - 2", [-1, -1, 0, 0, 1, 1]),
        ("RANK() OVER (PARTITION BY model ORDER BY test_auc DESC)", [1, 2, 3, 1, 1, 3]),
        ("MAX(CASE WHEN model = 'a' THEN x END) OVER (PARTITION BY instance)", [-3, -3, 4, 4, 2, 2]),
        ("tuned AND x > 0", [0, 0, 0, None, 1, 1]),
        ("CASE WHEN tuned THEN x ELSE 0 END", [-3, 0, 0, None, 2, 9]),
        ("tuned + 1", [2, 1, 1, 2, 2, 2]),
        ("(x > 0) + (x > 3)", [0, 1, 2, None, 1, 2]),
        ("version = '3.10'", [0, 1] * 3),
        ("version IN ('3.10')", [0, 1] * 3),
        ("CASE WHEN version = '3.10' THEN x * 2 ELSE x END", [-3, 2, 4, None, 2, 18]),
        ("model = 'a' AND version = '3.1' AND x < 10", [1, 0, 1, 0, 1, 0]),
        ("CASE version WHEN '3.10' THEN 1 ELSE 0 END", [0, 1] * 3),
        ("LENGTH(CONCAT(model, x + 100)) - LENGTH(version)", [0, 0, 1, -3, 1, 0]),
        ("LAG(x) OVER (PARTITION BY version ORDER BY instance)", [None, None, -3, 1, 4, None]),
        ("SUM(x) OVER (PARTITION BY model ORDER BY instance)", [-3, 1, 1, 1, 3, 10]),
        ("ROW_NUMBER() OVER (ORDER BY x * x NULLS LAST)", [3, 1, 4, 6, 2, 5]),
        ("CONCAT_WS('/', model, version) = 'b/3.10'", [0, 1] * 3),
        ("(x > 0) - 1", [-1, 0, 0, None, 0, 0]),
        ("LENGTH(model) - 7", [-6] * 6),
        ("POWER(10, 10) * POWER(10, -3) * (1 / 3000000.0)", [10 / 3] * 6),
        ("NULLIF(" * 11 + "x" + ", 1)" * 11, [-3, None, 4, None, 2, 9]),
        ("RANK() OVER (ORDER BY x DESC)", [5, 4, 2, 6, 3, 1]),
        ("COUNT(DISTINCT test_auc) OVER (PARTITION BY model)", [2, 3] * 3),
        ("x - QUANTILE_CONT(x, 0.5)", [-5, -1, 2, None, 0, 7]),
        ("model NOT LIKE 'a%' AND version ILIKE '3._0'", [0, 1] * 3),
        ("TRY_CAST(model AS DOUBLE)", [None] * 6),
        ("x IS NULL", [0, 0, 0, 1, 0, 0]),
        ("LOG10(100) + LN(1)", [2] * 6),
        ("COALESCE(x, 0.5)", [-3, 1, 4, 0.5, 2, 9]),
    ],
)
def test_derived_numbers(rows, sql, expected):
    assert opened(rows, derive={"y": sql}).numbers("y").to_list() == approx(expected)


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("model || '-' || version", ["a-3.1", "b-3.10"]),
        ("CONCAT(model, version)", ["a3.1", "b3.10"]),
        ("CONCAT(model, x)", ["a-3", "b1"]),
        ("CASE WHEN x > 0 THEN version ELSE 'none' END", ["none", "3.10"]),
        ("COALESCE(version, 'none')", ["3.1", "3.10"]),
        ("CAST(version AS VARCHAR)", ["3.1", "3.10"]),
        ("version", ["3.1", "3.10"]),
        ("SPLIT_PART(version, '.', 2)", ["1", "10"]),
    ],
)
def test_derived_labels_keep_their_spelling(rows, sql, expected):
    assert opened(rows, derive={"y": sql}).labels("y").to_list()[:2] == expected


def test_derived_columns_build_on_each_other_replace_columns_and_precede_the_filter():
    derive = {"x": "x * 2", "top": "MAX(x) OVER (PARTITION BY instance)", "gap": "top - x"}
    assert opened(ROWS, derive=derive, where={"model": "a"}).numbers("gap").to_list() == [8, 0, 0, None, 14, 0]


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("ABS(tset_auc)", 'Did you mean "Test AUC"'),
        ("ABSS(x)", 'Did you mean "ABS"'),
        ("x +", "cannot derive"),
        ("model + 1", '"model" holds text'),
        ("AVG(RANK() OVER (PARTITION BY instance ORDER BY x)) OVER (PARTITION BY model)", "Derive it first"),
        ("2 x", "operator is missing"),
        ("Test AUC", "double quotes"),
        ("+".join("x" * 1000), "more operators than the limit"),
        ("x, x", "cannot derive"),
        ("*", "cannot derive"),
        ("x -- half", "no comments"),
        ("x IN (SELECT x FROM read_csv('other.csv'))", "subquery"),
        ("(select 1)", "subquery"),
        ("read_csv('other.csv')", "no function READ_CSV"),
        ("model REGEXP 'a+'", "not allowed"),
        ("SUM(x) OVER (ORDER BY x ROWS BETWEEN 9 PRECEDING AND CURRENT ROW)", "not allowed"),
        ("REPLACE(" * 4 + "model" + ", 'a', 'aaaaaaaaaa')" * 4, "longer than the limit"),
        ("model > 3", "compares text"),
        ("CASE WHEN x THEN 1 END", "not true or false"),
        ("ABS(x, 1)", "2 arguments"),
        ("(" * 13 + "x" + ")" * 13, "nested past the limit"),
        ("x" + " BETWEEN 0 AND 1" * 60, "more operators"),
    ],
)
def test_a_faulty_or_unbounded_expression_is_refused_at_once(sql, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ROWS.write_csv("other.csv")
    start = time.process_time()
    with pytest.raises(InputError, match=message):
        opened(ROWS, derive={"y": sql})
    assert time.process_time() - start < 2


def test_the_limits_on_all_expressions_together(cli, monkeypatch):
    def refuses(derive, *words):
        cli("check", write_spec(data={"path": "t.csv", "derive": derive})).refuses(*words)

    results().write_csv("t.csv")
    refuses({f"c{number}": "1" for number in range(101)}, "100")
    refuses({"y": "1+" * 1000 + "1"}, "derive", "2")
    refuses({"c0": "model"} | {f"c{n + 1}": f"c{n} || c{n}" for n in range(60)}, '"c11"', "2,000 characters")
    monkeypatch.setattr("upliftstudy.tables.steps.deriving.MAX_BYTES", 10_000)
    refuses({f"c{number}": "qini" for number in range(10)}, "GB")
    monkeypatch.setattr("upliftstudy.tables.steps.deriving.MAX_WORK", 1000)
    refuses({"y": "qini + qini + qini"}, "terms times the rows")


def test_a_test_for_text_that_no_row_holds_is_noted():
    assert not opened(ROWS, derive={"y": "model IN ('a', 'b') OR version = '3.10'"}).notes
    notes = opened(ROWS, derive={"y": "model IN ('a', 'c') OR tuned = 'True'"}).notes
    assert ['"c", which no row holds' in notes[0], 'Did you mean "true"' in notes[1]] == [True, True]


def test_the_longest_expression_runs():
    assert opened(ROWS, derive={"y": "+".join("x" * 101)}).numbers("y")[0] == -303


def test_a_stray_word_among_numbers_is_not_compared_as_text():
    table = ROWS.with_columns(x=pl.Series(["10", "9", "error", "1", "2", "3"]))
    for sql in ("MAX(x) OVER (PARTITION BY instance)", "MAX(CASE WHEN model = 'a' THEN x END) OVER ()"):
        with pytest.raises(InputError, match='"error"'):
            opened(table, derive={"y": sql})
    assert opened(table, derive={"y": "CAST(NULLIF(x, 'error') AS DOUBLE)"}).numbers("y").max() == 10


def test_a_wide_table_gives_the_long_ones_result(tmp_path):
    WIDE.write_csv(tmp_path / "t.csv", separator=";", decimal_comma=True)
    for data in (WIDE, tmp_path / "t.csv"):
        assert figures(data, wide={"models": ["a", "b"], "value": "qini"}) == approx(figures(TABLE))
    turned = TABLE.pivot("instance", index="model", values="qini")
    assert figures(turned, wide={"instances": turned.columns[1:], "value": "qini"}) == approx(figures(TABLE))


def test_a_fault_in_a_wide_table_names_the_files_own_row():
    faulty = WIDE.with_columns(b=pl.Series(["1", "2", "oops", "4"]))
    with pytest.raises(InputError, match='data row 3 has "oops"'):
        figures(faulty, wide={"models": ["a", "b"], "value": "qini"})
    with pytest.raises(InputError, match='under "wide"'):
        figures(WIDE)


def test_file_names_can_be_models_and_folders_tell_equal_names_apart(tmp_path):
    for (model,), part in TABLE.partition_by("model", as_dict=True).items():
        (tmp_path / "runs" / model).mkdir(parents=True)
        part.drop("model").write_csv(tmp_path / f"{model}.csv")
        part.drop("model").write_csv(tmp_path / "runs" / model / "out.csv")
    assert figures(tmp_path, file_column="model") == approx(figures(TABLE))
    nested = figures(tmp_path / "runs/*/out.csv", file_column="f", derive={"model": "SPLIT_PART(f, '/', 1)"})
    assert nested == approx(figures(TABLE))


def test_the_steps_run_in_order_and_are_recorded_with_their_rows(tmp_path):
    for name, part in zip("xy", WIDE.drop("instance").iter_slices(2), strict=True):
        part.write_csv(tmp_path / f"{name}.csv")
    section = {
        "file_column": "source",
        "wide": {"models": ["a", "b", "c"], "value": "qini"},
        "derive": {"task": "ROW_NUMBER() OVER (PARTITION BY source, model)"},
        "columns": {"instance": ["source", "task"]},
        "where": {"model": ["a", "b"]},
    }
    assert figures(tmp_path, **section) == approx(figures(TABLE))
    steps = [(step.what.split()[0], step.rows_after) for step in opened(tmp_path, **section).steps]
    assert steps == [("file_column:", 4), ("wide:", 12), ("derive:", 12), ("columns:", 12), ("where:", 8)]


def test_a_changed_expression_amends_a_registration(cli):
    def write(sql):
        return write_spec(claim(A_OVER_B, expect={"above": -99}), data={"path": "t.csv", "derive": {"qini": sql}})

    TABLE.write_csv("t.csv")
    cli("register", write("qini"))
    assert cli("check", "spec.yaml", "--require-registered").status == 0
    assert cli("check", write("ABS(qini)"), "--require-registered").status == 1


def printed(cells, beside=None, **summaries):
    table = pl.DataFrame({"instance": "d", "model": list("ab")[: len(cells)], "pehe": cells, **(beside or {})})
    return opened(table, summaries={"spread": "se"} | summaries).printed("pehe").drop("skew")


@pytest.mark.parametrize(
    "cell",
    [
        "-0.53 ± 0.02",
        "−0.53+/-0.02",
        "-.53 +- .02",
        r"$-0.53\pm0.02$",
        r"-0.53 $\pm$ 0.02",
        r"\textbf{-0.53} $\pm$ 0.02",
        r"$\mathbf{-0.53}_{\pm 0.02}$",
        "**-0.53 ± 0.02**",
        "-0.53*** (0.02)",
        "-0.53 (± 0.02)",
        "-0.53$^{*1}$ ± 0.02",
        "-0.53 ± 0.02†1",
        "-5.3e-1\u00a0±\u00a02e-2",
    ],
)
def test_printed_cells(cell):
    assert printed([cell]).row(0) == approx((-0.53, 0.02, None))


def test_printed_cells_with_decimal_commas(tmp_path):
    (tmp_path / "t.csv").write_text("instance\tmodel\tpehe\tate\nd\ta\t-0,53 ± 0,02\t1,0 [0,5; 1,5]", "utf-8")
    assert opened(tmp_path / "t.csv", summaries={"spread": "se"}).printed("pehe").row(0) == (-0.53, 0.02, None, 0)
    interval = opened(tmp_path / "t.csv", summaries={"spread": "interval"}).printed("ate")
    assert interval.row(0) == approx((1, 0.5 / 1.959964, None, 0))


def test_each_spread_becomes_a_standard_error():
    assert printed(["1 ± 0.6"], spread="sd", n=9).row(0) == approx((1, 0.2, 9))
    by_row = printed([1, 2], {"sd": [0.6, 0.6], "runs": [4, 36]}, spread="sd", n="runs", columns={"pehe": "sd"})
    assert by_row["se"].to_list() == approx([0.3, 0.1])
    for cell in ("1 [0.5, 1.5]", "1 (0.5–1.5)", "1 (0.5 to 1.5)", "1 ± 0.5", "-1 (-1.5--0.5)"):
        assert printed([cell], spread="interval")["se"][0] == approx(0.5 / 1.959964)
    ends = printed([1], {"lo": [0], "hi": [3]}, spread="interval", confidence=0.9, columns={"pehe": ["lo", "hi"]})
    assert ends["se"][0] == approx(1.5 / 1.644854)


@pytest.mark.parametrize(
    ("cells", "summaries", "message"),
    [
        ([0.5], {}, "no spread"),
        (["0.53(2)"], {}, "rank, a count or last digits"),
        (["0.53 [0.4, 0.6]"], {}, "spread: interval"),
        (["0.53 [0.6, 0.7]"], {"spread": "interval"}, "outside its interval"),
        (["0.53 ± -0.02"], {}, "negative"),
        ([r"5.3 \pm 0.2 \times 10^{-3}"], {}, "must hold numbers"),
        (["0.53*1 ± 0.02"], {}, "must hold numbers"),
        (["0.53 ± 0.02{1}"], {}, "must hold numbers"),
        (["53% ± 2%", "0.5 ± 0.02"], {}, "must hold numbers"),
        (["0.812(4)", "0.65 ± 0.01"], {}, "rank, a count or last digits"),
        (["15 (12,18)"], {}, "spread: interval"),
        (["1.2±0.1e-3"], {}, "power of ten"),
    ],
)
def test_doubtful_cells_are_refused(cells, summaries, message):
    with pytest.raises(InputError, match=message):
        printed(cells, **summaries)


def test_printed_cells_in_wide_and_long_tables():
    wide = pl.DataFrame({"instance": ["d"], "a": ["1.5 ± 0.1"], "b": ["2.5 (0.2)"]})
    table = opened(wide, wide={"models": ["a", "b"], "value": "pehe"}, summaries={"spread": "se"})
    assert table.printed("pehe")["estimate", "se"].to_numpy() == approx(np.array([[1.5, 0.1], [2.5, 0.2]]))
    long = pl.DataFrame({"instance": "d", "model": "a", "m": ["pehe", "ate"], "v": [1.5, 7], "err": [0.1, 3]})
    section = {"columns": {"metric": "m", "value": "v"}, "summaries": {"spread": "se", "columns": {"v": "err"}}}
    assert opened(long, **section).printed("ate").rows() == [(None, None, None, 0), (7, 3, None, 0)]


def test_a_programs_small_spread_and_a_whole_one_among_others_are_read():
    assert printed(["0.53 ± 2e-05"])["se"].to_list() == [2e-5]
    assert printed(["12.5 (2)", "13.1 (2.4)"])["se"].to_list() == [2, 2.4]


def test_a_wide_table_does_not_lend_one_models_spread_to_the_rest():
    table = pl.DataFrame({"instance": ["x"], "a": [0.8], "a_se": [0.01], "b": [0.7], "b_se": [0.09]})
    wide = {"models": ["a", "b"], "value": "pehe"}
    with pytest.raises(InputError, match="every model the same spread"):
        opened(table, wide=wide, summaries={"spread": "se", "columns": {"pehe": "a_se"}})
    own = {"se": "CASE model WHEN 'a' THEN a_se WHEN 'b' THEN b_se END"}
    found = opened(table, wide=wide, derive=own, summaries={"spread": "se", "columns": {"pehe": "se"}})
    assert found.printed("pehe")["se"].to_list() == [0.01, 0.09]


def test_an_undefined_value_is_not_taken_to_be_large():
    table = pl.DataFrame({"instance": ["x", "y"], "model": "a", "hit": [0, 1], "tried": [0, 10]})
    ranked = opened(table, derive={"z": "RANK() OVER (ORDER BY hit / tried DESC NULLS LAST)"})
    assert ranked.numbers("z").to_list() == [2, 1]
    assert opened(table, derive={"z": "hit / tried > 0.9"}).numbers("z").to_list() == [None, 0]
    assert opened(table, derive={"r": "hit / tried", "z": "r > 0.9"}).numbers("z").to_list() == [None, 0]


@pytest.mark.parametrize(
    "text",
    [
        ",auc,f1\na,0.81 ± 0.01,0.5 ± 0.1\nb,0.70 ± 0.01,0.4 ± 0.1\nc,0.60 ± 0.01,0.3 ± 0.1",
        "family,model,auc\nMeta,a,0.81 (0.01)\n,b,0.70 (0.01)\nTree,c,0.6 (0.01)",
    ],
)
def test_rows_of_printed_cells_are_no_header(tmp_path, text):
    (tmp_path / "t.csv").write_text(text, "utf-8")
    table = open_table(tmp_path / "t.csv")
    assert table.height == 3 and "auc" in table.columns


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('instance,note,auc\n1,x,.5\n2,",.6\n3,",.7\n4,y,.8', "takes the next rows"),
        ("instance;auc;lr\n1;1.100;0.1\n2;950;0.1", "ambiguous"),
    ],
)
def test_a_file_that_reads_two_ways_is_refused(tmp_path, text, message):
    (tmp_path / "t.csv").write_text(text, "utf-8")
    with pytest.raises(InputError, match=message):
        open_table(tmp_path / "t.csv").numbers("auc")


def test_the_manual_lists_the_functions_that_are_allowed():
    rows = [line for line in (ROOT / "docs/reshaping.md").read_text("utf-8").splitlines() if "` `" in line]
    assert set(re.findall(r"`(\w+)`", "".join(rows))) - {"OVER"} == FUNCTIONS
