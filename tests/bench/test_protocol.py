"""Clusters in folds, the known propensity, and the limit on folds."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from tests.bench.test_fits import first_split, instance, predict
from tests.bench.test_running import OWN, write_study
from tests.helpers import trial
from upliftstudy import InputError
from upliftstudy.bench import boosters, estimators
from upliftstudy.bench.cells import Cell
from upliftstudy.bench.protocol import splits
from upliftstudy.bench.running import Runner
from upliftstudy.bench.sandbox import _load_failure
from upliftstudy.spec.study import Protocol

CLUSTERED = OWN | {"cluster": "store"}


@pytest.mark.parametrize("kind", ["rotation", "disjoint"])
def test_no_fold_parts_a_cluster(kind):
    people = trial(900).with_columns(pl.format("store {}", "store").alias("store"))
    stores = people["store"].to_numpy()
    for split in Runner({"data": CLUSTERED | {"cap": 800}, "protocol": {"kind": kind}}, people).splits:
        parts = [
            set(stores[split.instance.ids[rows]]) for rows in (split.train, split.held_out, split.instance.test_rows)
        ]
        assert sum(map(len, parts)) == len(set.union(*parts)) == 60
        fold = split.for_worker()
        (first, _), (second, _) = fold.inner(2)
        assert not set(first.clusters) & set(second.clusters)
        assert len(first.clusters) + len(second.clusters) == len(split.train)


def test_an_estimators_own_folds_keep_clusters_whole(monkeypatch):
    seen = []
    spy = estimators.Estimator(lambda train, rows: seen.extend(train.nuisance_folds()) or rows[:, 0], boosted=False)
    monkeypatch.setitem(estimators.ESTIMATORS, "spy", spy)
    fold = first_split(replace(instance(300), clusters=np.arange(300) // 10)).for_worker()
    for model in ("spy", "r_learner", "dr_learner"):
        predict(fold, model)
    assert len(seen) == 3
    assert not any(set(fold.clusters[train]) & set(fold.clusters[test]) for train, test in seen)


def test_clusters_that_were_treated_whole_are_spread_over_the_folds():
    people = trial(900).with_columns(t=pl.col("store") < 3)
    for split in Runner({"data": CLUSTERED}, people).splits:
        assert people[split.held_out].filter("t")["store"].n_unique() == 1
    with pytest.raises(InputError, match="only 3 clusters in an arm: too few for 4 folds"):
        Runner({"data": CLUSTERED, "protocol": {"folds": 4}}, people).run()


@pytest.mark.parametrize(
    ("fields", "told"),
    [
        ({}, True),
        ({"version": 1}, False),
        ({"version": 1, "estimator_propensity": "known"}, True),
        ({"version": 2, "estimator_propensity": "fitted"}, False),
        ({"version": 2, "data": OWN | {"design": "confounded"}}, False),
    ],
)
def test_who_is_told_the_propensity(fields, told):
    fold = Runner({"data": OWN} | fields, trial(90)).splits[0].for_worker()
    assert (fold.told_propensity is not None) == told
    assert (fold.digest != replace(fold, told_propensity=None).digest) == told


def test_estimators_that_are_told_the_propensity_fit_none(monkeypatch):
    data = instance(600, share=0.3)
    data = replace(data, sample=replace(data.sample, propensity=np.full(600, 0.3)))
    fitted, known = (splits(data, Protocol(), 0, told)[0] for told in (False, True))
    truth = data.sample.effect[known.held_out]
    before = np.std(predict(fitted.for_worker(), "dr_learner") - truth)
    monkeypatch.setattr(boosters.BoostedClassifier, "fit", None)
    monkeypatch.setattr(estimators, "propensity_model", None)
    for model in ("x_learner", "r_learner", "causal_forest", "dr_learner"):
        scores = predict(known.for_worker(), model)
        assert np.corrcoef(scores, truth)[0, 1] > 0.6, model
    assert np.std(scores - truth) < before / 1.5


@pytest.mark.parametrize("learner", boosters.BASE_LEARNERS)
@pytest.mark.parametrize(("origin", "unit"), [(0, 1e-40), (0, 1e-5), (0, 1e20), (0, 1e40), (1e9, 1), (-1, 1e-9)])
def test_a_booster_does_not_mind_the_outcomes_origin_or_unit(learner, origin, unit):
    data = instance()
    model = boosters.BoostedRegressor(learner, {"n_estimators": 10}, 0, boosters.FitMemory())
    usual = model.fit(data.matrix, data.sample.outcome).predict(data.matrix)
    scaled = (model.fit(data.matrix, origin + unit * data.sample.outcome).predict(data.matrix) - origin) / unit
    assert np.corrcoef(usual, scaled)[0, 1] > 0.95
    assert scaled.std() == pytest.approx(usual.std(), rel=0.05)


def test_the_cells_of_release_1_keep_their_keys(monkeypatch):
    monkeypatch.setattr("upliftstudy.bench.cells.installed_version", lambda _: "1")
    people = pl.DataFrame({"t": [0, 1] * 6, "y": range(12), "good": range(12), "noise": 1})
    split = replace(
        Runner({"version": 1, "data": OWN}, people).splits[0], train=np.arange(8), held_out=np.arange(8, 12), seed=0
    )
    cell = Cell("r_learner", estimators.ESTIMATORS["r_learner"], "lightgbm", None, split.for_worker().digest)
    assert cell.key[:16] == "dd3ec2c3439fb341"


def test_too_many_folds_are_refused_before_any_data_is_made(cli, monkeypatch):
    monkeypatch.setattr("upliftstudy.bench.running.load", None)
    cli("run", write_study(data={"name": "synthetic", "instances": 10_000}, protocol={"repeats": 7})).refuses("210,000")


def test_a_missing_openmp_names_its_remedy():
    assert "brew install libomp" in _load_failure(OSError("Library not loaded: @rpath/libomp.dylib"))
