"""Tables in LaTeX, Markdown and HTML. All of these were written for the tests."""

import random
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from pytest import approx

import upliftstudy
from tests.helpers import claim, results, spec
from upliftstudy import InputError
from upliftstudy.tables.reading import Choice, open_table
from upliftstudy.tables.summaries import with_part

PREAMBLE = r"""
\newcommand{\best}[1]{\textbf{#1}}  \newcommand\std[1]{\scriptsize{$\pm$#1}}  \def\ours{\textsc{Ours}\xspace}
\newcommand{\res}[2][0.5]{$#2_{\pm #1}$}  \def\sym#1{\ifmmode^{#1}\else\(^{#1}\)\fi}
"""


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(name, text, **choice):
    Path(name).write_text(text, "utf-8")
    return open_table(name, sheet=Choice(**choice))


def tabular(*rows, layout="lr"):
    return PREAMBLE + f"\\begin{{tabular}}{{{layout}}}\\toprule\n" + " \\\\\n".join(rows) + "\n\\end{tabular}"


def one_cell(kind, cell):
    if kind == "tex":
        return read("t.tex", tabular("name & value", rf"\midrule a & {cell}"))
    if kind == "md":
        return read("t.md", f"| name | value |\n|---|---|\n| a | {cell} |\n")
    return read("t.html", f"<table><tr><th>name<th>value<tr><td>a<td>{cell}</table>")


def rows_of(table):
    return pl.DataFrame([table.labels(column) for column in table.columns]).rows()


MATH = '<math alttext="{0}"><semantics><mn>9</mn>'
MATH += '<annotation encoding="application/x-tex">{0}</annotation></semantics></math>'


@pytest.mark.parametrize(
    ("kind", "cell", "number"),
    [
        ("tex", r"\cellcolor{gray!20}0.31", 0.31),
        ("tex", r"\cellcolor[HTML]{C0C0C0}{\color[rgb]{1,0,0} 0.31}", 0.31),
        ("tex", r"\best{0.7}\std{0.1}", 0.7),
        ("tex", r"\res{0.7}", 0.7),
        ("tex", r"$2.30_{\pm0.10}$", 2.3),
        ("tex", r".34\scriptsize{$\pm$.02}", 0.34),
        ("tex", r"$-$0.5\sym{**}", -0.5),
        ("tex", "−0.5", -0.5),
        ("tex", "--0.5", -0.5),
        ("tex", r"\phantom{0}5.3\tnote{2}\footnote{See 4.}", 5.3),
        ("tex", r"0.73$^{*1}$", 0.73),
        ("tex", r"0.10$^{1}$", 0.1),
        ("tex", r"$1.2\times10^{-3}$", 0.0012),
        ("tex", r"$1.2 \cdot 10^3$", 1200),
        ("tex", r"$10^{-4}$", 0.0001),
        ("tex", r"12\,345.5", 12345.5),
        ("tex", r"12.5\%", 12.5),
        ("tex", r"\$40", 40),
        ("tex", "0.7s % 0.8\n", 0.7),
        ("tex", r"\multicolumn{1}{|c}{\num{1.5e-2}}", 0.015),
        ("tex", r"$(1.2\pm0.1)\times10^{-3}$", 0.0012),
        ("tex", "1.2E--03", 0.0012),
        ("tex", r"{\ul 0.5}$^\S$", 0.5),
        ("tex", r"0.85$_{\uparrow 1.2}$", 0.85),
        ("tex", r"0.85 $\bullet$", 0.85),
        ("md", "0.85 (-1.2%)", 0.85),
        ("md", r"$\mathbf{6 1 . 2 5}$", 61.25),
        ("tex", "OOM", None),
        ("tex", "---", None),
        ("tex", "N/A", None),
        ("md", "**0.53** ± 0.02", 0.53),
        ("md", r"$0.53\,\pm\,0.02$", 0.53),
        ("md", "[0.53](https://example.org/1)[^2]", 0.53),
        ("md", r"0.53\*", 0.53),
        ("md", "$40 ± $3", 40),
        ("md", "3×10⁻²", 0.03),
        ("html", "0.53<sup>12</sup>", 0.53),
        ("html", "5.3 &times; 10<sup>&minus;1</sup>", 0.53),
        ("html", MATH.format(r"0.53\pm 0.02"), 0.53),
        ("html", "<math><mn>2</mn><mo>×</mo><msup><mn>10</mn><mn>3</mn></msup></math>", 2000),
        ("html", '<span style="display:none">7</span>0.53<cite>[4]</cite>', 0.53),
    ],
)
def test_a_number_is_read_exactly(kind, cell, number):
    assert one_cell(kind, cell).numbers("value").to_list() == [number]


