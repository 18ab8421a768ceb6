"""Comparing models on one holdout from Python."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import polars as pl
from numpy.typing import ArrayLike
from rich.text import Text

from upliftstudy.api.decisions import Deciding, DecisionResult, with_arrays
from upliftstudy.api.scoring import Scoring, checked, refuse_clashes
from upliftstudy.assumptions import IN_PYTHON
from upliftstudy.errors import InputError, suggestion
from upliftstudy.holdout.applying import check_applying
from upliftstudy.holdout.bootstrap import check_replicates
from upliftstudy.holdout.comparison import ModelComparison, compare_models
from upliftstudy.holdout.goals import GOALS, PolicyGoal, RankingGoal, ThresholdGoal
from upliftstudy.holdout.terms import Terms
from upliftstudy.metrics.catalog import checked_percents
from upliftstudy.metrics.ranking import Ties
from upliftstudy.predictions.reading import OtherRoles, read_predictions
from upliftstudy.report.decisions.comparison import comparison_lines, comparison_page
from upliftstudy.report.decisions.record import (
    agreement_record,
    comparison_curves,
    comparison_record,
    comparison_verdict,
)
from upliftstudy.spec.allocation import Price, Value
from upliftstudy.spec.base import Label, Name, Number
from upliftstudy.spec.claim import HOLDOUT_REPLICATES
from upliftstudy.tables.reading import TableLike, open_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FIGURES = dict.fromkeys(("estimate", "conf_low", "conf_high"), pl.Float64)
_TABLES: dict[str, dict[str, Any]] = {
    "estimates": {"metric": pl.String, "model": pl.String, **_FIGURES, "chance": pl.Float64},
    "differences": {"metric": pl.String, "model": pl.String, "baseline": pl.String, **_FIGURES},
    "winners": {"metric": pl.String, "model": pl.String, "share": pl.Float64},
    "curves": {"curve": pl.String, "model": pl.String, "x": pl.Float64, **_FIGURES, "score": pl.Float64},
    "segments": {**_FIGURES, "chance": pl.Float64},
    "guardrails": {},
    "policy": {},
}
_TAKEN_NAMES = {"model", "metric", *_FIGURES, "chance", "n_rows", "share_treated"}


class _Request(Deciding, Scoring):
    goal: Name
    value: Value | None = None
    cost: Price | None = None
    cutoff: Number | None = None


class Comparison(DecisionResult[ModelComparison]):
    """Models on one holdout: intervals, paired differences, and what to do."""

    def __init__(self, found: ModelComparison, people: int | None = None) -> None:
        super().__init__(found, people)
        self.verdict: dict[str, Any] = comparison_verdict(found)
        self.agreement: dict[str, Any] = agreement_record(found)
        self.warnings: list[str] = self._warnings(everything=True)

    def _as_record(self) -> dict[str, Any]:
        return comparison_record(self._found, self._people)

    def _lines(self, everything: bool) -> Iterator[Text]:
        return comparison_lines(self._found, self._people, everything)

    def _page(self, everything: bool) -> str:
        return comparison_page(self._found, self._people, everything)

    def _warnings(self, everything: bool) -> list[str]:
        return self._found.warnings + self._found.metric_warnings * everything

    def tidy(self, table: str = "estimates") -> pl.DataFrame:
        """The JSON's estimates, differences, winners or guardrails, or the plots' curves.

        After `by`, "segments" holds each segment's estimates, and "policy" what the overall policy does there.
        """
        if table not in _TABLES:
            raise InputError(f'no table "{table}". {suggestion(table, _TABLES)}')
        if table == "curves":
            return pl.DataFrame(list(comparison_curves(self._found)), schema=_TABLES[table]).fill_nan(None)
        if table == "segments":
            segments = self._record["segments"]
            rows = [each["by"] | {"n_rows": each["n_rows"]} | row for each in segments for row in each["estimates"]]
            return pl.DataFrame(rows or None, schema_overrides=_TABLES[table], infer_schema_length=None)
        return pl.DataFrame(self._record[table], schema=_TABLES[table]) if _TABLES[table] else self._shared_table(table)

    def plot(self, *kinds: str) -> "Figure":
        """The leading models overlaid: qini, gain, policy_value, deciles or calibration, and by default all five."""
        from upliftstudy.report.decisions.model_plots import PLOTS, comparison_plot

        return comparison_plot(self._found, kinds or list(PLOTS))


def compare(
    data: TableLike,
    *,
    treatment: str | None = None,
    outcome: str | None = None,
    scores: str | Sequence[str] | Mapping[str, ArrayLike] | None = None,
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
    value: float | str | None = None,
    cost: float | str | None = None,
    cutoff: float | None = None,
    champion: str | None = None,
    guardrail: Mapping[str, float] | None = None,
    assume: str | Sequence[str] | None = None,
    people: int | None = None,
    confidence: float = 0.95,
    replicates: int = HOLDOUT_REPLICATES,
    seed: int = 0,
) -> Comparison:
    """What to do with some models, from one holdout, resampling people or their `cluster`s.

    The columns are named as in `score`, and `scores` may also map each model's name to an array. `goal` is ranking,
    effect, budget (the percentage in `at`) or threshold; a `cutoff` fixes the threshold. For the last two, `value` is
    what one unit of the outcome is worth, `cost` what one treatment costs, and `guardrail` how far other outcomes may
    move. `champion` is the model in use, `assume` what you vouch for, and `people` the number that totals are for.

    >>> random = np.random.default_rng(0)
    >>> x, noise, t = random.random(4000), random.random(4000), random.random(4000) < 0.5
    >>> trial = pl.DataFrame({"t": t, "y": random.random(4000) < 0.2 + 0.6 * x * t, "good": x, "useless": noise})
    >>> upliftstudy.compare(trial, treatment="t", outcome="y", scores=["good", "useless"]).verdict["model"]
    'good'
    """
    arguments = dict(locals())
    return comparison_of(arguments.pop("data"), arguments, IN_PYTHON)


def comparison_of(data: TableLike, arguments: dict[str, Any], spelling: str, applying: bool = False) -> Comparison:
    """All that is wrong with the arguments is refused before any data are read."""
    arrays = arguments["scores"] if isinstance(arguments["scores"], Mapping) else {}
    given = checked(_Request, **arguments | ({"scores": list(arrays)} if arrays else {}))
    if given.goal not in GOALS:
        raise InputError(f'no goal "{given.goal}". {suggestion(given.goal, GOALS)}')
    refuse_clashes(given.by, _TAKEN_NAMES)
    goal = ThresholdGoal if given.cutoff is not None and given.goal == RankingGoal.name else GOALS[given.goal]
    value = 1.0 if given.value is None and given.cost is not None else given.value
    terms = Terms(checked_percents(given.at), value=value, costs=(given.cost or 0,), cutoff=given.cutoff)
    goal.check(terms := given.conditions(terms, spelling))
    if issubclass(goal, PolicyGoal):
        check_replicates(given.replicates)
    if applying:
        check_applying(terms, issubclass(goal, PolicyGoal))
    table = with_arrays(open_table(data, sheet=given.sheet), arrays, given)
    other = OtherRoles(list(given.guardrail), terms.costs, value)
    predictions = read_predictions(table, given, given.cluster, given.by, other=other)
    return Comparison(compare_models(predictions, goal, terms, given.settings), given.people)
