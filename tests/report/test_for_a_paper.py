"""What goes into a paper: plots as PDF, macros and Quarto variables, and the views of a claim with `each`."""

import base64
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

import upliftstudy
from tests.claims.test_each import MEAN, T, by_family, families
from tests.helpers import A_OVER_B, claim, results, spec, write_spec
from tests.report.test_annotations import as_read, letters
from upliftstudy import InputError
from upliftstudy.report.claims.bundle import FORMATS

WHERES = {"all": {"instance": {"not": ["d3"]}}, "early": {"repeat": [0]}}
CROSSED = claim(A_OVER_B | {"metric": "auuc"}, each={"where": WHERES, "baseline": ["b", "e"]}, interval=T)


def texts(figure):
    return " ".join(text.get_text() for text in figure.findobj(lambda part: hasattr(part, "get_text")))


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_tells_the_weakest_and_what_a_choice_stands_for(kind):
    told = letters(as_read(kind, upliftstudy.check(spec(CROSSED), results()).render(kind)))
    for words in ("holds in 4 of 4 combinations of where, baseline", "all: instance is not d3", "the weakest, early/b"):
        assert letters(words) in told


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler")
def test_the_pdfs_bear_statements_and_no_provenance(cli):
    plain = claim(id="plain-id", statement="Gaps are wide.", where={"fold": 0}, expect={"above": -2})
    assert cli("report", write_spec(CROSSED, plain), "--output", "out").status == 0
    forest, curve = (
        subprocess.run(["pdftotext", f"out/{name}.pdf", "-"], capture_output=True, encoding="utf-8").stdout
        for name in ("forest", "each-gap")
    )
    assert "Gaps are wide." in forest and "A claim." in curve and "holds in 4 of 4" in curve
    for words in ("plain-id", "results.csv", "rows before"):
        assert words in Path("out/forest.svg").read_text("utf-8") and words not in forest + curve
    assert "(each-gap.svg)" in Path("out/report.md").read_text("utf-8")
    [embedded] = re.findall(r'base64,(.*?)"', Path("out/report.html").read_text("utf-8"))
    assert base64.b64decode(embedded) == Path("out/each-gap.svg").read_bytes()


def test_quarto_variables_hold_the_macros_figures(cli):
    ids = ["gap", "Gap", "../a.b: c", "no"]
    each = {"baseline": {"*b*": "b"}}
    cli("report", write_spec(*(claim(id=name) for name in ids[1:]), CROSSED | {"each": each}), "--output", "out")
    variables = yaml.safe_load(Path("out/_variables.yml").read_text("utf-8"))["claims"]
    assert list(variables) == ["gap", "a-b-c", "no", "gap-2"]
    assert variables["gap-2"].pop("weakest") == r"\*b\*"
    macros = re.findall(r"(?m)^\\newcommand\{\\claim(\w+)\}\{(.*)\}$", Path("out/macros.tex").read_text("utf-8"))
    figures = [
        re.sub("[{}]", "", text.replace(r"\ensuremath{-}", "−")) for name, text in macros if "Weakest" not in name
    ]
    assert figures == [text for parts in variables.values() for text in parts.values()]


def test_python_gives_the_combinations_and_their_plots():
    groups = by_family(families(5, 0.5, -3))
    assert groups.combinations().select("family", "evidence").rows() == [
        ("f0", "supported"),
        ("f1", "inconclusive"),
        ("f2", "contradicted"),
    ]
    assert all(words in texts(groups.plot()) for words in ("f2", "random effects", "not shown", "contradicted"))
    assert "holds in 1 of 3 values of family" in " ".join(groups.summary().split())
    checked = upliftstudy.check(spec(CROSSED, claim(id="plain")), results())
    assert checked.combinations("gap").columns[:3] == ["where", "baseline", "estimate"]
    assert "in the order of their estimates" in texts(checked.plot("gap"))
    assert "value of each unit" in texts(checked.plot("plain"))
    assert "plain" in texts(checked.plot()) and "results" not in texts(checked.plot(for_a_paper=True))
    with pytest.raises(InputError, match='"plain" has no "each"'):
        checked.combinations("plain")


def test_a_new_group_is_not_predicted_outside_the_range():
    values = spec(claim(MEAN, each={"by": "family"}, interval={"range": [-9, 9]}))
    found = upliftstudy.check(values, families(-6, 0, 6))
    assert "would lie in [-9.0" in " ".join(found.summary().split())
