"""What `score` and `compare` return."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import polars as pl

from upliftstudy.api.results import Printout
from upliftstudy.errors import InputError, suggestion
from upliftstudy.holdout.comparison import Contest
from upliftstudy.predictions.scoring import ScoreTable
from upliftstudy.report.common.escaping import json_text
from upliftstudy.report.common.pages import framed
from upliftstudy.report.common.text import paragraph, plain_text
from upliftstudy.report.decisions.comparison import comparison_lines, comparison_page
from upliftstudy.report.decisions.comparison_brief import comparison_brief, curve_rows
from upliftstudy.report.decisions.comparison_record import agreement_record, comparison_record, verdict_record
from upliftstudy.report.decisions.decision_summary import totals_record
from upliftstudy.report.decisions.scores import score_lines

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FIGURES = dict.fromkeys(("estimate", "conf_low", "conf_high"), pl.Float64)
_TABLES: dict[str, dict[str, Any]] = {
    "estimates": {"metric": pl.String, "model": pl.String, **_FIGURES, "chance": pl.Float64},
    "differences": {"metric": pl.String, "model": pl.String, "baseline": pl.String, **_FIGURES},
    "winners": {"metric": pl.String, "model": pl.String, "share": pl.Float64},
    "curves": {"curve": pl.String, "model": pl.String, "x": pl.Float64, **_FIGURES, "score": pl.Float64},
    "segments": {**_FIGURES, "chance": pl.Float64},
}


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


class Comparison:
    """Models on one holdout: intervals, paired differences, and which to ship."""

    def __init__(self, contest: Contest, people: int | None = None) -> None:
        self._contest, self._people = contest, people
        self.verdict: dict[str, Any] = verdict_record(contest)
        self.agreement: dict[str, Any] = agreement_record(contest)
        self.warnings: list[str] = contest.warnings

    @cached_property
    def _record(self) -> dict[str, Any]:
        totals = totals_record(comparison_brief(self._contest), self._people)
        return comparison_record(self._contest) | {"totals": totals}

    def tidy(self, table: str = "estimates") -> pl.DataFrame:
        """The JSON's estimates, differences or winners; the plots' curves; or after `by`, its segments."""
        if table not in _TABLES:
            raise InputError(f'no table "{table}". {suggestion(table, _TABLES)}')
        if table == "curves":
            return pl.DataFrame(list(curve_rows(self._contest)), schema=_TABLES[table]).fill_nan(None)
        if table == "segments":
            segments = self._record["segments"]
            rows = [one["by"] | {"n_rows": one["n_rows"]} | row for one in segments for row in one["estimates"]]
            return pl.DataFrame(rows or None, schema_overrides=_TABLES[table], infer_schema_length=None)
        return pl.DataFrame(self._record[table], schema=_TABLES[table])

    def summary(self, all: bool = False) -> str:
        """The text that `upliftstudy compare` prints: the leaders, or `all` the models."""
        return Printout(plain_text(comparison_lines(self._contest, self._people, all)))

    def plot(self, *kinds: str) -> "Figure":
        """The leading models overlaid: qini, gain, policy_value, deciles or calibration, and by default all five."""
        from upliftstudy.report.decisions.model_plots import PLOTS, comparison_plot

        return comparison_plot(self._contest, kinds or list(PLOTS))

    def render(self, format: str) -> str:
        """The result as text, json or html."""
        if format == "json":
            return json_text(self._record)
        if format not in ("text", "html"):
            raise InputError(f'no format "{format}". {suggestion(format, ["text", "json", "html"])}')
        return comparison_page(self._contest, self._people) if format == "html" else str(self.summary())

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return framed(self.render("html"), 900)
