"""Predictions to the rows of a result table, for `score` and for `run`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from upliftstudy.errors import InputError, counted
from upliftstudy.metrics.catalog import columns_for, values_of
from upliftstudy.metrics.definitions import Column
from upliftstudy.predictions.assumptions import doubts_for_score
from upliftstudy.predictions.fitting import with_nuisances
from upliftstudy.predictions.overlap import Overlap, budget_warnings, curve_warnings, overlap_of, overlap_warnings
from upliftstudy.predictions.predictions import Predictions, describe
from upliftstudy.predictions.threads import in_threads
from upliftstudy.progress import progress

MOST_WARNINGS_OF_A_KIND = 5
MOST_SCORES_KEPT = 16_000_000


@dataclass(frozen=True)
class ScoreTable:
    table: pl.DataFrame
    keys: list[str]
    """The columns that say whose metrics a row holds; `model` is the last."""
    warnings: list[str]
    overlap: Overlap | None


def metrics_of(predictions: Predictions, model: str, columns: Sequence[Column]) -> dict[str, float]:
    """By column name, averaged over any folds. One that is undefined in any fold is NaN."""
    each = [values_of(part.evaluation(model), columns) for part in predictions.parts]
    return {name: sum(values[name] for values in each) / len(each) for name in each[0]}


def score_table(predictions: Predictions, percents: Sequence[float]) -> ScoreTable:
    segments = list(_loaded_if_small(predictions).segments())
    for keys, segment in segments:
        if keys:
            segment.sample.require_both_arms(f'where {describe(keys)}, column "{predictions.labels.treatment}"')
    segments = [(keys, _fitted(keys, segment)) for keys, segment in segments]
    # A segment's outcomes can all be 0 or 1 by accident, so the whole file says which metrics apply.
    columns = columns_for(segments[0][1].sample, percents, binary=predictions.sample.binary)

    def scored(job: tuple[dict[str, Any], Predictions, str]) -> tuple[dict[str, Any], list[str]]:
        keys, segment, model = job
        keys, values = {**keys, "model": keys.get("model", model)}, metrics_of(segment, model, columns)
        advance(1)
        return keys | values, list(_null_warnings(segment, model, values, percents, keys))

    jobs = [(keys, segment, model) for keys, segment in segments for model in segment.scores]
    with progress("Scoring", len(jobs)) as advance:
        rows = list(in_threads(scored, jobs, len(segments[0][1].sample)))
    apart = predictions.features is not None and len(segments) > 1
    whole = segments[0][1] if len(segments) == 1 else predictions
    weak = [
        f"Where {describe(keys)}: {one}" for keys, segment in segments if apart for one in _of_propensities(segment)
    ]
    warnings = [
        *dict.fromkeys([*predictions.notes, *whole.notes]),
        *(_first_few(weak, "more such warning") if apart else _of_propensities(whole)),
        *_first_few(_doubts(segments), "more such warning"),
        *budget_warnings(percents, len(segments[0][1].sample)),
        *_first_few([warning for _, nulls in rows for warning in nulls], "more such null"),
    ]
    frame = pl.DataFrame([row for row, _ in rows], infer_schema_length=None).fill_nan(None)
    return ScoreTable(
        frame, list(dict.fromkeys([*segments[0][0], "model"])), warnings, None if apart else overlap_of(whole)
    )


def _loaded_if_small(predictions: Predictions) -> Predictions:
    """The metrics and the tests of assumptions both read each score, and parsing a column twice is slow."""
    names, rows = list(predictions.scores), len(predictions.sample)
    if rows * len(names) > MOST_SCORES_KEPT:
        return predictions
    return replace(
        predictions, scores=dict(zip(names, in_threads(predictions.scores.__getitem__, names, rows), strict=True))
    )


def _doubts(segments: list[tuple[dict[str, Any], Predictions]]) -> list[str]:
    """Of the largest few segments, since among hundreds some would look unsound by chance."""
    largest = sorted(segments, key=lambda pair: -len(pair[1].sample))[:MOST_WARNINGS_OF_A_KIND]
    return [
        f"Where {describe(keys)}: {doubt}" if keys else doubt
        for keys, segment in largest
        for doubt in doubts_for_score(segment)
    ]


def _fitted(keys: dict[str, Any], segment: Predictions) -> Predictions:
    try:
        return with_nuisances(segment)
    except InputError as error:
        raise InputError(f"where {describe(keys)}, {error}") if keys else error from None


def _of_propensities(predictions: Predictions) -> list[str]:
    return [*curve_warnings(predictions), *overlap_warnings(predictions)]


def _first_few(warnings: list[str], more: str) -> list[str]:
    rest = len(warnings) - MOST_WARNINGS_OF_A_KIND
    return warnings if rest <= 0 else [*warnings[:MOST_WARNINGS_OF_A_KIND], f"And {counted(rest, more)}."]


def _null_warnings(
    predictions: Predictions, model: str, values: dict[str, float], percents: Sequence[float], keys: dict[str, Any]
) -> Iterator[str]:
    for percent in percents:
        if np.isnan(values[name := f"uplift_at_{percent:g}"]):
            tops = (part.evaluation(model).curve().top(percent) for part in predictions.parts)
            top = min(tops, key=lambda top: bool(top.has_both_arms))
            yield (
                f"{name} is null where {describe(keys)}: the top rows{' of a fold' * (len(predictions.parts) > 1)} "
                f"hold {top.treated.item():g} treated and {top.control.item():g} control."
            )
