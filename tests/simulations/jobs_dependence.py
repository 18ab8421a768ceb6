"""How strongly the ten Jobs splits correlate in Qini's regret, and in the gain from picking by policy risk.

Run with `python -m tests.simulations.jobs_dependence STUDY`, where STUDY is a folder such as `jobs_tuned_disjoint`.
The predictions stay fixed. Each draw resamples the people once, for all splits, and picks and judges the models again.
It needs the Jobs data, and fits the study unless its cells are in the cache.
"""

import sys

import numpy as np
import polars as pl

import upliftstudy
from tests.helpers import ROOT
from upliftstudy.bench.running import Runner
from upliftstudy.bench.scoring import Predicted
from upliftstudy.metrics.catalog import column_of
from upliftstudy.metrics.evaluation import Evaluation
from upliftstudy.metrics.sample import Sample
from upliftstudy.spec.source import read_source

DRAWS = 400
COLUMNS = [column_of("qini"), column_of("policy_risk")]
KEYS = ["instance", "model", "repeat", "fold", "stage"]
STATISTICS = {
    "Qini's regret": (upliftstudy.selector_regret, "qini"),
    "the gain from picking by policy risk": (upliftstudy.selector_gain, "policy_risk"),
}


def scored(folds, models, disjoint, copies):
    """The study's table, if every person appeared as often as `copies` says."""
    rows = []
    for fold in folds:
        split, whole = fold.split, fold.split.instance.sample
        for stage, part in fold.stages(disjoint).items():
            judged = split.predicted[part]
            drawn = np.repeat(np.arange(len(judged)), copies[split.instance.ids[judged]])
            people = Sample(whole.treated, whole.outcome, randomized=whole.randomized).take(judged[drawn])
            for model in models:
                evaluation = Evaluation(fold.cells[model].scores[part][drawn], people)
                keys = (split.instance.name, model, split.repeat, split.fold, stage)
                rows.append((*keys, *(column.value(evaluation) for column in COLUMNS)))
    return pl.DataFrame(rows, [*KEYS, "qini", "policy_risk"], orient="row")


def by_split(table):
    """A row for each statistic, and a column for each split."""
    options = {"objective": "policy_risk", "unit": "instance", "about": "sample", "interval": {"method": "t"}}
    return [find(table, selector=by, **options).units()["value"].to_list() for find, by in STATISTICS.values()]


def mean_off_diagonal(matrix):
    return matrix[~np.eye(len(matrix), dtype=bool)].mean()


def describe(observed, drawn, random):
    rho, shared = (mean_off_diagonal(of(drawn.T)) for of in (np.corrcoef, np.cov))
    again = [mean_off_diagonal(np.corrcoef(random.choice(drawn, DRAWS).T)) for _ in range(1000)]
    print(f"  mean {observed.mean():.4f}; standard error {observed.std(ddof=1) / len(observed) ** 0.5:.4f} over splits")
    print(f"  standard error over people: {drawn.mean(axis=1).std(ddof=1):.4f}")
    print(f"  rho, the mean correlation of two splits: {rho:.3f} ± {np.std(again):.3f}")
    print(f"  covariance, as a share of it plus the observed variance: {shared / (shared + observed.var(ddof=1)):.3f}")


def main(name):
    study = read_source(ROOT / "studies" / name / "study.yaml").values | {"cache": str(ROOT / "studies/.cache")}
    runner, random = Runner(study), np.random.default_rng(0)
    finished = runner.run()
    folds = [Predicted(*pair) for pair in finished.outcomes.items()]
    people = np.unique(folds[0].split.instance.ids)

    def values(copies):
        return by_split(scored(folds, study["models"], runner.disjoint, copies))

    observed = np.array(values(np.ones(people.max() + 1, dtype=int)))
    assert np.allclose(observed, by_split(finished.table)), "with everyone once, these must be the study's own figures"
    draws = (np.bincount(random.choice(people, len(people)), minlength=people.max() + 1) for _ in range(DRAWS))
    drawn = np.array([values(copies) for copies in draws])
    for index, statistic in enumerate(STATISTICS):
        print(statistic)
        describe(observed[index], drawn[:, index], random)


if __name__ == "__main__":
    main(*sys.argv[1:])
