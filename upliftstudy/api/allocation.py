"""Allocating several treatments from Python."""

import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import polars as pl

from upliftstudy.api.holdouts import Population, checked
from upliftstudy.api.results import Printout
from upliftstudy.errors import InputError, suggestion
from upliftstudy.holdout.policy.allocating import Allocated, allocate_models
from upliftstudy.holdout.policy.applying import ARM, Applied, apply_policy, check_applying
from upliftstudy.holdout.policy.policies import check_replicates
from upliftstudy.holdout.policy.reading import read_holdout
from upliftstudy.inference.interval import Settings
from upliftstudy.report.common.escaping import json_text
from upliftstudy.report.common.pages import framed
from upliftstudy.report.common.text import plain_text
from upliftstudy.report.decisions.allocation import allocation_lines, allocation_page, allocation_record
from upliftstudy.report.decisions.allocation_words import spending
from upliftstudy.spec.allocation import Allocating
from upliftstudy.spec.base import Label, Name, Seed
from upliftstudy.spec.claim import HOLDOUT_REPLICATES, Confidence, Replicates
from upliftstudy.tables.reading import TableLike, open_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TABLES = ("estimates", "differences", "curves", "recommended", "everyone")


class Request(Allocating):
    sheet: Name | None = None
    cluster: Name | None = None
    people: Population | None = None
    confidence: Confidence = 0.95
    replicates: Replicates = HOLDOUT_REPLICATES
    seed: Seed = 0


class Allocation:
    """Who gets which arm under each model, what that gains, and what to do."""

    def __init__(self, found: Allocated, given: Request, columns: dict[str, list[str]]) -> None:
        self._found, self._given, self._columns = found, given, columns
        self._record = allocation_record(found, given.people)
        self.verdict: dict[str, Any] = self._record["verdict"]
        self.warnings: list[str] = found.warnings

    def tidy(self, table: str = "estimates") -> pl.DataFrame:
        """The JSON's estimates, differences, curves, recommended or everyone, with a column share_ARM for each arm."""
        if table not in _TABLES:
            raise InputError(f'no table "{table}". {suggestion(table, _TABLES)}')
        rows = [_flat(row) for row in self._record[table]]
        names = rows[0] if rows else _flat(self._record["estimates"][0])
        return pl.DataFrame(rows, {name: pl.String if name in ("model", "baseline") else pl.Float64 for name in names})

    def apply(self, data: TableLike, *, id: str, deploy: str | None = None) -> pl.DataFrame:
        """The `id` and `arm` of each new person, under the leading model or the one to `deploy`."""
        applied = self._apply(data, id, deploy)
        for message in applied.warnings:
            warnings.warn(message, stacklevel=2)
        return applied.assignments.cast({ARM: pl.String})

    def _apply(self, data: TableLike, id: str, deploy: str | None) -> Applied:
        check_applying(self._given, id)
        return apply_policy(self._found, self._given, self._columns, open_table(data, verbatim=[id]), id, deploy)

    def summary(self, all: bool = False) -> str:
        """The text that `upliftstudy allocate` prints: the leaders, or `all` the models."""
        return Printout(plain_text(allocation_lines(self._found, self._given.people, all)))

    def plot(self, *kinds: str, model: str | None = None) -> "Figure":
        """The leading model's returns or shares against spend, or another `model`'s. By default both."""
        from upliftstudy.report.decisions.spending_plots import KINDS, spending_plot

        found, leader = self._found, self._found.verdict.leader
        if model and model not in found.models:
            raise InputError(f'no model "{model}". {suggestion(model, found.models)}')
        curve = spending(found, model or leader.name, leader.budget)
        return spending_plot(curve, kinds or list(KINDS), self._given.people or 1)

    def render(self, format: str) -> str:
        """The result as text, json or html."""
        if format == "json":
            return json_text(self._record)
        if format not in ("text", "html"):
            raise InputError(f'no format "{format}". {suggestion(format, ["text", "json", "html"])}')
        return allocation_page(self._found, self._given.people) if format == "html" else str(self.summary())

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return framed(self.render("html"), 900)


def _flat(row: dict[str, Any]) -> dict[str, Any]:
    shares = {f"share_{arm}": share for arm, share in row.get("shares", {}).items()}
    return {name: value for name, value in row.items() if name != "shares"} | shares


def allocate(
    data: TableLike,
    *,
    treatment: str,
    outcome: str,
    scores: Mapping[str, str | Sequence[str]] | str | Sequence[str],
    cost: float | str | Sequence[float | str],
    budget: float | Sequence[float] | None = None,
    value: float | None = None,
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
    people: int | None = None,
    confidence: float = 0.95,
    replicates: int = HOLDOUT_REPLICATES,
    seed: int = 0,
) -> Allocation:
    """Which arm each person should get, within a `budget` (the mean cost a person) or at a `value` of the outcome.

    Each model of `scores` has a column of predicted effects for each `treated` arm, in that order. So have `cost` and
    `mu1`. `propensity` lists the control first. `people` adds totals for so many.

    >>> random = np.random.default_rng(0)
    >>> x, arm = random.random(6000), random.choice(["none", "mail", "call"], 6000)
    >>> y = random.random(6000) < 0.1 + 0.5 * np.select([arm == "mail", arm == "call"], [x, 1 - x])
    >>> trial = pl.DataFrame({"arm": arm, "y": y, "by_mail": x / 2, "by_call": (1 - x) / 2})
    >>> found = upliftstudy.allocate(trial, treatment="arm", control="none", treated=["mail", "call"], outcome="y",
    ...                              scores={"mine": ["by_mail", "by_call"]}, cost=[1, 2], budget=0.8)
    >>> found.verdict["action"], found.verdict["model"]
    ('ship', 'mine')
    """
    given = request(
        treatment=treatment, outcome=outcome, scores=scores, cost=cost, budget=budget, value=value, control=control,
        treated=treated, propensity=propensity, mu0=mu0, mu1=mu1, features=features, weight=weight, fold=fold,
        minimize=minimize, flip_scores=flip_scores, categorical=categorical, sheet=sheet, cluster=cluster,
        people=people, confidence=confidence, replicates=replicates, seed=seed,
    )  # fmt: skip
    return allocation_of(data, given)


def request(**arguments: Any) -> Request:
    given = checked(Request, **arguments)
    check_replicates(given.replicates)
    return given


def allocation_of(data: TableLike, given: Request) -> Allocation:
    holdout = read_holdout(open_table(data, sheet=given.sheet), given, given.cluster)
    settings = Settings("bootstrap", given.confidence, given.replicates, given.seed)
    found = allocate_models(holdout.trial, holdout.scores, list(dict.fromkeys(given.budget)), given.value, settings)
    return Allocation(found, given, holdout.columns)
