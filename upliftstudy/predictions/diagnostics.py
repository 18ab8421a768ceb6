"""Mistakes in a holdout's file that no figure would show."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from upliftstudy.errors import InputError, listing
from upliftstudy.metrics.sample import Floats, Indices
from upliftstudy.tables.table import Table

FOLD_SHARE = 0.05
"""Of a score's variance, the part that may lie between folds."""


def refuse_outcome_as_prediction(table: Table, predictions: Iterable[str | None], outcome: str) -> None:
    if (column := table.find(outcome)) and column in map(table.find, filter(None, predictions)):
        raise InputError(
            f'"{outcome}" is the outcome, which no model knows in advance, so it cannot be a score or a prediction.'
        )


def poor_outcome_models(outcome: Floats, expected: Floats) -> Iterator[str]:
    """`expected` is for the arm received."""
    if 0 < 2 * outcome.var() < np.mean((outcome - expected) ** 2):
        yield (
            f"The outcome models predict far worse than a constant: they average {expected.mean():.3g}, and the "
            f"outcome {outcome.mean():.3g}. That widens every interval. Are they percentages or logits?"
        )


def uneven_folds(scores: Mapping[str, Floats], folds: Indices) -> Iterator[str]:
    """For a policy that is deployed with one cutoff. A score may have a column for each arm."""
    sizes = np.bincount(folds)
    allowed = FOLD_SHARE + 3 * len(sizes) / len(folds)  # Chance alone gives a third of the second term.

    def is_uneven(score: Floats) -> bool:
        between = np.mean((np.bincount(folds, score - score.mean()) / sizes)[folds] ** 2)
        return bool(between > allowed * score.var() > 0)

    if uneven := [name for name, one in scores.items() if any(map(is_uneven, one.reshape(len(folds), -1).T))]:
        yield (
            f"The scores of {listing(uneven, 6)} differ in level between folds. The figures rank within each fold, so "
            "one cutoff for all will not give them. Treat the same share by the scores of the model that you deploy."
        )
