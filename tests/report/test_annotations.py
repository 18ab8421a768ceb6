"""Every format of a report tells the same facts, and the LaTeX compiles."""

import csv
import html
import io
import json
import re
import shutil
import subprocess
from pathlib import Path

import polars as pl
import pytest
from markdown_it import MarkdownIt

import upliftstudy
from tests.helpers import A_OVER_B, GAP, ROOT, claim, mean_of, results, spec, trial, write_spec
from tests.report.test_reports import HOSTILE
from upliftstudy.claims.engine import evaluate, plan_all
from upliftstudy.report.claims import annotations
from upliftstudy.report.claims.bundle import FORMATS, write_bundle
from upliftstudy.report.claims.claim_text import Worded

DATA = {
    "path": "results.csv",
    "file_column": "source",
    "wide": {"models": list("abcde"), "value": "qini"},
    "derive": {"half": "qini / 2"},
    "where": {"repeat": {"max": 1}},
    "ok": ["done"],
}
REGRET = {"kind": "selector_regret", "selector": "qini", "objective": "half"}
needs_tex = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="TeX Live or Poppler is not installed"
)


@pytest.fixture
def eventful(cli):
    """A study in which everything happened that an author might rather not show."""
    kept = claim(A_OVER_B, id="kept", planned={"units": 9}, reported={"estimate": 7.5, "source": "A paper"})
    eased = claim(A_OVER_B, id="eased", statement="Far ahead.", expect={"above": 50})
    dropped = claim(A_OVER_B, id="dropped", statement="Unlucky.", expect={"below": -50})
    fields = {"data": DATA, "metrics": {"half": "higher"}}
    assert cli("register", write_spec(kept, eased, dropped, **fields)).status == 0
    table = results().pivot("model", index=["instance", "repeat", "fold"], values="qini")
    status = pl.when((pl.col("instance") == "d0") & (pl.col("fold") == 0)).then(pl.lit("lost"))
    table.with_columns(status=status.otherwise(pl.lit("done"))).write_csv("results.csv")
    eased |= {"statement": "Not far behind.", "expect": {"above": -50}}
    late = claim(REGRET | {"where": {"model": {"not": "e"}}}, id="late", where={"fold": 1})
    assert cli("register", write_spec(kept, eased, late, **fields), "--reason", "Second thoughts.").status == 0
    return evaluate(plan_all(["spec.yaml"]), stress=True)


def letters(text):
    """Formats differ in their punctuation, spacing and line breaks, and in nothing else."""
    return re.sub(r"[\W_]", "", text)


def as_read(kind, text):
    if kind == "markdown":
        kind, text = "html", MarkdownIt("commonmark").enable("table").render(text)
    if kind == "html":
        return html.unescape(re.sub(r"(?s)<style.*?</style>|<pre.*?</pre>|<.*?>", "", text))
    if kind == "latex":
        return re.sub(r"(?m)^%.*|\\[a-z]+", "", text)
    return json.dumps(json.loads(text), ensure_ascii=False) if kind == "json" else text


def all_facts(findings):
    (one,) = findings.specs
    of_claims = [fact for finding in one.findings for fact in annotations.of_claim(Worded(finding), one)]
    return [
        *annotations.of_spec(one),
        *of_claims,
        *(fact for w in one.withdrawn for fact in annotations.of_withdrawal(w, one)),
    ]


def omitted(found, text):
    return [fact for fact in found if letters(fact.text) not in letters(text)]


def test_the_facts_hold_what_happened(eventful):
    told, entries = list(map(str, all_facts(eventful))), eventful.specs[0].entries
    expected = [
        "Data: results.csv, 48 rows",
        "Then: file_column: source is each row's file (48 rows before and after)",
        "Then: wide: a row for each model of a, b, c, d, e, with its qini (48 rows before, 240 after)",
        "Then: derive: half = qini / 2 (240 rows before and after)",
        "Then: where: repeat is at most 1 (240 rows before, 160 after)",
        "Then: ok: status is done (160 rows before, 150 after)",
        "Filter: fold is 1 (150 rows before, 80 after)",
        "Filter: model is not e (80 rows before, 64 after)",
        "Off plan: planned 9 units, found 8.",
        "Changed: 1 of 1 holds; as first registered, 0 of 1 holds.",
        "Withdrawn: as first registered, 0 of 1 holds.",
        "Reason: Second thoughts.",
        "First held by: registration 1",
        "First held by: registration 2",
    ]
    assert [sum(entry.sha256 in line for line in told) for entry in entries] == [1, 1]
    assert not [line for line in expected if line not in told]
    for words in ("self-declared", "expect.above was 50, is -50", 'It read: "Far ahead."', "the reported estimate is"):
        assert any(words in line for line in told)


@pytest.mark.parametrize("kind", FORMATS)
def test_no_format_omits_a_fact(eventful, kind):
    found, text = all_facts(eventful), as_read(kind, FORMATS[kind](eventful))
    assert not omitted(annotations.foreground(found) if kind == "text" else found, text)
    assert all(statement in text for statement in ("Not far behind.", "Unlucky."))
    assert omitted(found, text.replace("160", ""))


