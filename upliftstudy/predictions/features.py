"""Columns that describe people before treatment: numbers, dates or text, with gaps."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np
import polars as pl

from upliftstudy.errors import InputError, listing
from upliftstudy.metrics.sample import refuse_rows
from upliftstudy.predictions.measurements import SECONDS_A_DAY, read_amounts, read_dates
from upliftstudy.predictions.patterns import matches
from upliftstudy.tables.people import People
from upliftstudy.tables.table import Table, as_labels, parse_numbers

Answers: TypeAlias = dict[str, np.typing.NDArray[np.generic]]

MOST_BANDS = 30
"""Labels such as "18-24" begin with a digit. More of them than this are a measurement in a spelling that we lack."""
_LIKE_A_MEASUREMENT = (
    r"^(?:[A-Z]{3} )?[^\w#]*\d|(?i:^(?:\w+,? )?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W+\d)"
)
_GAP = r"(?i)^(?:[-–—?.*_\s]*|\p{Sc}\s*-|#[\w/]+[!?]?|\\N|n[./]?a\.?|na[nt]|<na>|null|nil|none|unknown|missing)$"
"""Among numbers or dates these are gaps. Among words, each is a category of its own."""


def read_features(
    people: People, names: Sequence[str], treatment: str, outcome: str, categorical: Sequence[str] = ()
) -> pl.DataFrame:
    """Numeric columns, and text columns for categories. Nulls are gaps.

    A column of words is a category, and so is any that `categorical` names or matches.
    """
    table = people.table
    if leaked := [
        name for name in names if table.find(name) in (table.find(treatment) or "", table.find(outcome) or "")
    ]:
        raise InputError(f"features: {listing(leaked)} is the treatment or the outcome, so it cannot be a feature.")
    declared = set(map(table.find, categorical))

    def is_declared(name: str) -> bool:
        return table.find(name) in declared or any(matches(name, pattern) for pattern in categorical)

    return pl.DataFrame([_feature(people, name, is_declared(name)).alias(name) for name in names])


def refuse_copies(features: pl.DataFrame, answers: Answers) -> None:
    if copy := next(copies(features, answers), None):
        raise InputError(copy)


def copies(features: pl.DataFrame, answers: Answers) -> Iterator[str]:
    """A feature that only recodes the treatment or the outcome would make the fitted models look perfect."""
    for role, values in answers.items():
        answer = pl.Series("answer", values)
        levels = answer.n_unique()
        for feature in features:
            if 1 < levels == feature.n_unique() and _recodes(feature, answer, levels):
                yield f'the feature "{feature.name}" is the {role} under another name. Leave it out.'


def _recodes(feature: pl.Series, answer: pl.Series, levels: int) -> bool:
    pairs = pl.DataFrame({"feature": feature, "answer": answer})
    if levels * 5 < len(answer):
        return pairs.n_unique() == levels
    # Any two columns of distinct values pair off, so here only the order can tell.
    return (
        feature.dtype.is_numeric()
        and abs(pairs.select(pl.corr("feature", "answer", method="spearman")).item()) > 1 - 1e-12
    )


def _feature(people: People, name: str, categorical: bool) -> pl.Series:
    values = people.kept(people.table.series(name))
    if categorical:
        return as_labels(values)
    if values.dtype in (pl.Date, pl.Datetime):
        return values.dt.epoch("s") / SECONDS_A_DAY
    if values.dtype.is_temporal():
        return values.to_physical().cast(pl.Float64)
    if values.dtype in (pl.Categorical, pl.Enum):
        # A frame's author made these codes categories on purpose. Other text may be so typed only to save memory.
        if as_labels(values).str.contains(r"^\d+$").all():
            return as_labels(values)
        values = as_labels(values)
    numbers, unreadable = parse_numbers(people.table.respell(values))
    if unreadable.any():
        numbers = _from_text(values, people.table)
    if numbers.dtype != pl.String:
        refuse_rows(numbers.is_infinite().fill_null(False).to_numpy(), f'feature "{name}"', "infinite", people.rows)
    return numbers


def _from_text(values: pl.Series, table: Table) -> pl.Series:
    """Numbers, dates or else categories. As categories, a measurement would adjust for almost nothing."""
    levels = values.drop_nulls().alias("text").value_counts().sort("text")
    levels = levels.filter(~pl.col("text").str.strip_chars().str.contains(_GAP))
    text = levels["text"].str.strip_chars().alias(values.name)

    def most_are(found: pl.Series) -> bool:
        """By cells or by distinct values. A lone number among words, as in 0, a, b, is one more label."""
        return found.sum() > 1 and (2 * found.sum() > len(found) or 2 * (found * counts).sum() > counts.sum())

    counts, readings = levels["count"], []
    for read in (read_dates, partial(read_amounts, in_file=table.respell), lambda text: parse_numbers(text)[0]):
        readings.append(read(text))
        if not readings[-1].has_nulls():
            return values.replace_strict(levels["text"], readings[-1], default=None, return_dtype=pl.Float64)
    best = max(readings, key=pl.Series.count)
    if most_are(best.is_not_null()) or (len(text) > MOST_BANDS and most_are(text.str.contains(_LIKE_A_MEASUREMENT))):
        raise InputError(
            f'feature "{values.name}" looks like a measurement, with {len(text):,} different values, but these are not '
            f"numbers in its unit, or dates like 2024-01-31: {listing(text.filter(best.is_null()), 3)}. Correct "
            'or empty them. If its values are labels, give it as --categorical ("categorical" in a file or in Python).'
        )
    return values