@pytest.mark.parametrize(
    ("kind", "cell", "words"),
    [
        ("tex", r"\winner{0.7}", r"\\winner"),
        ("tex", r"\textbf{0.7}\tiny{0.1}", "must hold numbers"),
        ("tex", r"\frac{1}{2}", r"\\frac"),
        ("tex", "$2^{10}$", "must hold numbers"),
        ("tex", "$<0.01$", "must hold numbers"),
        ("tex", r"\input{rows}", "no other file is read"),
        ("tex", r"$1.2\pm0.1\times10^{-3}$", "power of ten"),
        ("tex", r"\makecell{12\\345}", "must hold numbers"),
        ("tex", r"$0.\bar{3}$", r"\\bar"),
        ("html", "12<br>345", "must hold numbers"),
        ("md", "~~0.5~~", "must hold numbers"),
        ("html", "<b>0.7</b><small>1</small>", "must hold numbers"),
        ("html", "0.7<br>0.1", "must hold numbers"),
    ],
)
def test_or_it_is_refused(kind, cell, words):
    with pytest.raises(InputError, match=words):
        one_cell(kind, cell).numbers("value")


@pytest.mark.parametrize(
    ("cell", "part", "number"),
    [("0.85 (+1.2)", "spread", None), (r"$(2\pm1)\times10^{2}$", "spread", 100), (r"\thead{2\\ [1, 3]}", "high", 3)],
)
def test_what_stands_beside_an_estimate(cell, part, number):
    assert with_part([one_cell("tex", cell)], part)[0].numbers("value").to_list() == [number]


def test_figures_in_different_units_are_refused_even_across_columns():
    read("t.md", "| set | a | b |\n|-|-|-|\n| x | 0.7s | 30ms |\n| y | 0.9s | 45ms |\n")
    with pytest.raises(InputError, match="must hold numbers"):
        upliftstudy.mean(
            "t.md", metric="time", model="a", unit="instance", wide={"models": ["a", "b"], "value": "time"},
            columns={"instance": "set"},
        )  # fmt: skip


def test_spans_headers_sections_and_spreads_on_their_own_rows():
    table = read(
        "t.tex",
        tabular(
            r"& & \multicolumn{2}{c}{IHDP} & \multirow{2}{*}{$\sigma$}",
            r"\cmidrule(lr){3-4} Type & Method & $\sqrt{\epsilon_{\text{PEHE}}}$ & $R^2$ &",
            r"\midrule \multicolumn{5}{l}{\emph{Fitted}}",
            r"Trees & for\^et~\citep[p.~2]{a} & 1.5 & 0.2 & 1",
            r"& & (0.1) & (0.3) &",
            r"& CFR$_{\mathrm{WASS}}$$^\dagger$ & 2.5 & -- & 2",
            r"& \ours & 3.5 & 0.4 & 3",
            r"\multirow{-2}{*}{Nets} & \begin{tabular}{c}two\\lines\end{tabular} & 4.5 & 0.5 & 4",
            layout="ll*{3}{c}",
        ),
    )
    assert table.columns == ["Type", "Method", "IHDP/√ε_PEHE", "IHDP/R2", "σ", "section"]
    assert [row[:4] for row in rows_of(table)] == [
        ("Trees", "forêt", "1.5 (0.1)", "0.2 (0.3)"),
        ("Trees", "CFR_WASS", "2.5", None),
        ("Nets", "Ours", "3.5", "0.4"),
        ("Nets", "two lines", "4.5", "0.5"),
    ]


