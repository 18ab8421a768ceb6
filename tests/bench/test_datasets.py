import gzip
import hashlib
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from pytest import approx

from tests.helpers import needs_data
from upliftstudy import InputError
from upliftstudy.bench.datasets import DATASETS
from upliftstudy.bench.datasets.loading import load
from upliftstudy.bench.datasets.transforms import capped
from upliftstudy.bench.instance import strata
from upliftstudy.spec.study import StudyData

ROW = np.arange(400)
TREATED, OUTCOME = ROW % 4 > 0, (ROW % 5 == 0) * 1
LAYOUTS = {
    "lenta": [
        {
            "age": [None, *ROW[1:].tolist()],
            "gender": ["Ж", "М"] * 200,
            "group": np.where(TREATED, "test", "control"),
            "response_att": OUTCOME,
        }
    ],
    "x5": [
        {"client_id": [f"c{row}" for row in ROW], "treatment_flg": TREATED * 1, "target": OUTCOME},
        {
            "client_id": [f"c{row}" for row in ROW[::-1]],
            "first_issue_date": "2017-08-05 15:40:48",
            "first_redeem_date": [None, "2018-01-04 19:30:07", "2019-03-18 23:59:00", "2019-03-19 00:01:00"] * 100,
            "age": ROW[::-1],
            "gender": ["U", "F"] * 200,
        },
    ],
    "megafon": [
        {
            "treatment_group": np.where(TREATED, "treatment", "control"),
            **{f"X_{n}": ROW for n in range(1, 51)},
            "conversion": OUTCOME,
        }
    ],
    "criteo": [
        {
            **{f"f{n}": ROW for n in range(12)},
            "treatment": TREATED * 1,
            "conversion": 0,
            "visit": OUTCOME,
            "exposure": 0,
        }
    ],
}


