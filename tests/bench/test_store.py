"""A damaged cache costs fits, and never changes a number."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import upliftstudy
from tests.bench.models import Linear, fits
from tests.bench.test_running import ONCE, write_study
from tests.helpers import ROOT
from upliftstudy import InputError
from upliftstudy.bench.cells import Cell, CellResult
from upliftstudy.bench.estimators import ESTIMATORS
from upliftstudy.bench.store import open_store, timed_out

CELL = Cell("s_learner", ESTIMATORS["s_learner"], "lightgbm", None, "")
CELLS = [replace(CELL, fold_digest=str(number)) for number in range(12)]
SCORES = [np.random.default_rng(number).normal(size=(100, 900)[number % 2]) for number in range(12)]


def filled(folder, checksums=True):
    with open_store(folder) as store:
        for cell, scores in zip(CELLS, SCORES, strict=True):
            store.keep(cell, CellResult("ok", scores, seconds=1.5, search=scores[:20]))
        if not checksums:  # As release 1.0.0 wrote it.
            store.connection.executescript("DROP TABLE checksums; VACUUM")
    return folder / "cells.sqlite"


def survivors(folder):
    """How many cells are still found. Each must be exact."""
    with open_store(folder) as store:
        found = [(store.find(cell, None), store.find_search(cell)) for cell in CELLS]
    for (cell, search), scores in zip(found, SCORES, strict=True):
        assert cell is None or np.array_equal(cell.scores, scores)
        assert search is None or np.array_equal(search, scores[:20])
    return sum(cell is not None for cell, _ in found)


def test_a_cache_that_is_cut_or_zeroed_gives_exact_cells_or_none(tmp_path):
    path = filled(tmp_path)
    whole = path.read_bytes()
    assert survivors(tmp_path) == 12
    cut = [whole[:-count] for count in (100, 4096, 10_000, len(whole) // 2)]
    zeroed = [whole[:at] + bytes(200) + whole[at + 200 :] for at in range(4096, len(whole) - 200, 2000)]
    counts = []
    for content in cut + zeroed:
        path.write_bytes(content)
        counts.append(survivors(tmp_path))
    assert 10 <= np.median(counts) < 12


def test_a_cache_without_checksums_opens_and_its_cells_are_fitted_again(tmp_path):
    filled(tmp_path, checksums=False)
    assert survivors(tmp_path) == 0
    filled(tmp_path)
    assert survivors(tmp_path) == 12


@pytest.mark.parametrize("release", ["1.0", "1.1"])
def test_a_released_cache_opens_and_only_cells_without_checksums_are_fitted_again(cli, monkeypatch, release):
    shutil.copytree(ROOT / "tests/fixtures/cache_1.1", ".", dirs_exist_ok=True)
    stored = pl.read_parquet("results.parquet").select("model", "fold", "qini", "rate_qini_dr")
    # A cell's key holds the versions of the libraries that fitted it.
    monkeypatch.setattr(
        "upliftstudy.bench.cells.installed_version", json.loads(Path("manifest.json").read_text())["versions"].get
    )
    if release == "1.0":  # It wrote the same tables, but for this one.
        with closing(sqlite3.connect("cache/cells.sqlite")) as connection:
            connection.executescript("DROP TABLE checksums")
    fitted = []

    def fit(tasks, budget, jobs):
        fitted.extend(cell.model for task in tasks for cell in task.cells)
        yield from ((cell, CellResult("error", message="not fitted")) for task in tasks for cell in task.cells)

    monkeypatch.setattr("upliftstudy.bench.running.run_locally", fit)
    done = cli("run", "study.yaml")
    if release == "1.0":
        assert fitted.count("two_model") == fitted.count("solo_model") == 2 and "fitted again" in done.err
    else:
        assert not fitted and not done.err
        assert_frame_equal(pl.read_parquet("results.parquet").select(stored.columns), stored)


@pytest.mark.parametrize(
    "script",
    [
        "CREATE TABLE cells (id INTEGER, kind TEXT); INSERT INTO cells VALUES (1, 'neuron')",
        "CREATE TABLE customers (name TEXT)",
        "PRAGMA journal_mode = WAL; CREATE TABLE cells (id INTEGER)",
        "CREATE TABLE searches (key TEXT PRIMARY KEY, scores BLOB); CREATE TABLE notes (text TEXT)",
    ],
)
def test_another_programs_database_is_refused_and_left_alone(tmp_path, script):
    with closing(sqlite3.connect(tmp_path / "cells.sqlite")) as connection:
        connection.executescript(script)
        before = {path: path.read_bytes() for path in tmp_path.iterdir()}
        with pytest.raises(InputError, match="another program's database"):
            survivors(tmp_path)
        assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_one_changed_bit_is_noticed(tmp_path):
    path = filled(tmp_path)
    content = bytearray(path.read_bytes())
    content[content.index(SCORES[0][50].tobytes())] ^= 1
    path.write_bytes(content)
    assert survivors(tmp_path) == 11


def test_a_cell_is_not_trusted_for_having_lost_its_checksum_too(tmp_path):
    path = filled(tmp_path)
    with closing(sqlite3.connect(path)) as connection:
        (checksum,) = connection.execute("SELECT sha256 FROM checksums WHERE key = ?", [CELLS[0].key]).fetchone()
    content = bytearray(path.read_bytes())
    content[content.index(SCORES[0][50].tobytes())] ^= 1
    content[content.index(checksum.encode()) - 1] ^= 1  # The end of the key that it stands under.
    path.write_bytes(content)
    assert survivors(tmp_path) == 11


@pytest.mark.parametrize("bit", [1, 128])
def test_damage_to_the_list_of_tables_gives_exact_cells_or_none(tmp_path, bit):
    path = filled(tmp_path)
    whole, counts = path.read_bytes(), set()
    for at in range(whole.index(b"tablechecksums") - 70, 4096, 5):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ bit]) + whole[at + 1 :])
        counts.add(survivors(tmp_path))
    assert counts == {0, 12}


def test_a_timeout_is_kept_but_displaces_no_predictions(tmp_path):
    filled(tmp_path)
    with open_store(tmp_path) as store:
        for cell in (CELLS[0], CELL):
            store.keep(cell, timed_out(1))
        assert (store.find(CELL, 1).status, store.find(CELL, 2)) == ("timeout", None)
    assert survivors(tmp_path) == 12


def test_a_later_cache_is_refused_and_left_alone(tmp_path):
    with closing(sqlite3.connect(path := filled(tmp_path))) as connection:
        connection.execute("PRAGMA user_version = 9")
    before = path.read_bytes()
    with pytest.raises(InputError, match="version 9"):
        survivors(tmp_path)
    assert path.read_bytes() == before


@pytest.mark.slow
def test_a_run_refits_the_damaged_cell_and_says_so(cli):
    study, models = write_study(**ONCE), {"m": Linear("log")}
    before = upliftstudy.run(study, models=models, jobs=1)
    with closing(sqlite3.connect(".cache/cells.sqlite")) as connection, connection:
        connection.execute(
            "UPDATE cells SET scores = zeroblob(length(scores))  WHERE rowid = (SELECT max(rowid) FROM cells)"
        )
    with pytest.warns(UserWarning, match="1 cached cell could not be trusted"):
        assert upliftstudy.run(study, models=models, jobs=1).equals(before)
    assert len(fits("log")) <= 4
