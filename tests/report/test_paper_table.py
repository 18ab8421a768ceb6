import itertools
import re
import shutil
import subprocess

import numpy as np
import polars as pl
import pytest

import upliftstudy
from tests.helpers import results
from upliftstudy.report.claims.rank_plot import joined_groups

NAMES = {"a": "a_1 & $x$", "b": "b|*50%*", "c": "-c", "d": "σ-net", "e": "[e]"}


def two_families():
    first, second = (results(12, seed=seed).with_columns(family=pl.lit(f"f_{seed}")) for seed in (0, 1))
    return pl.concat([first, second.with_columns(sqrt_pehe=20 - pl.col("sqrt_pehe"))])


@pytest.mark.parametrize(("format", "bold"), [("markdown", "**"), ("latex", r"\textbf")])
def test_bold_is_for_those_that_could_be_the_best_in_each_family(format, bold):
    found = upliftstudy.leaderboard(two_families())
    rows = [re.split(r" [|&] ", line.strip("| ")) for line in found.render(format).splitlines()]
    marked = {(row[0], f"f_{place}") for row in rows for place, cell in enumerate(row[1:]) if bold in cell}
    assert (
        marked == set(found.tidy().filter(rank_low=1).select("model", "family").rows()) == {("a", "f_0"), ("e", "f_1")}
    )


def test_a_few_data_sets_each_get_a_column_with_the_spread_of_their_runs():
    table = results(3)
    header, _, first = upliftstudy.leaderboard(table).render("markdown").splitlines()[:3]
    runs = table.filter(model="a", instance="d0")["sqrt_pehe"]
    assert header == "| model | d0 | d1 | d2 | mean | mean rank | rank interval |"
    assert first.startswith(f"| a | {runs.mean():.2f} ± {runs.std():.2f} |")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.slow
def test_each_layout_compiles_within_the_margins(tmp_path):
    tables = [two_families(), results(8), results(12, [f"m{number}" for number in range(70)], 1, 1)]
    texts = [
        upliftstudy.leaderboard(one.with_columns(pl.col("model").replace(NAMES))).render("latex") for one in tables
    ]
    packages = "".join(re.search(r"\\usepackage\{.*\}", text)[0] for text in texts)
    page = rf"\documentclass{{article}}{packages}\begin{{document}}{''.join(texts)}\end{{document}}"
    (tmp_path / "paper.tex").write_text(page, "utf-8")
    done = subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert "Overfull" not in done.stdout


@pytest.mark.parametrize("seed", range(5))
def test_the_plot_joins_just_the_pairs_that_are_not_apart(seed):
    close = np.random.default_rng(seed).random((7, 7)) < 0.6
    close = close & close.T | np.eye(7, dtype=bool)
    joined = {pair for group in joined_groups(close, 21) for pair in itertools.combinations(group, 2)}
    assert joined == {pair for pair in itertools.combinations(range(7), 2) if close[pair]}
    assert joined_groups(close, 1) is None
