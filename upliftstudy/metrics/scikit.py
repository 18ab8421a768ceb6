"""A scorer for scikit-learn's model selection."""

from typing import Any

from numpy.typing import ArrayLike

from upliftstudy.errors import InputError, suggestion
from upliftstudy.metrics.arrays import evaluate
from upliftstudy.metrics.catalog import METRICS, checked_percents, find_column
from upliftstudy.metrics.ranking import Ties

_NEED_TRUTH = ("sqrt_pehe", "ate_error")


def scorer(metric: str = "qini", *, ties: Ties = "average") -> Any:
    """A scorer that receives `treatment`, and `propensity` if you pass one, through metadata routing.

    The estimator's `predict` must return uplift. As scikit-learn expects, a lower-is-better metric is negated.

    >>> import sklearn
    >>> from sklearn.linear_model import LinearRegression
    >>> x, treatment, y = [[4], [3], [2], [1]], [1, 0, 1, 0], [1, 0, 0, 0]
    >>> with sklearn.config_context(enable_metadata_routing=True):
    ...     upliftstudy.metrics.scorer("uplift_at_50")(LinearRegression().fit(x, y), x, y, treatment=treatment)
    1.0
    """
    column = find_column(metric)
    if column is None or column.suffix or metric in _NEED_TRUTH:
        known = [one.name.replace("_P", "_30") for one in METRICS if one.name not in _NEED_TRUTH]
        raise InputError(f'no scorer for "{metric}". {suggestion(metric, known)}')
    checked_percents([column.percent])
    try:
        import sklearn
        from sklearn.metrics import make_scorer
    except ImportError:
        raise InputError("a scorer needs scikit-learn: pip install scikit-learn") from None
    made = make_scorer(_score, greater_is_better=column.metric.better == "higher", metric=metric, ties=ties)
    with sklearn.config_context(enable_metadata_routing=True):
        return made.set_score_request(treatment=True, propensity=True)


def _score(
    outcome: ArrayLike,
    score: ArrayLike,
    *,
    metric: str,
    ties: Ties,
    treatment: ArrayLike | None = None,
    propensity: ArrayLike | None = None,
) -> float:
    if treatment is None:
        raise InputError(
            "the scorer received no treatment. Call sklearn.set_config(enable_metadata_routing=True), "
            'and pass params={"treatment": ...} to cross_validate, or treatment=... to a search\'s fit.'
        )
    return evaluate(metric, score, treatment, outcome, propensity, ties)
