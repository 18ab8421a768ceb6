"""Leaderboards from Python."""

import html
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import polars as pl

from upliftstudy.api.results import Printout
from upliftstudy.api.statistics.options import Tables
from upliftstudy.assumptions import IN_PYTHON, AssumptionName, vouchable
from upliftstudy.claims.auditing import audit_filters, blaming
from upliftstudy.claims.board_assumptions import Vouching
from upliftstudy.claims.leaderboard import Board, leaderboards
from upliftstudy.errors import InputError, suggestion
from upliftstudy.metrics.definitions import Direction
from upliftstudy.report.claims.leaderboard import FORMATS, pairs_table, rows_table
from upliftstudy.spec.data import Data
from upliftstudy.spec.loading import load_spec
from upliftstudy.spec.model import Spec
from upliftstudy.spec.source import Source
from upliftstudy.spec.upgrade import SPEC_VERSION
from upliftstudy.spec.validation import validated
from upliftstudy.tables.opening import open_results
from upliftstudy.tables.results import ResultTable

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Leaderboard:
    """The models of each study, in the order of their mean ranks."""

    def __init__(self, boards: Sequence[Board]) -> None:
        self._boards = boards

    def tidy(self, table: Literal["rows", "pairs"] = "rows") -> pl.DataFrame:
        """One row for each model in each study, or for each pair of them, with the JSON's column names."""
        tables = {"rows": rows_table, "pairs": pairs_table}
        if table not in tables:
            raise InputError(f'no table "{table}". {suggestion(table, tables)}')
        return tables[table](self._boards)

    def summary(self) -> str:
        """The text that `upliftstudy leaderboard` prints."""
        return Printout(self.render("text"))

    def plot(self) -> "Figure":
        """The mean ranks and rank intervals, with the models that are not apart joined."""
        from upliftstudy.report.claims.rank_plot import rank_plot

        return rank_plot(self._boards)

    def render(self, format: str) -> str:
        """The result as text, csv or json, or as a paper's main table in markdown or latex."""
        if format not in FORMATS:
            raise InputError(f'no format "{format}". {suggestion(format, FORMATS)}')
        return FORMATS[format](self._boards)

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self.summary())}</pre>"


def leaderboard(
    data: Tables | Spec,
    *,
    metric: str | None = None,
    better: Direction | None = None,
    columns: Mapping[str, str | Sequence[str] | None] | None = None,
    assume: Sequence[AssumptionName] | AssumptionName | None = None,
) -> Leaderboard:
    """Rank the models of each study, and say which can be told apart.

    `data` is a result table (a frame, a path, or a list of them), or a spec whose `data` and `metrics` are used.
    `metric` replaces each family's proper objective, and `better`, "higher" or "lower", is the direction of one of
    your own. `columns` gives columns their roles, as in `{"instance": "dataset"}`. `assume` names the assumptions
    that you vouch for.

    >>> upliftstudy.leaderboard(ihdp).tidy().select("metric", "n_units", "missing", "rank_low").row(0)
    ('sqrt_pehe', 100, 0, 1)
    """
    vouching = Vouching(vouchable(assume), IN_PYTHON)
    return Leaderboard(leaderboards(*open_ranked(data, columns or {}), metric, better, vouching))


def open_ranked(
    data: Tables | Spec, columns: Mapping[str, Any], chosen: int | str | None = None
) -> tuple[ResultTable, Spec]:
    """The table, and the spec that it came with, or an empty one. `columns` overrules the spec's roles."""
    items: list[Any] = list(data) if isinstance(data, list | tuple) else [data]
    section = validated(Data, Source("leaderboard", {"columns": columns, "table": chosen}))
    if not any(map(_is_spec, items)):
        return open_results(section, Path(), items), Spec(version=SPEC_VERSION, claims=[])
    if len(items) > 1:
        raise InputError('a leaderboard takes tables, or one spec. List several tables under the spec\'s "data.path".')
    document = load_spec(items[0])
    document.source.placed.clear()  # Any faults that are left are of its claims, which a leaderboard does not read.
    roles = {role: getattr(section.columns, role) for role in section.columns.model_fields_set}
    section = document.spec.data.model_copy(update={"columns": document.spec.data.columns.model_copy(update=roles)})
    with blaming(document, None, "data"):
        if not section.path:
            raise InputError('a leaderboard needs result tables, under "data.path". For one holdout, use compare.')
        table = open_results(section, document.folder)
        audit_filters(document, None, table, section.where, "data")
    document.source.refuse_faults()
    return table, document.spec


def _is_spec(item: object) -> bool:
    if isinstance(item, str | os.PathLike):
        return Path(item).suffix.lower() in (".yaml", ".yml")
    return isinstance(item, Spec) or (isinstance(item, Mapping) and isinstance(item.get("data"), Mapping))
