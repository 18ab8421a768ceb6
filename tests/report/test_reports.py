import csv
import io
import json
import os
import re
import shutil
from pathlib import Path

import polars as pl
import pytest
from markdown_it import MarkdownIt
from pytest import approx

import upliftstudy
from tests.helpers import A_OVER_B, GAP, ROOT, claim, mean_of, results, spec, trial, write_spec

HOSTILE = "=cmd() <script>alert(1)</script> [red]x[/] \x1b[2J *a* _b_ `c` | $d$ \\input{e} %f & #g [h](http://i)"


def test_every_view_gives_the_same_figures_on_a_lower_is_better_metric():
    table, statistic = results(), A_OVER_B | {"metric": "sqrt_pehe", "baseline": "e"}
    result = upliftstudy.check(spec(claim(statistic)), table)
    (record,) = json.loads(result.render("json"))["claims"]
    figures = [record[name] for name in ("estimate", "conf_low", "conf_high")]
    assert figures[0] == approx(
        table.filter(model="e")["sqrt_pehe"].mean() - table.filter(model="a")["sqrt_pehe"].mean()
    )
    assert record["verdict"] == "pass"
    (row,) = csv.DictReader(io.StringIO(result.render("csv")))
    assert [float(row[name]) for name in ("estimate", "conf_low", "conf_high")] == figures
    for text in (result.summary(), *(result.render(kind) for kind in ("html", "markdown", "latex"))):
        assert "{:.2f} [{:.2f}, {:.2f}]".format(*figures) in text.replace("{[}", "[").replace("{]}", "]")
    interval, point = result.plot().axes[0].lines
    assert [*point.get_xdata(), *interval.get_xdata()] == figures


def test_a_bound_never_prints_as_a_limit_that_it_clears():
    result = mean_of([1, 2, 3, 4, 5], interval={"method": "t"}, expect={"above": 1.04})
    assert "[1.037, 4.963]" in result.summary()


def test_the_same_inputs_give_the_same_bytes(cli):
    for folder in ("one", "two"):
        assert cli("report", ROOT / "specs/f2.yaml", "--output", folder).status in (0, 1)
    files = {path.name: path.read_bytes() for path in Path("one").iterdir()}
    assert files == {path.name: path.read_bytes() for path in Path("two").iterdir()}
    assert files.keys() == {
        "_variables.yml",
        "forest.pdf",
        "forest.svg",
        "macros.tex",
        "table.tex",
        *(f"report.{end}" for end in ("html", "md", "json", "csv")),
    }


def test_failures_are_worded_and_levels_stand_apart(cli):
    claims = (
        claim(id="a", expect={"above": -1}),
        claim(id="b", level="mechanism", expect={"above": -1}),
        claim(id="c", expect={"above": 9}),
        claim(A_OVER_B, id="d"),
        claim(id="e", where={"instance": "d0"}),
    )
    for kind in ("text", "html", "markdown", "latex"):
        done = cli("check", write_spec(*claims), "--format", kind)
        assert done.status == 1
        for words in (
            "contradicted",
            "inconclusive",
            "not evaluable",
            "at this unit and n",
            "consistent with the data",
        ):
            assert words in done.out
        assert "established" not in done.out


def test_text_fits_80_columns_without_colour(cli):
    done = cli("check", ROOT / "specs/f1.yaml", ROOT / "specs/f2.yaml")
    assert max(map(len, done.out.splitlines())) <= 80
    assert "\x1b" not in done.out


def test_claims_on_different_scales_do_not_share_an_axis():
    claims = claim(), claim(GAP | {"metric": "policy_risk"}, id="b"), claim(A_OVER_B, id="c")
    assert [len(axes.get_yticks()) for axes in upliftstudy.check(spec(*claims), results()).plot().axes] == [2, 1]


def test_our_definitions_are_printed_only_for_our_tables(ihdp):
    assert "prefix-mean uplift" in upliftstudy.check(spec(), ihdp).render("html")
    assert "prefix-mean uplift" not in upliftstudy.check(spec(), ihdp.drop("upliftstudy_table")).render("html")


def test_users_text_stays_text(cli):
    table = results().with_columns(pl.col("model", "instance").replace({"a": HOSTILE, "d0": HOSTILE}))
    regret = {"kind": "selector_regret", "selector": "auuc", "objective": "policy_risk"}
    declared = claim(regret, id=HOSTILE, statement=HOSTILE, reported={"estimate": 1, "source": HOSTILE})
    cli("report", write_spec(declared, table=table, title=HOSTILE), "--stress", "--output", "out")
    read = {path.name: path.read_text("utf-8") for path in Path("out").iterdir() if path.suffix != ".pdf"}
    terminal = cli("check", "spec.yaml").out
    assert "[red]x[/]" in terminal
    assert not [text for text in (terminal, *read.values()) if "\x1b" in text]
    assert "<script" not in read["report.html"] + read["forest.svg"]
    assert "\\input" not in read["table.tex"] + read["macros.tex"]
    assert not re.search(r"(?<!\\)[$#]", read["table.tex"])
    rendered = MarkdownIt("commonmark").enable("table").render(read["report.md"])
    assert not re.search("<(script|em|a )", rendered)
    assert rendered.count("<td>") == 6
    assert next(csv.DictReader(io.StringIO(read["report.csv"])))["statement"].startswith("'=cmd")
    assert json.loads(read["report.json"])["claims"][0]["statement"] == HOSTILE


def test_macro_names_are_letters_and_never_repeat():
    macros = upliftstudy.check(spec(*(claim(id=name) for name in ("a-1", "a_1", "a one", "π"))), results()).render(
        "latex"
    )
    names = re.findall(r"\\newcommand\{\\(.*?)\}", macros)
    assert len(names) == len(set(names)) == 24
    assert all(name.isascii() and name.isalpha() for name in names)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("Chromium is not installed")
    flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=flags, chromium_sandbox=os.geteuid() != 0)


@pytest.mark.parametrize("name", ["f1", "f2", "compare"])
def test_the_page_in_a_browser(browser, tmp_path, name):
    if name == "compare":
        result = upliftstudy.compare(trial(), treatment="t", outcome="y", scores=["good", "noise"], replicates=100)
        expected = ["good", "noise"]
    else:
        result = upliftstudy.check(ROOT / f"specs/{name}.yaml")
        expected = result.tidy()["statement"].to_list()
    (tmp_path / "page.html").write_text(result.render("html"), "utf-8")
    page, complaints, requests = browser.new_page(), [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "page.html").as_uri())
    rows = page.locator(".claim").all_inner_texts()
    assert len(rows) == len(expected)
    assert all(any(text in row for row in rows) for text in expected)
    for summary in page.locator("summary").all():
        summary.click()
    for width in (1280, 390):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert (complaints, requests, page.locator("script").count()) == ([], [page.url], 0)