def instances(name, seed=0, **fields):
    return load(StudyData(name=name, **fields), seed, Path()).instances


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Point a data set at small files of its layout on a loopback server."""
    (site := tmp_path / "site").mkdir()
    monkeypatch.delenv("UPLIFTSTUDY_DATA", raising=False)
    monkeypatch.setenv("UPLIFTSTUDY_CACHE", str(tmp_path / "cache [1]"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def point(name):
        files = []
        for file, columns in zip(DATASETS[name].files, LAYOUTS[name], strict=True):
            (site / file.name).write_bytes(content := gzip.compress(pl.DataFrame(columns).write_csv().encode()))
            files.append(
                replace(
                    file, url=f"http://127.0.0.1:{server.server_port}/{file.name}", md5=hashlib.md5(content).hexdigest()
                )
            )
        monkeypatch.setitem(DATASETS, name, replace(DATASETS[name], files=tuple(files)))
        return site / files[0].name

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield point
        server.shutdown()


@pytest.mark.parametrize(
    ("name", "width", "column"), [("lenta", 2, "age"), ("x5", 4, "age"), ("megafon", 50, "X_50"), ("criteo", 12, "f0")]
)
def test_marketing_loaders_download_once_and_read_their_layout(serve, name, width, column):
    served = serve(name)
    (data,) = instances(name)
    assert (data.sample.treated == TREATED).all()
    assert (data.sample.outcome == OUTCOME).all()
    assert (data.matrix.shape, data.features[column][7], data.sample.propensity[0]) == ((400, width), 7, 0.75)
    served.unlink()
    assert instances(name)[0].features.equals(data.features)


def test_x5_forgets_redemptions_after_its_history_ends(serve):
    serve("x5")
    assert instances("x5")[0].features["first_redeem_date"].is_null()[:4].to_list() == [True, False, False, True]


def test_criteo_keeps_the_rows_that_a_cap_on_the_whole_would(serve):
    serve("criteo")
    (whole,), (part,) = instances("criteo"), instances("criteo", cap=50)
    assert part.features["f3"].to_list() == part.ids.tolist() == capped(whole, 50, 0).ids.tolist()
    assert (part.sample.outcome == OUTCOME[part.ids]).all()


@pytest.mark.parametrize("fault", ["corrupt", "dead"])
def test_a_bad_download_is_not_kept_and_says_which_file_to_put_where(serve, tmp_path, fault):
    served = serve("lenta")
    served.write_bytes(served.read_bytes()[:-20]) if fault == "corrupt" else served.unlink()
    with pytest.raises(InputError, match=r"Get lenta_dataset\.csv\.gz another way and put it in .*lenta"):
        instances("lenta")
    assert not [path for path in (tmp_path / "cache [1]").rglob("*") if path.is_file()]


@pytest.mark.parametrize("name", ["ihdp", "hillstrom"])
def test_a_damaged_local_copy_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.setenv("UPLIFTSTUDY_DATA", str(tmp_path))
    (tmp_path / DATASETS[name].files[0].name).write_bytes(b"<html>moved</html>")
    with pytest.raises(InputError, match="damaged or in another layout"):
        instances(name)


def test_datasets_lists_what_is_present(cli, serve):
    serve("lenta")
    instances("lenta")
    present = {row["name"] for row in cli("datasets", "--format", "json").json["datasets"] if row["present"]}
    assert present == {"lenta", "synthetic", "revenue_synthetic", "tail_sweep", "effect_sweep", "uplift_or_response"}


def test_caps_are_seeded_and_stratified():
    (whole,), (part,) = (instances("synthetic", instances=1, cap=cap) for cap in (None, 200))
    assert np.abs(np.bincount(strata(part.sample)) - np.bincount(strata(whole.sample)) / 10).max() <= 1
    assert part.features.equals(whole.features[part.ids])
    assert (instances("synthetic", instances=1, cap=200)[0].ids == part.ids).all()


@pytest.mark.parametrize("name", ["synthetic", "revenue_synthetic", "tail_sweep", "effect_sweep", "uplift_or_response"])
def test_generated_outcomes_follow_their_stated_truth(name):
    people = instances(name, instances=1, options={"rows": 400_000})[0].sample
    residual = people.outcome - people.adjust - people.treated * people.effect
    for rows in (people.treated & (people.effect > people.effect.mean()), ~people.treated):
        assert abs(residual[rows].mean()) < 4 * residual[rows].std() / np.sqrt(rows.sum())


def test_the_average_effect_moves_treated_outcomes_and_scores_and_nothing_else():
    small, large = (instances("effect_sweep", instances=1, options={"average_effect": size})[0] for size in (0, 16))
    assert np.array_equal(small.sample.treated, large.sample.treated)
    assert large.sample.outcome - small.sample.outcome == pytest.approx(16 * small.sample.treated)
    assert large.matrix - small.matrix == pytest.approx(16)


def test_confounding_ties_treatment_to_the_untreated_outcome_and_keeps_its_share():
    for confounding, design in ((0, "randomized"), (1, "confounded")):
        options = {"rows": 50_000, "treated_share": 0.19, "confounding": confounding}
        (data,) = instances("effect_sweep", instances=1, options=options)
        people = data.sample
        assert (data.design, people.treated_share) == (design, pytest.approx(0.19, abs=0.01))
        assert (np.corrcoef(people.treated, people.adjust)[0, 1] > 0.1) == bool(confounding)


def test_the_tail_sweep_changes_only_the_noise():
    normal, heavy = (
        instances("tail_sweep", instances=1, options={"sigma": sigma, "unit_variance": True, "rows": 200_000})[0]
        for sigma in (0, 1)
    )
    assert heavy.features.equals(normal.features)
    assert heavy.sample.outcome.var() == approx(normal.sample.outcome.var(), rel=0.1)
    assert heavy.sample.outcome.max() > 3 * normal.sample.outcome.max()


def test_the_sweeps_options_set_the_arms_and_tie_a_scores_error_to_the_outcome():
    def drawn(**options):
        (data,) = instances("tail_sweep", instances=1, options={"rows": 50_000} | options)
        people, error = data.sample, data.features["score_5"].to_numpy() - data.sample.effect
        return people, error.std(), np.corrcoef(error**2, (people.outcome - people.treated * people.effect) ** 2)[0, 1]

    (_, spread, apart), (people, same, tied) = drawn(), drawn(treated_share=0.1, correlated_error=1)
    assert (people.treated_share, people.propensity[0]) == (approx(0.1, abs=0.01), 0.1)
    assert (same, apart, tied) == (approx(spread, rel=0.05), approx(0, abs=0.02), approx(0.5, abs=0.1))
    with pytest.raises(InputError, match="treated_share must be from"):
        drawn(treated_share=1)


@needs_data("ihdp")
def test_rerandomized_ihdp_keeps_its_surfaces_and_its_rate():
    old, new = ([one.sample for one in instances("ihdp", transform=how)] for how in (None, "rerandomize"))
    assert (len(old), len(old[0])) == (100, 672)
    assert np.mean([one.treated for one in new]) == approx(np.mean([one.treated for one in old]), abs=0.005)
    for samples in (old, new):
        assert np.std([one.outcome - one.adjust - one.treated * one.effect for one in samples]) == approx(1, abs=0.02)


@needs_data("jobs")
def test_the_placebo_shuffles_only_the_randomized_people():
    for real, placebo in zip(instances("jobs"), instances("jobs", transform="shuffle_treatment"), strict=True):
        moved = real.sample.treated != placebo.sample.treated
        assert moved[real.sample.randomized].mean() > 0.4
        assert not moved[~real.sample.randomized].any()
        assert placebo.sample.treated[real.working_rows].sum() == real.sample.treated[real.working_rows].sum()


@needs_data("hillstrom")
@needs_data("acic2016")
def test_hillstrom_and_acic():
    (mail,), acic = instances("hillstrom"), instances("acic2016")
    assert (mail.features.shape, mail.sample.treated_share) == ((64_000, 8), approx(2 / 3, abs=0.01))
    assert (len(acic), acic[0].features.shape, sum(acic[0].categorical)) == (10, (4802, 58), 3)