def test_the_plot_and_the_macros_say_which_rows_and_what_changed(eventful):
    files = {path.name: path.read_text("utf-8", "replace") for path in write_bundle(eventful, Path("out"))}
    found = annotations.of_figure(eventful.specs[0])
    assert not omitted(found, html.unescape("".join(re.findall("<text.*?>(.*?)</text>", files["forest.svg"]))))
    assert not omitted(found, files["macros.tex"])
    assert not omitted(found, files["_variables.yml"])
    assert "as first registered, fail: contradicted" in files["macros.tex"]


def test_each_row_of_the_csv_is_whole(eventful):
    rows = list(csv.DictReader(io.StringIO(FORMATS["csv"](eventful))))
    assert [row["cohort"] for row in rows] == ["off_plan", "changed", "added_after_data", "withdrawn"]
    assert all("repeat is at most 1" in row["spec_facts"] for row in rows)


def test_a_filter_is_never_cut_short():
    names = [f"d{index}" for index in range(1, 30)]
    told = upliftstudy.check(spec(claim(where={"instance": names})), results(30)).render("json")
    assert f"instance is {', '.join(sorted(names))} (900 rows before, 870 after)" in told


def test_an_operands_filter_is_named_and_counted_within_the_others():
    statistic = {"kind": "difference", "of": GAP | {"where": {"fold": 0}}, "minus": GAP, "where": {"repeat": [0, 1]}}
    (found,) = json.loads(upliftstudy.check(spec(claim(statistic)), results()).render("json"))["claims"]
    assert [list(step.values()) for step in found["details"]["filters"]] == [
        ["repeat is 0, 1", 240, 160],
        ['in "of", fold is 0', 160, 80],
    ]


def test_one_statistic_shows_its_filter_and_a_size_off_plan():
    result = mean_of([1, 2, 3, 5], where={"qini": {"max": 4}}, planned={"units": 4})
    for text in (result.summary(), result._repr_html_()):
        assert "qini is at most 4 (4 rows before, 3 after)" in text
        assert "planned 4 units, found 3" in text


def test_a_holdout_shows_its_columns_and_filters(cli):
    (people := trial(400)).write_csv("p.csv")
    data = {
        "predictions": "p.csv",
        "treatment": "t",
        "outcome": "y",
        "scores": ["good"],
        "where": {"store": {"max": 29}},
    }
    declared = claim({"kind": "mean", "metric": "qini", "model": "good"}, unit="row", where={"store": {"min": 5}})
    found = cli("check", write_spec(declared, data=data), "--format", "json").json
    told, stores = found["specs"][0]["facts"] + found["claims"][0]["facts"], people["store"]
    assert f"Then: where: store is at most 29 (400 rows before, {(stores <= 29).sum()} after)" in told
    assert (
        f"Filter: store is at least 5 ({(stores <= 29).sum()} rows before, {stores.is_between(5, 29).sum()} after)"
        in told
    )
    assert any('outcome is "y"' in line for line in told)


def typeset(result, folder):
    """The text on the pages of a document that uses the table and every macro."""
    (folder / "claims.tex").write_text(result, "utf-8")
    uses = "".join(rf"\noindent{name}\par " for name in re.findall(r"\\newcommand\{(.*?)\}", result))
    preamble = r"\documentclass{article}\usepackage{booktabs}\pagestyle{empty}"
    (folder / "paper.tex").write_text(rf"{preamble}\begin{{document}}\input{{claims}}{uses}\end{{document}}")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    assert r"Overfull \vbox" not in done.stdout, "something runs off a page"
    read = subprocess.run(["pdftotext", "-raw", "paper.pdf", "-"], cwd=folder, capture_output=True, encoding="utf-8")
    return read.stdout


@needs_tex
def test_every_fact_reaches_the_typeset_page(eventful, tmp_path):
    assert not omitted(all_facts(eventful), typeset(FORMATS["latex"](eventful), tmp_path))


@needs_tex
def test_the_latex_of_a_shipped_spec_compiles(tmp_path):
    result = "".join((ROOT / "reports/f2" / name).read_text("utf-8") for name in ("macros.tex", "table.tex"))
    assert "Estimate and interval" in typeset(result, tmp_path)


@needs_tex
def test_users_text_compiles_and_stays_text(tmp_path):
    letters_and_signs = "".join(
        map(chr, [*range(0x20, 0x7F), *range(0x391, 0x3A2), *range(0x3A3, 0x3AA), *range(0x3B1, 0x3CA)])
    )
    texts = [HOSTILE, " ".join(letters_and_signs), "[1] naïve São – “so” ≥ 5 µs ² €", *["Long words. " * 40] * 6]
    claims = [claim(id=f"{index} {text[:40]}", statement=text) for index, text in enumerate(texts)]
    result = upliftstudy.check(spec(*claims, title=HOSTILE, description=HOSTILE), results())
    assert r"\input{e}" in typeset(result.render("latex"), tmp_path)
