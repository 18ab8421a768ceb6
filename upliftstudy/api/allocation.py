"""Allocating several treatments from Python."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from rich.text import Text

from upliftstudy.api.decisions import Deciding, DecisionResult, with_arrays
from upliftstudy.api.scoring import checked, refuse_clashes
from upliftstudy.assumptions import IN_PYTHON
from upliftstudy.errors import InputError, suggestion
from upliftstudy.holdout.allocation import ModelAllocation, allocate_models
from upliftstudy.holdout.applying import check_applying
from upliftstudy.holdout.bootstrap import check_replicates
from upliftstudy.holdout.terms import Terms
from upliftstudy.predictions.reading import OtherRoles, read_predictions
from upliftstudy.report.decisions.allocation import allocation_lines, allocation_page
from upliftstudy.report.decisions.record import allocation_record, allocation_verdict
from upliftstudy.spec.allocation import MAX_ARMS, Allocating
from upliftstudy.spec.base import Label
from upliftstudy.spec.claim import HOLDOUT_REPLICATES
from upliftstudy.tables.reading import TableLike, open_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TABLES = ("estimates", "differences", "curves", "recommended", "everyone", "best_mix", "guardrails", "policy")


class _Request(Deciding, Allocating):
    pass


class Allocation(DecisionResult[ModelAllocation]):
    """Who gets which arm under each model, what that gains, and what to do."""

    def __init__(self, found: ModelAllocation, people: int | None = None) -> None:
        super().__init__(found, people)
        self.verdict: dict[str, Any] = allocation_verdict(found)
        self.warnings: list[str] = found.warnings

    def _as_record(self) -> dict[str, Any]:
        return allocation_record(self._found, self._people)

    def _lines(self, everything: bool) -> Iterator[Text]:
        return allocation_lines(self._found, self._people, everything)

    def _page(self, everything: bool) -> str:
        return allocation_page(self._found, self._people, everything)

    def tidy(self, table: str = "estimates") -> pl.DataFrame:
        """One of the JSON's lists, with a column share_ARM for each arm. After `by`, "policy" has the segments."""
        if table not in _TABLES:
            raise InputError(f'no table "{table}". {suggestion(table, _TABLES)}')
        if table in ("guardrails", "policy"):
            return self._shared_table(table)
        rows = [_flat(row) for row in self._record[table]]
        names = rows[0] if rows else _flat(self._record["estimates"][0])
        return pl.DataFrame(rows, {name: pl.String if name in ("model", "baseline") else pl.Float64 for name in names})

    def plot(self, *kinds: str, model: str | None = None) -> "Figure":
        """The leading model's returns or shares against cost, or another `model`'s. By default both."""
        from upliftstudy.report.decisions.spending_plots import KINDS, spending_of, spending_plot

        if model and model not in self._found.models:
            raise InputError(f'no model "{model}". {suggestion(model, self._found.models)}')
        return spending_plot(spending_of(self._found, model), kinds or list(KINDS), self._people or 1)


def _flat(row: dict[str, Any]) -> dict[str, Any]:
    shares = {f"share_{arm}": share for arm, share in row.get("shares", {}).items()}
    return {name: value for name, value in row.items() if name != "shares"} | shares


def allocate(
    data: TableLike,
    *,
    treatment: str,
    outcome: str,
    scores: Mapping[str, str | Sequence[str] | ArrayLike] | str | Sequence[str],
    cost: float | str | Sequence[float | str],
    budget: float | Sequence[float] | None = None,
    value: float | str | None = None,
    cutoff: float | None = None,
    control: Label | None = None,
    treated: Label | Sequence[Label] | None = None,
    propensity: float | str | Sequence[float | str] | None = None,
    mu0: str | None = None,
    mu1: str | Sequence[str] | None = None,
    features: str | Sequence[str] | None = None,
    categorical: str | Sequence[str] | None = None,
    weight: str | None = None,
    fold: str | None = None,
    minimize: bool = False,
    flip_scores: bool = False,
    sheet: str | None = None,
    cluster: str | None = None,
    by: str | Sequence[str] | None = None,
    champion: str | None = None,
    guardrail: Mapping[str, float] | None = None,
    assume: str | Sequence[str] | None = None,
    people: int | None = None,
    confidence: float = 0.95,
    replicates: int = HOLDOUT_REPLICATES,
    seed: int = 0,
) -> Allocation:
    """Which arm each person should get, within a `budget` (the mean cost a person) or at a `value` of the outcome.

    Each model of `scores` has a column of predicted effects for each `treated` arm, in that order. So have `cost` and
    `mu1`. `propensity` lists the control first. A model may also be an array of people × arms. The other options are
    those of `compare`.

    >>> random = np.random.default_rng(0)
    >>> x, arm = random.random(6000), random.choice(["none", "mail", "call"], 6000)
    >>> y = random.random(6000) < 0.1 + 0.5 * np.select([arm == "mail", arm == "call"], [x, 1 - x])
    >>> trial = pl.DataFrame({"arm": arm, "y": y, "by_mail": x / 2, "by_call": (1 - x) / 2})
    >>> found = upliftstudy.allocate(trial, treatment="arm", control="none", treated=["mail", "call"], outcome="y",
    ...                              scores={"mine": ["by_mail", "by_call"]}, cost=[1, 2], budget=0.8)
    >>> found.verdict["action"], found.verdict["model"]
    ('ship', 'mine')
    """
    arguments = dict(locals())
    return allocation_of(arguments.pop("data"), arguments, IN_PYTHON)


def allocation_of(data: TableLike, arguments: dict[str, Any], spelling: str, applying: bool = False) -> Allocation:
    """All that is wrong with the arguments is refused before any data are read."""
    scores, arrays = _columns_of_arrays(arguments["scores"])
    given = checked(_Request, **arguments | {"scores": scores})
    check_replicates(given.replicates)
    refuse_clashes(given.by, {"n_rows", "share_treated", "estimate", "conf_low", "conf_high"})
    terms = given.conditions(Terms.of_allocation(given), spelling)
    if applying:
        check_applying(terms)
    table = with_arrays(open_table(data, sheet=given.sheet), arrays, given)
    other = OtherRoles(list(given.guardrail), given.cost, given.value)
    predictions = read_predictions(table, given, given.cluster, given.by, other=other)
    return Allocation(allocate_models(predictions, terms, given.settings), given.people)


def _columns_of_arrays(scores: Any) -> tuple[Any, dict[str, Any]]:
    """An array's columns are named MODEL_1, MODEL_2 and so on, or MODEL if it has only one."""
    if not isinstance(scores, Mapping):
        return scores, {}
    named, arrays = dict(scores), dict[str, Any]()
    for model, given in scores.items():
        # A short list names columns, even if by numbers.
        if hasattr(given, "__array__") or (isinstance(given, Sequence) and _holds_scores(given)):
            values = np.asarray(given)
            own = {f"{model}_{arm}": column for arm, column in enumerate(values.T, 1)} if values.ndim == 2 else {}
            own = own or {model: values}
            named[model], arrays = list(own), arrays | own
    return named, arrays


def _holds_scores(items: Sequence[Any]) -> bool:
    return len(items) > MAX_ARMS and not isinstance(items[0], str)
