"""The committed studies and reports. A claim may fail; its report may not go stale."""

import json
import math
import re
from operator import itemgetter

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import upliftstudy.kinds
from scripts import refresh
from scripts.evidence import claims_of, lacks_tables
from tests.helpers import ROOT, needs_data
from upliftstudy.api.starter import TUNED_EXTRACT, write_example
from upliftstudy.bench.manifest import study_hash
from upliftstudy.bench.running import Runner
from upliftstudy.files import sha256
from upliftstudy.spec.loading import load_spec
from upliftstudy.spec.locked import with_lock
from upliftstudy.spec.meaning import meaning_of
from upliftstudy.spec.registration import standing_of
from upliftstudy.spec.source import read_source
from upliftstudy.spec.study import Study

STALE = "is stale: run python -m scripts.refresh"
_NUMBER = re.compile(r"([-−]?\d+\.?\d*(?:e[-+−]?\d+)?)")
_VERSIONS = re.compile(r"""(polars|numpy)("?:? "?)[\w.]+""")
_EMBEDDED_PLOT = re.compile(r"data:image/svg\+xml;base64,[\w+/=]*")


def assert_current(text, path):
    """The same but for library versions and rounding error, which differ between machines."""
    plain = (_VERSIONS.sub(r"\1", one).replace(r"\ensuremath{-}", "-") for one in (text, path.read_text("utf-8")))
    ours, theirs = (_NUMBER.split(_EMBEDDED_PLOT.sub("", one)) for one in plain)
    assert ours[::2] == theirs[::2], f"{path} {STALE}"
    for pair in zip(ours[1::2], theirs[1::2], strict=True):
        numbers = (float(number.replace("−", "-")) for number in pair)
        assert pair[0] == pair[1] or math.isclose(*numbers, rel_tol=1e-7, abs_tol=1e-9), f"{path} {STALE}"


@pytest.mark.parametrize("spec", refresh.specs(), ids=str)
def test_reports_are_current(spec, tmp_path, monkeypatch):
    if lacks_tables(spec):
        pytest.skip("its published tables are not under UPLIFTSTUDY_DATA or in the cache")
    monkeypatch.chdir(ROOT)
    folder, files = refresh.report_folder(spec), refresh.write_report(spec, tmp_path)
    assert {path.name for path in files} == {path.name for path in folder.iterdir()}
    for path in files:
        if path.suffix not in (".svg", ".pdf"):  # A plot's layout follows Matplotlib's version.
            assert_current(path.read_text("utf-8"), folder / path.name)


def test_reports_are_few_and_each_has_its_spec():
    files = [path.relative_to(ROOT) for path in (ROOT / "reports").rglob("*") if path.is_file()]
    assert {path.parent for path in files} == set(map(refresh.report_folder, refresh.specs()))
    assert len(files) <= 70


@pytest.mark.parametrize("lock", sorted(ROOT.glob("specs/**/*.lock.json")), ids=lambda path: path.name)
def test_a_registered_spec_still_means_what_was_registered(lock):
    path = lock.with_name(lock.name.replace(".lock.json", ".yaml"))
    document, entries = with_lock(load_spec(path))
    assert {row.claim.id for row in document.rows} == entries[-1].claims.keys()
    assert not [row for row in document.rows if standing_of(row.claim.id, meaning_of(document, row), entries).changes]


def test_generated_passages_of_the_docs_are_current(monkeypatch):
    monkeypatch.chdir(ROOT)
    for path, text in refresh.documents().items():
        assert_current(text, path)


@pytest.mark.parametrize("path", sorted(ROOT.glob("studies/**/study.yaml")), ids=lambda path: path.parent.name)
def test_each_table_is_the_one_that_its_study_made(path):
    if not path.with_name("results.parquet").exists():
        pytest.skip("this study is planned, and has no table yet")
    manifest = json.loads(path.with_name("manifest.json").read_text())
    assert manifest["study_sha256"] == study_hash(Study.model_validate(read_source(path).values))
    assert manifest["results_sha256"] == sha256(path.with_name("results.parquet"))
    assert manifest["uncommitted_changes"] is False


def test_the_example_gives_the_main_jobs_figures(tmp_path, monkeypatch):
    assert pl.read_parquet(TUNED_EXTRACT).equals(refresh.tuned_extract()), f"{TUNED_EXTRACT} {STALE}"
    monkeypatch.chdir(ROOT)
    example = json.loads(upliftstudy.check(write_example(tmp_path)).render("json"))["claims"]
    figures = itemgetter("estimate", "conf_low", "conf_high", "n_units")
    assert {one["id"]: figures(one) for one in example} == {id: figures(one) for id, one in claims_of("f1").items()}


@needs_data("ihdp")
def test_a_fresh_fit_gives_the_stored_rows(ihdp):
    study = {"data": {"name": "ihdp", "instances": 1}, "models": ["t_learner"], "protocol": {"repeats": 1}}
    fresh, stored = Runner(study).run(jobs=1).table, ihdp.filter(instance="ihdp_000", model="t_learner", repeat=0)
    assert set(fresh.columns) >= set(stored.columns)
    # Loosely, since another release of LightGBM may grow other trees.
    assert fresh["sqrt_pehe"].to_list() == pytest.approx(stored["sqrt_pehe"].to_list(), rel=0.1)
    assert fresh.select(pl.col("^outcome_.*$")).row(0) == pytest.approx(stored.select(pl.col("^outcome_.*$")).row(0))


def test_the_papers_claims_cite_their_figures():
    rows = [
        row for path in ROOT.glob("specs/paper/*.yaml") if "analogue" not in path.name for row in load_spec(path).rows
    ]
    assert len(rows) >= 50
    assert all(re.search("section|appendix|figure", row.claim.reported.source) for row in rows)


@pytest.mark.parametrize(
    ("old", "refit"),
    [("ihdp", "ihdp"), ("acic2016", "acic2016"), ("revenue_synthetic",) * 2, ("ihdp_tuned_qini/*", "ihdp_tuned_*")],
)
def test_a_refit_gives_the_columns_of_its_old_table(old, refit):
    keys = ["instance", "model", "repeat", "fold"]
    first, second = (
        pl.read_parquet(ROOT / "studies" / name / "results.parquet").sort(keys)
        for name in (old, f"why_qini_fails/{refit}")
    )
    assert_frame_equal(first, second[first.columns], rel_tol=1e-9, abs_tol=1e-9)
