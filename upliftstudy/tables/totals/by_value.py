"""Whether one row is the mean, sum or mean rank of others, more closely than chance would have it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from upliftstudy.metrics.sample import Floats

CHANCE = 1e-3 / 4
"""A table is tried at two ends, in several roles, for several kinds of summary. Together they must stay below 1e-3."""
FEWEST_OTHERS = 2
_DECIMALS = 7
_SINGLE_PRECISION = 2e-7
_ROWS_SAMPLED = 2_000


@dataclass(frozen=True)
class _Match:
    """The cells of a row that equal a summary of the other rows."""

    others: Floats
    row: Floats
    miss: Floats
    """How far each cell is from the summary."""
    slack: Floats
    """How far rounding could put it."""
    spacing: Floats
    """The distance between the values that it could have had."""


def summary_kind(metrics: Sequence[tuple[Floats, Floats]], *, inner: bool = False) -> str | None:
    """What the row is of the others, if anything. Each metric gives the others (rows by cells) and the row's cells.

    An `inner` row, which is not at an end, is seldom a summary and needs stronger evidence.
    """
    matches: dict[str, list[_Match]] = {}
    tried = 0
    for others, row in metrics:
        filled = np.isfinite(row) & (np.isfinite(others).sum(axis=0) >= FEWEST_OTHERS)
        if filled.any() and not np.isinf(others).any() and np.nanmax(others) > np.nanmin(others):
            tried += 1
            for kind, match in _matches(others[:, filled], row[filled]):
                matches.setdefault(kind, []).append(match)
    # Any k of the metrics might have matched.
    chances = {kind: math.comb(tried, min(len(found), tried)) * _chance(found) for kind, found in matches.items()}
    bar = CHANCE / 10 if inner else CHANCE
    return min((kind for kind in chances if chances[kind] < bar), key=chances.__getitem__, default=None)


def _matches(others: Floats, row: Floats) -> Iterator[tuple[str, _Match]]:
    count, sample = np.isfinite(others).sum(axis=0), others[:_ROWS_SAMPLED]
    total = np.nansum(others, axis=0)
    # A mean may be taken before its terms are rounded. Their errors are uniform, with a deviation of step / √12.
    drift = _last_digit(sample) * np.minimum(0.5, 1 / np.sqrt(count))
    ranges = [("mean", total / count, total / count, drift), ("sum", total, total, drift * count)]
    if len(row) > 1 and row.min() >= 1 and row.max() <= len(row) <= 4 * row.mean():
        ranges += [("mean rank", *_mean_ranks(sign * others), 0 * drift) for sign in (1, -1)]
    blur, last_digit = _SINGLE_PRECISION * np.nanmax(np.abs(sample), initial=np.abs(row).max()), _last_digit(row)
    for kind, low, high, rounding in ranges:
        slack = last_digit / 2 + rounding + blur + (high - low) / 2
        miss = np.abs(row - (low + high) / 2)
        # If another row fits as well, such values are common in this table.
        if (miss <= slack).all() and not (np.abs(others - row) <= np.maximum(miss, blur)).all(axis=1).any():
            spacing = np.maximum(max(_common_divisor(np.append(sample, row)), blur), high - low)
            yield kind, _Match(others, row, miss, slack, spacing)


def _mean_ranks(values: Floats) -> tuple[Floats, Floats]:
    """The least and the most that each column's mean rank could be, since rounding may have made the ties."""
    own, rivals, filled = values[:, :, None], values[:, None, :], np.isfinite(values)
    below, up_to = (rivals < own).sum(axis=2) + 1, (rivals <= own).sum(axis=2)
    return below.mean(axis=0, where=filled), up_to.mean(axis=0, where=filled)


def _last_digit(values: Floats) -> float:
    """The unit of the last decimal that any value uses: 0.01 for 0.25 and 3.1. It is 0 if they are not rounded."""
    scaled = values[np.isfinite(values)] * 10.0 ** np.arange(_DECIMALS)[:, None]
    whole = (np.abs(scaled - scaled.round()) <= 1e-12 * np.abs(scaled)).all(axis=1)
    return 10.0 ** -int(whole.argmax()) if whole.any() else 0


def _common_divisor(values: Floats) -> float:
    """Settings such as 100, 200 and 300 lie on a coarser grid than their digits show."""
    finite, step = values[np.isfinite(values)], _last_digit(values)
    if not step or np.abs(finite).max() > 1e15 * step:
        return step
    return step * max(1, int(np.gcd.reduce(np.round(finite / step).astype(np.int64))))


def _chance(matches: Sequence[_Match]) -> float:
    """That of an ordinary row lying this near: the product over its cells of a window's width times their density.

    Models agree on which data sets are hard, so each cell counts only for what the cells before it leave open. That is
    its residual in a regression on them, as in Gram-Schmidt, and each one uses up a degree of freedom.
    """
    others = np.hstack([match.others[:_ROWS_SAMPLED] for match in matches])
    row, miss, slack, spacing = (
        np.concatenate([getattr(match, part) for match in matches]) for part in ("row", "miss", "slack", "spacing")
    )
    width = np.maximum(2 * slack * (miss / slack).max(), spacing)
    varies = np.isfinite(others).any(axis=0)
    centre = np.nanmean(others[:, varies], axis=0)
    residuals = np.nan_to_num(others[:, varies] - centre) / width[varies]
    own = (row[varies] - centre) / width[varies]
    # Only one row in n + 1 can be the largest, as a total is.
    chance = 1 / (len(others) + 1) if (own > residuals.max(axis=0)).all() and (own > 1).all() else 1.0
    for freedom in range(len(others) - 1, max(0, len(others) - 1 - len(own)), -1):
        squares = (residuals**2).sum(axis=0)
        # The peak of a normal density is 1 / (σ√2π). At a distance d from its peak, no density exceeds 1 / d.
        room = np.maximum(np.sqrt(2 * np.pi * squares / freedom), np.abs(own))
        if room[cell := room.argmax()] <= 1:
            break
        chance /= room[cell]
        if squares[cell] < 1e-12:
            break
        slopes = residuals[:, cell] @ residuals / squares[cell]
        residuals, own = residuals - np.outer(residuals[:, cell], slopes), own - own[cell] * slopes
    return float(chance)
