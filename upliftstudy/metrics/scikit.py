"""A scorer for scikit-learn's model selection."""

from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from upliftstudy.errors import InputError, suggestion
from upliftstudy.metrics.adjustment import ROBUST
from upliftstudy.metrics.arrays import evaluate
from upliftstudy.metrics.catalog import checked_percents, columns_for, find_column
from upliftstudy.metrics.definitions import Column, CurveMetric
from upliftstudy.metrics.ranking import Ties
from upliftstudy.metrics.sample import Sample


def _scorable(percent: float) -> list[Column]:
    """What has a direction, and needs no role but those that are routed."""
    zeros = np.zeros(2)
    return [one for one in columns_for(Sample(zeros > 0, zeros, mu0=zeros, mu1=zeros), [percent]) if one.metric.better]


def _require_scikit_learn() -> None:
    if not find_spec("sklearn"):
        raise InputError("a scorer needs scikit-learn: pip install scikit-learn")


def scorer(metric: str = "qini", *, ties: Ties = "average") -> Any:
    """A scorer that receives `treatment` through metadata routing, and any `propensity`, `mu0`, `mu1` and `weight`.

    The estimator's `predict` must return uplift: see `searchable`. `sample_weight` is another name for `weight`.
    As scikit-learn expects, a lower-is-better metric is negated.
    `dr_loss`, `r_loss` and the `_dr` metrics need `mu0` and `mu1`.

    >>> import sklearn
    >>> from sklearn.linear_model import LinearRegression
    >>> x, treatment, y = [[4], [3], [2], [1]], [1, 0, 1, 0], [1, 0, 0, 0]
    >>> with sklearn.config_context(enable_metadata_routing=True):
    ...     upliftstudy.metrics.scorer("uplift_at_50")(LinearRegression().fit(x, y), x, y, treatment=treatment)
    1.0
    """
    column = find_column(metric)
    known = _scorable(column.percent if column else 30)
    if column not in known:
        raise InputError(f'no scorer for "{metric}". {suggestion(metric, [one.name for one in known])}')
    assert column is not None
    checked_percents([column.percent])
    _require_scikit_learn()
    import sklearn
    from sklearn.metrics import make_scorer

    made = make_scorer(_score, greater_is_better=column.metric.better == "higher", metric=metric, ties=ties)
    with sklearn.config_context(enable_metadata_routing=True):
        return made.set_score_request(
            treatment=True, propensity=True, mu0=True, mu1=True, weight=True, sample_weight=True
        )


def _score(
    outcome: ArrayLike,
    score: ArrayLike,
    *,
    metric: str,
    ties: Ties,
    treatment: ArrayLike | None = None,
    propensity: ArrayLike | None = None,
    mu0: ArrayLike | None = None,
    mu1: ArrayLike | None = None,
    weight: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    if sample_weight is not None:
        if weight is not None and not np.array_equal(weight, sample_weight):
            raise InputError("weight and sample_weight are two names for one thing, but they differ. Pass one.")
        weight = sample_weight
    if treatment is None:
        raise InputError(
            "the scorer received no treatment. Call sklearn.set_config(enable_metadata_routing=True), "
            'and pass params={"treatment": ...} to cross_validate, or treatment=... to a search\'s fit.'
        )
    column = find_column(metric)
    assert column is not None
    if isinstance(column.metric, CurveMetric) and column.adjustment != ROBUST:
        mu0 = mu1 = None  # They may be routed for another scorer's sake. This one's name asks for none.
    return evaluate(column, score, treatment, outcome, ties, propensity=propensity, mu0=mu0, mu1=mu1, weight=weight)


def searchable(estimator: Any) -> Any:
    """An estimator of EconML, CausalML or scikit-uplift, as one that scikit-learn can tune and `scorer` can judge.

    It is fitted as `fit(X, y, treatment=)` with a 0/1 treatment, and predicts uplift. A search's parameters are the
    estimator's own.

    >>> from econml.metalearners import TLearner
    >>> from sklearn.linear_model import LinearRegression
    >>> model = upliftstudy.metrics.searchable(TLearner(models=LinearRegression()))
    >>> model.fit([[0], [1], [0], [1]], [0, 0, 1, 3], treatment=[0, 0, 1, 1]).predict([[1]]).round(9)
    array([3.])
    """
    _require_scikit_learn()
    from upliftstudy.metrics.adapter import Searchable

    return Searchable(estimator)
