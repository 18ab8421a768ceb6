"""Scoring predictions from Python."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import polars as pl
from pydantic import BeforeValidator

from upliftstudy.api.results import Printout
from upliftstudy.errors import InputError, listing
from upliftstudy.metrics.catalog import DEFAULT_PERCENTS, checked_percents, find_column
from upliftstudy.metrics.ranking import Ties
from upliftstudy.predictions.reading import read_predictions
from upliftstudy.predictions.scoring import ScoreTable, score_table
from upliftstudy.report.common.text import paragraph, plain_text
from upliftstudy.report.decisions.scores import score_lines
from upliftstudy.spec.base import Label, Name, Names, Number, Strict, as_list
from upliftstudy.spec.roles import Roles
from upliftstudy.spec.source import Source
from upliftstudy.spec.validation import validated
from upliftstudy.tables.reading import TableLike, open_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Arguments = TypeVar("Arguments", bound=Strict)


class Scoring(Roles):
    at: Annotated[list[Number], BeforeValidator(as_list)] = []
    by: Names = []
    sheet: Name | None = None


class Scores:
    """Every metric of every model."""

    def __init__(self, scored: ScoreTable) -> None:
        self._scored = scored
        self.warnings: list[str] = scored.warnings

    def tidy(self) -> pl.DataFrame:
        """One row for each model and group, with a column for each metric."""
        return self._scored.table.clone()

    def summary(self) -> str:
        """The table as text, then the warnings."""
        return Printout(
            plain_text([*score_lines(self._scored), *(paragraph(f"Warning: {one}") for one in self.warnings)])
        )

    def plot(self, *metrics: str) -> "Figure":
        """The models side by side on some metrics: by default qini, auuc and auuc_gain."""
        from upliftstudy.report.decisions.model_plots import score_plot

        return score_plot(self._scored, metrics or ("qini", "auuc", "auuc_gain"))

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return self._scored.table._repr_html_()


def checked(kind: type[Arguments], **arguments: Any) -> Arguments:
    return validated(kind, Source("arguments", {name: one for name, one in arguments.items() if one is not None}))


def refuse_clashes(by: Sequence[str], taken: set[str]) -> None:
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
    arguments = dict(locals())
    del arguments["data"]
    given = checked(Scoring, **arguments)
    refuse_clashes(given.by, {"model"})
    percents = checked_percents(given.at or DEFAULT_PERCENTS)
    predictions = read_predictions(open_table(data, sheet=given.sheet), given, by=given.by, paired=False)
    return Scores(score_table(predictions, percents))
