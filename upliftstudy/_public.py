"""Every public name of the package. `upliftstudy/__init__.py` loads this when one is first used."""

import os
import warnings
from collections.abc import Mapping
from typing import Any

import polars as pl

from upliftstudy import kinds, metrics
from upliftstudy._version import __version__
from upliftstudy.api.allocation import Allocation, allocate
from upliftstudy.api.comparison import Comparison, compare
from upliftstudy.api.examples import load_example
from upliftstudy.api.leaderboard import Leaderboard, leaderboard
from upliftstudy.api.packs import Diff, Pack, Verification, diff, pack, verify
from upliftstudy.api.power import PowerResult, power
from upliftstudy.api.registering import Receipt, register
from upliftstudy.api.results import CheckResult, StatisticResult, check
from upliftstudy.api.scoring import Scores, score
from upliftstudy.api.statistics.agreement import alignment, concordance, paired_gap, winner_agreement
from upliftstudy.api.statistics.composites import contrast, correlation, design_effect, difference, ratio
from upliftstudy.api.statistics.models import best, mean, model_difference, rank, wins
from upliftstudy.api.statistics.selectors import selector_gain, selector_regret, selector_value
from upliftstudy.errors import InputError
from upliftstudy.extras import require_extra
from upliftstudy.spec.claim import Claim, Expect, Interval, Planned, Reported
from upliftstudy.spec.data import Data
from upliftstudy.spec.model import Spec


def run(
    study: str | os.PathLike[str] | Mapping[str, Any],
    data: Any = None,
    *,
    models: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> pl.DataFrame:
    """Fit, predict and score a study, and return its result table. This needs the `bench` extra.

    `study` is the path of a `study.yaml`, beside which the table is also stored, or the same keys as a mapping.
    `data` is a frame to use for the study's `data.path`. `models` adds your own by name: any object with
    `fit(X, treatment, y)` and a `predict(X)` that returns uplift. Failed cells are rows, and a warning.

    >>> class FirstFeature:
    ...     def fit(self, X, treatment, y): pass
    ...     def predict(self, X): return X[:, 0]
    >>> study = {"data": {"name": "synthetic", "instances": 1}}
    >>> table = upliftstudy.run(study, models={"mine": FirstFeature()}, jobs=1)
    >>> table["model", "status"].unique().rows(), table.height
    ([('mine', 'ok')], 9)
    """
    require_extra("bench", "run")
    from upliftstudy.bench.running import Runner

    runner = Runner(study, data, models)
    finished = runner.run(jobs, scheduler)
    for message in (*runner.data.notes, *finished.failures):
        warnings.warn(message, stacklevel=2)
    return finished.table


__all__ = [
    "Allocation", "CheckResult", "Claim", "Comparison", "Data", "Diff", "Expect", "InputError", "Interval",
    "Leaderboard", "Pack", "Planned", "PowerResult", "Receipt", "Reported", "Scores", "Spec", "StatisticResult",
    "Verification", "__version__", "alignment", "allocate", "best", "check", "compare", "concordance", "contrast",
    "correlation", "design_effect", "diff", "difference", "kinds", "leaderboard", "load_example", "mean", "metrics",
    "model_difference", "pack", "paired_gap", "power", "rank", "ratio", "register", "run", "score", "selector_gain",
    "selector_regret", "selector_value", "verify", "winner_agreement", "wins",
]  # fmt: skip
