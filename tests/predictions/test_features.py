"""However a feature was saved, it gives the clean column's result or is refused by name."""

from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from pytest import approx

import upliftstudy
from tests.helpers import trial
from upliftstudy import InputError
from upliftstudy.bench.preprocessing import encode
from upliftstudy.predictions.features import read_features
from upliftstudy.tables.people import People
from upliftstudy.tables.reading import open_table

ROLES = {"treatment": "t", "outcome": "y", "scores": "good"}
AMOUNTS = [1234.5, -20.25, 0.0, 1_000_000.75, 7.5]
MOMENTS = [datetime(2020, 1, 31) + timedelta(days=37 * step, hours=5 * step, minutes=step) for step in range(40)]


@pytest.fixture(params=["frame", "csv"])
def read(request, tmp_path):
    def read(cells, categorical=()):
        data = pl.DataFrame({"t": 1, "y": 0, "x": cells})
        if request.param == "csv":
            data.write_csv(tmp_path / "people.csv")
            data = tmp_path / "people.csv"
        return read_features(People(open_table(data), None), ["x"], "t", "y", categorical)["x"].to_list()

    return read


@pytest.mark.parametrize(
    "spell",
    [
        "${:,.2f}".format,
        "{:,.2f}".format,
        "USD {:.2f}".format,
        "{}%".format,
        "{} kg".format,
        lambda x: f"(£{-x:,.2f})" if x < 0 else f"£{x:,.2f}",
        lambda x: f"{'-' * (x < 0)}R$ {abs(x):,.2f}" if x else "0",
        lambda x: f"{x:,.2f} €".translate(str.maketrans(",.", ".,")),
    ],
)
def test_amounts_are_the_numbers_printed(read, spell):
    assert read([*map(spell, AMOUNTS), "?", None, "Unknown"]) == [*AMOUNTS, None, None, None]


@pytest.mark.parametrize(
    "spelling",
    [
        "%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%Y/%m/%d", "%m/%d/%y", "%d-%b-%y", "%d%b%Y", "%B %d, %Y", "%a, %d %b %Y",
        "%Y-%m", "%b %Y", "%Y-%m-%d %H:%M:%S UTC", "%Y-%m-%dT%H:%M:%S.000Z", "%m/%d/%Y %I:%M %p", "%Y-%m-%d %H:%M%z",
    ],
)  # fmt: skip
def test_dates_are_days(read, spelling):
    cells = [moment.strftime(spelling) for moment in MOMENTS]
    clean = [datetime.strptime(cell, spelling.removesuffix("%z")) for cell in cells]
    assert read([*cells, "?"])[:-1] == approx([(one - datetime(1970, 1, 1)) / timedelta(1) for one in clean], 1e-12)


def test_whole_dollars_have_digit_groups(read):
    assert read(["$52,000", "$950"]) == [52_000, 950]


def test_offsets_are_applied(read):
    assert len(set(read(["2020-01-31 10:00+01:00", "2020-01-31T09:00:00Z", "2020-01-31 03:30:00-0530"]))) == 1


@pytest.mark.parametrize(
    "cells",
    [
        ["1", "2", "3", "refused"],
        ["900", "800", "1.2k", "700"],
        ["$1", "$2", "$3", "€4"],
        ["01/02/2020", "03/04/2020"],
        ["01/31/2020", "01/30/2020", "31/01/2020"],
        ["01/31/55", "01/31/85"],
        ["2020-01-31", "2020-01-30", "soon"],
        ["not stated"] * 50 + ["10", "20", "30"],
        [f"{feet}'{inches}\"" for feet in (4, 5, 6) for inches in range(12)],
    ],
)
def test_a_measurement_is_never_made_into_categories(read, cells):
    with pytest.raises(InputError, match='feature "x"'):
        read(cells)
    assert read(cells, categorical=["X"]) == cells


@pytest.mark.parametrize(
    "cells",
    [
        ["18-24", "25-34", "35-44", "45+", "unknown"],
        ["0", "0", "0", "a", "b"],
        ["1st", "2nd", "3rd"],
        ["3A", "3B", "4A", "4B", "5C"],
        [f"S{number}" for number in range(300)],
        [f"Store {number}" for number in range(300)],
    ],
)
def test_labels_stay_labels(read, cells):
    assert read(cells) == cells


def stores(rows):
    """The store decides both who is treated and the outcome. The treatment does nothing."""
    random = np.random.default_rng(0)
    store = random.integers(400, size=rows)
    busy = random.random(400)[store] < 0.5
    treated = random.random(rows) < np.where(busy, 0.75, 0.25)
    return pl.DataFrame(
        {"t": treated, "y": busy + random.normal(0, 0.5, rows), "good": random.random(rows), "store": store}
    )


def test_every_level_is_adjusted_for():
    found = upliftstudy.score(stores(10_000), **ROLES, categorical="store", at=100).tidy()
    assert found["uplift_at_100"].item() > 0.45
    assert found["uplift_at_100_dr"].item() == approx(0, abs=0.04)


def test_levels_too_thin_to_adjust_for_are_refused_unless_the_propensity_is_known():
    with pytest.raises(InputError, match=r'"store".*too few to adjust for'):
        upliftstudy.score(stores(600), **ROLES, categorical="store")
    assert "dr_loss" in upliftstudy.score(stores(600), **ROLES, categorical="store", propensity=0.5).tidy()


def test_a_study_keeps_every_level():
    codes = np.arange(300.0)[:, None]
    assert np.array_equal(encode(codes, codes, (True,))[0], np.eye(300))


@pytest.mark.parametrize(
    ("decide", "options"), [(upliftstudy.compare, {}), (upliftstudy.allocate, {"cost": 1, "budget": 0.3})]
)
def test_rows_that_differ_only_in_their_scores_may_come_in_any_order(decide, options):
    table = trial(400).with_columns(plan=(pl.col("tau") * 5).round())
    first, second = (decide(one, **ROLES, features="plan", replicates=100, **options) for one in (table, table[::-1]))
    assert first.tidy().equals(second.tidy())
