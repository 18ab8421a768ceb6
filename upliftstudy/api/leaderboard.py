"""Leaderboards from Python."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from upliftstudy.api.results import Printout
from upliftstudy.api.statistics.estimating import Tables
from upliftstudy.claims.leaderboard import Board, leaderboards
from upliftstudy.errors import InputError, suggestion
from upliftstudy.metrics.catalog import Direction
from upliftstudy.report.claims.leaderboard import FORMATS, leaderboard_table
from upliftstudy.spec.data import Data
from upliftstudy.spec.source import Source
from upliftstudy.spec.validation import validated
from upliftstudy.tables.opening import open_results

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Leaderboard:
    """The models of each study, in the order of their mean ranks."""

    def __init__(self, boards: Sequence[Board]) -> None:
        self._boards = boards

    def tidy(self) -> pl.DataFrame:
        """One row for each model in each study, with the JSON's column names."""
        return leaderboard_table(self._boards)

    def summary(self) -> str:
        """The text that `upliftstudy leaderboard` prints."""
        return Printout(self.render("text"))

    def plot(self) -> "Figure":
        """The mean ranks, with Nemenyi's critical differences."""
        from upliftstudy.report.claims.rank_plot import critical_difference_plot

        return critical_difference_plot(self._boards)

    def render(self, format: str) -> str:
        """The result as text, markdown, csv or json."""
        if format not in FORMATS:
            raise InputError(f'no format "{format}". {suggestion(format, FORMATS)}')
        return FORMATS[format](self._boards)

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return self.tidy()._repr_html_()


def leaderboard(
    data: Tables,
    *,
    metric: str | None = None,
    better: Direction | None = None,
    columns: Mapping[str, str | Sequence[str] | None] | None = None,
) -> Leaderboard:
    """Rank the models of each study in a result table: a frame, a path, or a list of them.

    `metric` replaces each family's proper objective, and `better`, "higher" or "lower", is the direction of one of
    your own. `columns` gives columns their roles, as in `{"instance": "dataset"}`.

    >>> upliftstudy.leaderboard(ihdp).tidy().select("metric", "n_units", "missing").row(0)
    ('sqrt_pehe', 100, 0)
    """
    section = validated(Data, Source("leaderboard", {"columns": columns or {}}))
    return Leaderboard(leaderboards(open_results(section, Path(), data), metric, better))
