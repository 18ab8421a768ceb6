"""Twenty-four conclusions of three public benchmarks, stated on their files as published, with no script."""

from pathlib import Path

import polars as pl
import pytest

import upliftstudy
from tests.helpers import ROOT
from upliftstudy.tables.published import PUBLISHED

pytestmark = pytest.mark.skipif(
    not all(file.find() for file in PUBLISHED.values()),
    reason="the published tables are not under UPLIFTSTUDY_DATA or in the cache",
)


@pytest.fixture(scope="module")
def found():
    specs = sorted(Path(__file__).with_name("conclusions").glob("*.yaml"))
    return {row["id"]: row for spec in specs for row in upliftstudy.check(spec).tidy().iter_rows(named=True)}


def test_each_has_an_estimate_and_only_printed_figures_of_one_sample_lack_an_interval(found):
    assert len(found) == 24
    assert all(row["estimate"] is not None for row in found.values())
    lacking = [row for row in found.values() if row["conf_low"] is None]
    assert len(lacking) == 6
    assert all(row["n_units"] == 1 or "printed spread" in row["notes"][0] for row in lacking)


def test_a_window_gives_what_a_script_would(found):
    runs = pl.read_csv(PUBLISHED["published:yablochnikovds/synthetic.csv"].fetch())
    crossed = pl.col("model").is_in(["r_learner", "dr_learner"])
    gap = runs.filter(crossed)["qini"].mean() - runs.filter(~crossed)["qini"].mean()
    assert found["cross-fitting-trails"]["estimate"] == pytest.approx(gap)


def test_a_long_table_gives_what_a_script_would(found):
    rows = pl.read_csv(ROOT / "studies/published/upliftbench/leaderboard.csv").filter(
        pl.col("dataset").str.starts_with("ihdp")
    )
    means = rows.filter(metric="sqrt_pehe").group_by("model").agg(pl.col("value").mean())["value"].sort()
    assert found["t-lowest-error"]["estimate"] == pytest.approx(means[1] - means[0])
