"""The functions of many rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from upliftstudy.errors import InputError

_X, _PART, _PEERS = pl.col("x"), "part", "peers"
_PLACE = pl.col("place")
_WHOLE: dict[str, Callable[..., pl.Expr]] = {
    "AVG": _X.mean,
    "COUNT": _X.count,
    "MAX": _X.max,
    "MEDIAN": _X.median,
    "MIN": _X.min,
    "QUANTILE_CONT": lambda share: _X.quantile(share, "linear"),
    "STDDEV": _X.std,
    "SUM": lambda: pl.when(_X.count() > 0).then(_X.sum()),
    "VARIANCE": _X.var,
}
_SO_FAR = {
    "AVG": _X.cum_sum().forward_fill() / _X.cum_count(),
    "COUNT": _X.cum_count(),
    "MAX": _X.cum_max().forward_fill(),
    "MIN": _X.cum_min().forward_fill(),
    "SUM": _X.cum_sum().forward_fill(),
}
RANKS = {
    "DENSE_RANK": pl.col(_PEERS) - pl.col(_PEERS).first().over(_PART) + 1,
    "RANK": _PLACE.first().over(_PEERS) - _PLACE.first().over(_PART) + 1,
    "ROW_NUMBER": _PLACE - _PLACE.first().over(_PART) + 1,
}
PICKS = frozenset({"FIRST_VALUE", "LAG", "LEAD", "MAX", "MIN"})
"""These give one of the values that they are handed, so they take text too."""
OF_MANY_ROWS = frozenset({*_WHOLE, *RANKS, *PICKS})


@dataclass(frozen=True)
class Ordering:
    values: pl.Series
    descending: bool
    nulls_last: bool


def over(
    name: str, values: pl.Series, settings: Sequence[Any], parts: Sequence[pl.Series], order: Sequence[Ordering]
) -> pl.Series:
    """Rows that tie in the order are peers: they share a rank and a running total, and keep the table's order."""
    groups = {f"group {place}": part for place, part in enumerate(parts)}
    keys = groups | {f"key {place}": key.values for place, key in enumerate(order)}
    rows = pl.DataFrame({"x": values} | keys).with_row_index("row")
    if keys:
        descending = [False] * len(groups) + [key.descending for key in order]
        nulls_last = [True] * len(groups) + [key.nulls_last for key in order]
        rows = rows.sort(list(keys), descending=descending, nulls_last=nulls_last, maintain_order=True)
    rows = rows.with_row_index("place").with_columns(_runs(list(groups)).alias(_PART), _runs(list(keys)).alias(_PEERS))
    return rows.with_columns(x=_formula(name, settings, bool(order))).sort("row")["x"]


def _runs(columns: Sequence[str]) -> pl.Expr:
    """Numbers the runs of equal rows."""
    changes = [pl.col(column).ne_missing(pl.col(column).shift()) for column in columns]
    return pl.any_horizontal(changes).cum_sum().cast(pl.Int64) if changes else pl.lit(0, pl.Int64)


def _formula(name: str, settings: Sequence[Any], ordered: bool) -> pl.Expr:
    if name in RANKS:
        return RANKS[name]
    if name == "FIRST_VALUE":
        return _X.first().over(_PART)
    if name in ("LAG", "LEAD"):
        steps, default = (*settings, None)[:2] if settings else (1, None)
        if steps is None or isinstance(steps, str) or not 0 <= steps < 2**31 or steps % 1:
            raise InputError(f"{name} takes a whole number of rows, as in {name}(x, 2).")
        return _X.shift(int(steps) * (1 if name == "LAG" else -1), fill_value=default).over(_PART)
    if name == "QUANTILE_CONT" and not (isinstance(settings[0], float) and 0 <= settings[0] <= 1):
        raise InputError("QUANTILE_CONT takes a share between 0 and 1, as in QUANTILE_CONT(x, 0.9).")
    if not ordered:
        return _WHOLE[name](*settings).over(_PART)
    if name not in _SO_FAR:
        raise InputError(f"{name} is of a whole partition, so it takes no ORDER BY.")
    return _SO_FAR[name].over(_PART).gather(_PLACE.last().over(_PEERS))