def test_columns_that_print_as_one_are_one():
    rows = (
        r"name & \multicolumn{2}{c}{x} & \multicolumn{2}{c}{y}",
        r"\midrule a & 1&25 & 0.5 & 0.1",
        "b & 2&5 & 0.6 & 0.2",
    )
    table = read("t.tex", tabular(*rows, layout=r"l r@{.}l r@{$\,\pm\,$}l"))
    assert rows_of(table) == [("a", "1.25", "0.5±0.1"), ("b", "2.5", "0.6±0.2")]


def test_spreads_in_columns_of_their_own_join_their_estimates():
    head = r"name & \multicolumn{3}{c}{x} & y &"
    table = read("t.tex", tabular(head, r"\midrule a & 0.5 & $\pm$ & 0.1 & 2.5 & (0.3)", "b & 0.6 & & & 3.5 & (0.4)"))
    assert rows_of(table) == [("a", "0.5 ± 0.1", "2.5 (0.3)"), ("b", "0.6", "3.5 (0.4)")]


def test_a_label_may_run_on_beside_the_spreads():
    table = read("t.tex", tabular("name & x", r"\midrule tree & 0.5", "(deep) & (0.1)", "line & 0.6"))
    assert rows_of(table) == [("tree (deep)", "0.5 (0.1)"), ("line", "0.6")]


def test_a_label_that_adds_to_several_models_names_each():
    table = read("t.md", "name|x\n-|-\na|0.1\n\\+ tuned|0.2\nb|0.3\n\\+ tuned|0.4\n")
    assert table.labels("name").to_list() == ["a", "a + tuned", "b", "b + tuned"]


def test_a_last_column_with_one_heading_leaves_the_others_theirs():
    rows = (r"& \multicolumn{2}{c}{A} & Mean", "name & x & y &", r"\midrule a & 0.1 & 0.2 & 0.3")
    assert read("t.tex", tabular(*rows)).columns == ["name", "A/x", "A/y", "Mean"]


def test_a_file_of_rows_alone_keeps_its_first():
    table = read("t.tex", r"a & 0.11 \\ b & 0.22 \\ \midrule c & 0.33 \\ \botrule")
    assert rows_of(table) == [("a", "0.11"), ("b", "0.22"), ("c", "0.33")]


def test_a_longtable_has_one_header():
    text = r"""\begin{longtable}{lr}\caption{Long}\label{tab:long}\\ name & value \\ \hline \endfirsthead
        name & again \\ \endhead \multicolumn{2}{r}{continued} \\ \endfoot
        a & 1.5 \\[2pt] [3] b & 2.5 \end{longtable}"""
    assert rows_of(read("t.tex", text, table="tab:long")) == [("a", "1.5"), ("[3] b", "2.5")]


PAPER = r"""\author{\begin{tabular}{c} A \\ B \end{tabular}} \section{Sizes}
\begin{tabular}{lr} set & rows \\ a & 1 \end{tabular}
\iffalse \begin{tabular}{lr} old & one \\ a & 0 \end{tabular} \fi
\begin{table}\begin{tabular}{lr} set & x \\ a & 2 \end{tabular}\caption{Errors in $\tau$}\label{tab:two}
\begin{tabular}{lr} set & x \\ a & 3 \end{tabular}\caption{Errors again}\label{tab:three}\end{table}"""


@pytest.mark.parametrize(
    ("table", "cell"), [(1, "1"), ("sizes", None), ("tab:three", "3"), ("errors in τ", "2"), ("3", "3")]
)
def test_a_table_is_chosen_by_number_label_or_caption(table, cell):
    if cell:
        assert rows_of(read("p.tex", PAPER, table=table)) == [("a", cell)]
    else:
        with pytest.raises(InputError, match=r'(?s)has 3 tables for "sizes".*2  \(tab:two\) "Errors in τ"'):
            read("p.tex", PAPER, table=table)


RUNS = results(6, "ab", repeats=1, folds=1).select("instance", "model", pl.col("qini", "sqrt_pehe").round(3))
LEAD = claim({"kind": "model_difference", "metric": "qini", "model": "a", "baseline": "b"})


