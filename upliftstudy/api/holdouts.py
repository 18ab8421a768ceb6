"""Scoring and comparing predictions from Python."""

from collections.abc import Sequence
from typing import Annotated, Any, TypeAlias, TypeVar

from pydantic import BeforeValidator, Field

from upliftstudy.api.holdout_results import Comparison, Scores
from upliftstudy.errors import InputError, listing, suggestion
from upliftstudy.holdout.comparison import compare_models
from upliftstudy.holdout.goals import GOALS, Terms
from upliftstudy.inference.interval import Settings
from upliftstudy.metrics.catalog import DEFAULT_PERCENTS, checked_percents, find_column
from upliftstudy.metrics.ranking import Ties
from upliftstudy.predictions.reading import read_predictions
from upliftstudy.predictions.scoring import score_table
from upliftstudy.spec.base import Label, Name, Names, Number, Seed, Strict, Whole, as_list
from upliftstudy.spec.claim import HOLDOUT_REPLICATES, Confidence, Replicates
from upliftstudy.spec.roles import Roles
from upliftstudy.spec.source import Source
from upliftstudy.spec.validation import validated
from upliftstudy.tables.reading import TableLike, open_table

__all__ = ["Comparison", "Scores", "compare", "score"]

Arguments = TypeVar("Arguments", bound=Strict)
Population: TypeAlias = Annotated[Whole, Field(ge=1, le=10**12)]
_TAKEN_NAMES = {"model", "metric", "estimate", "conf_low", "conf_high", "chance", "n_rows"}


class _Scoring(Roles):
    at: Annotated[list[Number], BeforeValidator(as_list)] = []
    by: Names = []
    sheet: Name | None = None


class _Comparing(_Scoring):
    cluster: Name | None = None
    goal: Name
    value: Annotated[Number, Field(gt=0)] | None = None
    cost: Number | None = None
    people: Population | None = None
    confidence: Confidence = 0.95
    replicates: Replicates = HOLDOUT_REPLICATES
    seed: Seed = 0


def checked(kind: type[Arguments], **arguments: Any) -> Arguments:
    return validated(kind, Source("arguments", {name: one for name, one in arguments.items() if one is not None}))


def _refuse_clashes(by: Sequence[str], taken: set[str]) -> None:
    if clashing := [name for name in by if name in taken or find_column(name)]:
        raise InputError(f"--by {listing(clashing)} would clash with a column of the result. Rename it.")


def score(
    data: TableLike,
    *,
    treatment: str | None = None,
    outcome: str | None = None,
    scores: str | Sequence[str] | None = None,
    control: Label | None = None,
    treated: Label | Sequence[Label] | None = None,
    propensity: str | float | None = None,
    effect: str | None = None,
    adjust: str | None = None,
    randomized: str | None = None,
    mu0: str | None = None,
    mu1: str | None = None,
    features: str | Sequence[str] | None = None,
    categorical: str | Sequence[str] | None = None,
    weight: str | None = None,
    fold: str | None = None,
    minimize: bool = False,
    flip_scores: bool = False,
    model: str | None = None,
    ties: Ties = "average",
    at: float | Sequence[float] | None = None,
    by: str | Sequence[str] | None = None,
    sheet: str | None = None,
) -> Scores:
    """Every metric of each score column of a frame or file.

    The arguments are the flags of `upliftstudy score`. Exported predictions record their own columns' roles; any
    other file needs `treatment`, `outcome` and `scores`.

    >>> trial = pl.DataFrame({"t": [1, 0, 1, 0, 1, 0, 1, 0], "y": [1, 0, 1, 0, 0, 0, 0, 1],
    ...                       "s": [4, 4, 3, 3, 2, 2, 1, 1]})
    >>> round(upliftstudy.score(trial, treatment="t", outcome="y", scores=["s"]).tidy()["auuc_gain"].item(), 9)
    1.75
    """
    given = checked(
        _Scoring,
        treatment=treatment, outcome=outcome, scores=scores, control=control, treated=treated, propensity=propensity,
        effect=effect, adjust=adjust, randomized=randomized, mu0=mu0, mu1=mu1, features=features, weight=weight,
        fold=fold, minimize=minimize, flip_scores=flip_scores, categorical=categorical, model=model, ties=ties,
        at=at, by=by, sheet=sheet,
    )  # fmt: skip
    _refuse_clashes(given.by, {"model"})
    percents = checked_percents(given.at or DEFAULT_PERCENTS)
    predictions = read_predictions(open_table(data, sheet=given.sheet), given, by=given.by, paired=False)
    return Scores(score_table(predictions, percents))


def compare(
    data: TableLike,
    *,
    treatment: str | None = None,
    outcome: str | None = None,
    scores: str | Sequence[str] | None = None,
    control: Label | None = None,
    treated: Label | Sequence[Label] | None = None,
    propensity: str | float | None = None,
    effect: str | None = None,
    adjust: str | None = None,
    randomized: str | None = None,
    mu0: str | None = None,
    mu1: str | None = None,
    features: str | Sequence[str] | None = None,
    categorical: str | Sequence[str] | None = None,
    weight: str | None = None,
    fold: str | None = None,
    minimize: bool = False,
    flip_scores: bool = False,
    model: str | None = None,
    ties: Ties = "average",
    at: float | Sequence[float] | None = None,
    by: str | Sequence[str] | None = None,
    sheet: str | None = None,
    cluster: str | None = None,
    goal: str = "ranking",
    value: float | None = None,
    cost: float | None = None,
    people: int | None = None,
    confidence: float = 0.95,
    replicates: int = HOLDOUT_REPLICATES,
    seed: int = 0,
) -> Comparison:
    """What to do with some models, from one holdout, resampling people or their `cluster`s.

    The columns are named as in `score`. `goal` is ranking, effect, budget (the percentage in `at`) or threshold. For
    the last two, `value` is what one unit of the outcome is worth and `cost` what one treatment costs. `people`
    adds totals for so many.

    >>> random = np.random.default_rng(0)
    >>> x, noise, t = random.random(4000), random.random(4000), random.random(4000) < 0.5
    >>> trial = pl.DataFrame({"t": t, "y": random.random(4000) < 0.2 + 0.6 * x * t, "good": x, "useless": noise})
    >>> upliftstudy.compare(trial, treatment="t", outcome="y", scores=["good", "useless"]).verdict["model"]
    'good'
    """
    given = checked(
        _Comparing,
        treatment=treatment, outcome=outcome, scores=scores, control=control, treated=treated, propensity=propensity,
        effect=effect, adjust=adjust, randomized=randomized, mu0=mu0, mu1=mu1, features=features, weight=weight,
        fold=fold, minimize=minimize, flip_scores=flip_scores, categorical=categorical, model=model, ties=ties,
        at=at, by=by, sheet=sheet, cluster=cluster, goal=goal, value=value, cost=cost, confidence=confidence,
        replicates=replicates, seed=seed, people=people,
    )  # fmt: skip
    if given.goal not in GOALS:
        raise InputError(f'no goal "{given.goal}". {suggestion(given.goal, GOALS)}')
    _refuse_clashes(given.by, _TAKEN_NAMES)
    aim, terms = GOALS[given.goal], Terms(checked_percents(given.at), given.value, given.cost)
    aim.check(terms)
    predictions = read_predictions(open_table(data, sheet=given.sheet), given, given.cluster, given.by)
    settings = Settings("bootstrap", given.confidence, given.replicates, given.seed)
    return Comparison(compare_models(predictions, aim, terms, settings), given.people)
