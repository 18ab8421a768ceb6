"""A pilot, as it would have looked with the shares of the arms that are planned for the trial."""

from dataclasses import replace

import numpy as np

from upliftstudy.metrics.sample import Floats, Indices
from upliftstudy.predictions.assumptions.randomization import expected_chances
from upliftstudy.predictions.predictions import Predictions

MOST_ROWS = 500_000
"""Beyond this, or the pilot's own size, one arm is thinned rather than another copied."""


def planned_shares(pilot: Predictions) -> Floats | None:
    """Each arm's chance, if that was given and is the same for everyone."""
    chances = pilot.chances
    return None if chances is None or np.ptp(chances, axis=0).any() else np.asarray(chances[0])


def at_own_shares(pilot: Predictions) -> Predictions:
    return pilot.with_models(expected_chances(pilot.arm, pilot.sample.row_weight), None)


def at_shares(pilot: Predictions, shares: Floats) -> Predictions:
    """The units of an arm that should be larger are copied, and each copy counts as a new unit.

    Copies keep an arm's noise and its skew, so the result has the interval that a trial of its size and shares would.
    """
    own = expected_chances(pilot.arm, pilot.sample.row_weight)[0]
    times = shares / own / np.min(shares / own)
    times *= min(1, max(MOST_ROWS, len(pilot.arm)) / times[pilot.arm].sum())
    copies = np.empty(len(pilot.arm), np.intp)
    for arm, factor in enumerate(times):
        units = np.unique(pilot.unit_of_row[pilot.arm == arm], return_inverse=True)[1]
        copies[pilot.arm == arm] = _evenly(int(units.max()) + 1, factor)[units]
    rows = np.repeat(np.arange(len(copies)), copies)
    planned = pilot.take(rows).loaded()
    if pilot.clusters is None:
        return planned
    if len(np.unique(pilot.clusters * len(times) + pilot.arm)) > pilot.units:
        # A copy within its own cluster would add no information, so each arm of a cluster counts as one of its own.
        planned = replace(planned, clusters=pilot.clusters[rows] * len(times) + planned.arm)
    copy = np.arange(len(rows)) - np.repeat(np.cumsum(copies) - copies, copies)
    return replace(planned, clusters=np.unique(planned.unit_of_row * copies.max() + copy, return_inverse=True)[1])


def _evenly(units: int, factor: float) -> Indices:
    """Whole numbers that average `factor`, with the larger ones spread over the units."""
    return np.asarray(np.diff(np.floor(np.arange(units + 1) * factor + 0.5)), np.intp)