def estimate(data):
    return upliftstudy.check(spec(LEAD, data=data)).tidy()["estimate"].item()


@pytest.mark.parametrize("kind", ["html", "tex", "csv"])
def test_what_pandas_writes_gives_the_long_tables_result(kind):
    wide = pd.DataFrame(RUNS.to_dict(as_series=False)).pivot(index="model", columns="instance")
    writers = {"html": wide.to_html, "tex": lambda: wide.to_latex(escape=True), "csv": wide.to_csv}
    Path(f"t.{kind}").write_text(writers[kind](), "utf-8")
    RUNS.write_csv("long.csv")
    data = {"path": f"t.{kind}", "wide": {"levels": ["metric", "instance"]}} | ({"header": 2} if kind == "csv" else {})
    assert estimate(data) == approx(estimate({"path": "long.csv"}))


@pytest.mark.parametrize(("format", "name"), [("latex", "t.tex"), ("markdown", "t.md")])
def test_a_table_that_we_write_reads_back(format, name):
    runs = RUNS.with_columns(pl.col("model").replace("a", "a_1 & 50% {x}"))
    board = upliftstudy.leaderboard(runs, metric="qini")
    table = read(name, board.render(format))
    assert table.labels("model").to_list() == board.tidy()["model"].to_list()
    assert table.numbers("mean").to_list() == approx(board.tidy()["estimate"].to_list(), abs=0.006)


def test_a_report_names_the_table_and_says_that_it_is_rounded():
    body = "".join(
        f"| {name} | {a} | {b} |\n" for name, a, b in RUNS.pivot("model", index="instance", values="qini").rows()
    )
    Path("r.md").write_text(f"# Main results\n\n| set | a | b |\n|-|-|-|\n{body}", "utf-8")
    data = {"path": "r.md", "wide": {"models": {"not": "set"}, "value": "qini"}, "columns": {"instance": "set"}}
    text = " ".join(upliftstudy.check(spec(LEAD, data=data)).summary().split())
    assert 'table 1 of r.md "Main results". Printed figures are rounded' in text


def markdown(head, *rows):
    return "\n".join([head, "-|" * head.count("|") + "-", *rows])


HORIZONS = tabular(
    r"\multicolumn{2}{c}{Models} & \multicolumn{2}{c}{Forest} & \multicolumn{2}{c}{Lasso}",
    r"\multicolumn{2}{c}{Metric} & MSE & MAE & MSE & MAE",
    r"\midrule u & 7 & 0.11 & 0.2 & 0.35 & 0.4",
    "& 14 & 0.52 & 0.6 & 0.71 & 0.8",
    "v & 7 & 0.13 & 0.3 & 0.57 & 0.7",
)


@pytest.mark.parametrize(
    ("name", "text", "drafted"),
    [
        ("t.tex", HORIZONS, 'instance: ["Models/Metric", "Models/Metric_2"]'),
        (
            "t.md",
            markdown("Model|u MSE|u MAE|v w MSE|v w MAE", "a|0.1|0.2|0.4|0.7", "b|0.5|0.9|0.6|0.8"),
            "levels: [instance, metric]",
        ),
        (
            "t.md",
            markdown("Model|Params|u (F1)|v|w|x|y", "a|1.5M|0.1|OOM|1.0|0.4|0.1/0.2", "b|2.5M|0.5|0.9|2.0|0.8|0.3/0.4"),
            'instances: ["u (F1)", v, w, x]',
        ),
        (
            "t.tex",
            tabular("Model & u & v", r"\midrule a & 0.1 & 0.3", "b & 0.5 & 0.9", r"$\Delta$ & \up{0.4} & \up{0.6}"),
            'not: ["Δ"]',
        ),
        (
            "t.md",
            markdown("Shift|Model|MSE", "u|a|0.1", "u|b|0.5", "v|a|0.2", "v|b|0.9"),
            "instance: Shift",
        ),
    ],
    ids=["two label columns", "two levels in one row", "sizes and pairs", "a row of gains", "data sets by any name"],
)
def test_what_init_writes_for_a_papers_layout_runs(cli, name, text, drafted):
    Path(name).write_text(text, "utf-8")
    cli("init", name, "--unit", "instance", "--direction", "lower")
    assert drafted in Path("spec.yaml").read_text("utf-8")
    assert upliftstudy.check("spec.yaml").tidy()["estimate"].item() > 0


