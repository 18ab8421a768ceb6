"""Power from Python."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import polars as pl

from upliftstudy.api.results import Printout
from upliftstudy.claims.engine import load
from upliftstudy.claims.power import Power, power_of
from upliftstudy.report.claims.power import power_lines, power_record
from upliftstudy.report.common.text import plain_text
from upliftstudy.spec.base import Names, Number, Strict, Whole, as_list
from upliftstudy.spec.loading import SpecLike
from upliftstudy.spec.locked import with_lock
from upliftstudy.spec.source import Source
from upliftstudy.spec.validation import validated
from upliftstudy.tables.reading import TableLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SCHEMA: dict[str, Any] = {
    **dict.fromkeys(("id", "unit", "method", "basis"), pl.String),
    "n_units": pl.Int64,
    "power": pl.Float64,
    "n_for_80": pl.Int64,
    "n_for_90": pl.Int64,
    "notes": pl.List(pl.String),
}


class PowerResult:
    """The chance that each claim passes, by the number of units."""

    def __init__(self, results: Sequence[Power]) -> None:
        self._results = results

    def tidy(self) -> pl.DataFrame:
        """One row for each claim and number of units, with the JSON's column names."""
        claims = power_record(self._results)["claims"]
        rows = [claim | size for claim in claims for size in claim["power"] or [{"n_units": None, "power": None}]]
        return pl.DataFrame({name: [row[name] for row in rows] for name in _SCHEMA}, schema=_SCHEMA)

    def summary(self) -> str:
        """The text that `upliftstudy power` prints."""
        return Printout(plain_text(power_lines(self._results)))

    def plot(self) -> "Figure":
        """Each claim's chance of passing against the number of units."""
        from upliftstudy.report.claims.power_plot import power_plot

        return power_plot(self._results)

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return self.tidy()._repr_html_()


class _Request(Strict):
    mean: Number | None
    sd: Number | None
    units: list[Whole]
    claims: Names


def power(
    spec: SpecLike,
    pilot: TableLike | None = None,
    *,
    mean: float | None = None,
    sd: float | None = None,
    units: int | Iterable[int] = (),
    claims: str | Iterable[str] = (),
) -> PowerResult:
    """The chance that each claim of a spec passes, and the units that it needs.

    It is judged from `pilot`, a frame or a path, which is by default the spec's own table. `mean` assumes the
    effect, and keeps the pilot's noise. With `sd` too, the spread of a unit's value, no pilot is needed. `units` are
    the sizes to show, and `claims` the ids to keep.

    >>> gap = upliftstudy.paired_gap(ihdp, metric="auuc", baseline="qini", reference="sqrt_pehe", unit="instance",
    ...                              interval={"method": "t"}, expect={"above": 0})
    >>> upliftstudy.power(gap.to_spec(), mean=0.5, sd=1, units=20).tidy().select("n_units", "n_for_80").row(0)
    (20, 34)
    """
    asked = validated(_Request, Source("power", {"mean": mean, "sd": sd, "units": as_list(units), "claims": claims}))
    document = with_lock(load(spec, pilot))[0]
    return PowerResult(power_of(document, pilot, asked.mean, asked.sd, asked.units, asked.claims))
