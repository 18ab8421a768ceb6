"""The functions of one row. Each says what it takes, since a file gives no types: 3.10 may be a label or a number."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl


@dataclass(frozen=True)
class Function:
    takes: str
    """A letter for each argument: n for a number, t for text, q for quoted text. Capitals may be left out."""
    formula: Callable[..., pl.Expr]
    gives_text: bool = False


def _round(x: pl.Expr, digits: Any = 0.0) -> pl.Expr:
    """Halves go away from zero, as in SQL."""
    scaled = x * 10.0**digits
    return pl.when(scaled.abs() < 2**52).then(scaled.round(mode="half_away_from_zero") / 10.0**digits).otherwise(x)


def _remainder(x: pl.Expr, y: pl.Expr) -> pl.Expr:
    """It has the sign of x, as in SQL."""

    def exactly(pair: Any) -> pl.Series:
        with np.errstate(all="ignore"):
            return pl.Series(np.fmod(pair[0].to_numpy(), pair[1].to_numpy()))

    return pl.map_batches([x, y], exactly, return_dtype=pl.Float64)


def _whole(x: pl.Expr) -> pl.Expr:
    return x.clip(-1e9, 1e9).cast(pl.Int64)


def _substring(text: pl.Expr, start: pl.Expr, length: pl.Expr | None = None) -> pl.Expr:
    """Characters count from 1. Places before that are empty, and use up the length."""
    first = _whole(start) - 1
    taken = None if length is None else (_whole(length) + first.clip(upper_bound=0)).clip(0)
    return text.str.slice(first.clip(0), taken)


def _part(text: pl.Expr, mark: pl.Expr, number: pl.Expr) -> pl.Expr:
    place = pl.when(number > 0).then(_whole(number) - 1).when(number < 0).then(_whole(number))
    return pl.when(text.is_not_null()).then(text.str.split(mark).list.get(place, null_on_oob=True).fill_null(""))


def _position(text: pl.Expr, part: pl.Expr) -> pl.Expr:
    before = text.str.split(part).list.first().str.len_chars()
    return text.str.contains(part, literal=True).cast(pl.Int64) * (before + 1)


SCALAR: dict[str, Function] = {
    "ABS": Function("n", pl.Expr.abs),
    "CBRT": Function("n", pl.Expr.cbrt),
    **dict.fromkeys(("CEIL", "CEILING"), Function("n", pl.Expr.ceil)),
    "EXP": Function("n", pl.Expr.exp),
    "FLOOR": Function("n", pl.Expr.floor),
    "LN": Function("n", pl.Expr.log),
    "LOG2": Function("n", lambda x: x.log(2)),
    "LOG10": Function("n", pl.Expr.log10),
    "LOG1P": Function("n", pl.Expr.log1p),
    "MOD": Function("nn", _remainder),
    "PI": Function("", lambda: pl.lit(math.pi)),
    **dict.fromkeys(("POW", "POWER"), Function("nn", lambda x, y: pl.when(x.is_not_null()).then(x.pow(y)))),
    "ROUND": Function("nN", _round),
    "SIGN": Function("n", pl.Expr.sign),
    "SQRT": Function("n", pl.Expr.sqrt),
    "ENDS_WITH": Function("tt", lambda text, end: text.str.ends_with(end)),
    "STARTS_WITH": Function("tt", lambda text, start: text.str.starts_with(start)),
    "LENGTH": Function("t", lambda text: text.str.len_chars()),
    "STRPOS": Function("tt", _position),
    "LEFT": Function("tn", lambda text, count: text.str.head(_whole(count)), True),
    "RIGHT": Function("tn", lambda text, count: text.str.tail(_whole(count)), True),
    "LOWER": Function("t", lambda text: text.str.to_lowercase(), True),
    "UPPER": Function("t", lambda text: text.str.to_uppercase(), True),
    "LTRIM": Function("tQ", lambda text, marks=None: text.str.strip_chars_start(marks), True),
    "RTRIM": Function("tQ", lambda text, marks=None: text.str.strip_chars_end(marks), True),
    "TRIM": Function("tQ", lambda text, marks=None: text.str.strip_chars(marks), True),
    "REPLACE": Function(
        "tqq", lambda text, old, new: text.str.replace_all(old, new, literal=True) if old else text, True
    ),
    "SPLIT_PART": Function("ttn", _part, True),
    "SUBSTR": Function("tnN", _substring, True),
}