def test_a_join_adds_columns_and_its_file_is_evidence():
    RUNS.write_csv("long.csv")
    names = RUNS["instance"].unique().sort()
    themes = pl.DataFrame({"instance": names, "theme": ["x", "y"] * 3})
    themes.reverse().write_csv("themes.csv")
    data = {"path": "long.csv", "join": {"path": "themes.csv", "on": "instance"}, "where": {"theme": "x"}}
    assert estimate(data) == approx(estimate({"path": "long.csv", "where": {"instance": names[::2].to_list()}}))
    assert "themes.csv" in upliftstudy.check(spec(LEAD, data=data)).render("json").partition('"sha256"')[2]
    for faulty, words in ((themes[1:], "no row for"), (pl.concat([themes, themes[:1]]), "stands twice")):
        faulty.write_csv("themes.csv")
        with pytest.raises(InputError, match=words):
            estimate(data)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.tex", r"\def\a{\a\a}" + tabular(r"x & \a")),
        ("t.tex", r"\def\a#1{\a{#1#1}}" + tabular(r"x & \a{1}")),
        ("t.tex", tabular("x & " + "{" * 5000 + "}" * 5000)),
        ("t.tex", tabular(r"x & \multicolumn{999999}{c}{1}")),
        ("t.tex", tabular("x & 1", layout="*{999}{*{999}{*{999}{c}}}")),
        ("t.tex", r"\begin{table}" * 5000),
        ("t.html", "<table><tr><td>a<td colspan=99999999999>1</table>"),
        ("t.html", "<table>" + "<tr><td colspan=1000 rowspan=0>1<td>2" * 5000),
        ("t.html", "<table><tr><td>a<td>" + "<b>" * 5000 + "1"),
        ("t.md", "x" * 5_000_001),
        ("t.tex", tabular(*[r"x & \multicolumn{1900}{c}{1}"] * 5000)),
        ("t.tex", tabular("1&" * 400_000)),
        ("t.tex", tabular("x & " + "1" * 1_000_000)),
        ("t.html", "<table><tr><td>a<td>" + "$1$ " * 500_000),
        ("t.md", "a|b\n-|-\nx|" + "[*" * 500_000),
        ("t.md", "a|b\n-|-\n1|2\n\n" * 100_000),
    ],
    ids=range(16),
)
def test_what_is_past_a_limit_is_refused(name, text):
    with pytest.raises(InputError, match="limit"):
        read(name, text)


PIECES = {
    "tex": r"& & & \\ \\ { } $ ^ _ % \ 0.5 1 a - \multicolumn{2}{c} \multirow{-2}{*} "
    r"\multirow \midrule \best \res [ ] \hat "
    r"\begin{tabular}{ll} \end{tabular} \caption{ \endhead \else \begin \cite (0.1) #1 \def\x#1{#2} \x \sqrt @ *",
    "html": "<tr> <td> <td> <th> </table> <table> <td\tcolspan=2> <td\trowspan=0> "
    "<sup> </sup> <math> <msup> 0.5 a $ \\pm { <thead> ±",
    "md": "| | | \n \n |-|-| 0.5 a $ \\( ** <sup> ` # [^1] ~~ ⁻¹ ^ {",
}
OPENINGS = {"tex": PREAMBLE + r"\begin{tabular}{lr} a & b \\", "html": "<table><tr><td>a<td>b<tr>", "md": "a|b\n-|-\n"}


@pytest.mark.parametrize("kind", PIECES)
def test_any_text_is_read_or_refused(kind):
    draw, read_whole = random.Random(0), 0
    for _ in range(250):
        text = OPENINGS[kind] + " ".join(draw.choices(PIECES[kind].split(" "), k=draw.randint(1, 14)))
        try:
            read_whole += bool(rows_of(read(f"t.{kind}", text + " \\end{tabular}" * (kind == "tex"), table=1)))
        except InputError:
            continue
    assert read_whole > 20
