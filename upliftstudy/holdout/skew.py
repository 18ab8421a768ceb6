"""How far one event moves an estimate, which says how much further its interval must reach on one side.

Revenue rests on a few large values. A small control arm often lacks them by luck, and then the effect looks both large
and certain. The bootstrap cannot see values that the arm lacks, but the other arm has them. So we ask how skewed the
estimate would be if the arms were shuffled, and how skewed it is as they stand, and allow for the worse of the two.

No formula of any metric is needed. Counting one piece of the holdout a little more than once shows its influence on
whatever a kernel measures, and a sample of the pieces stands for them all.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from upliftstudy.holdout.draws import Counts
from upliftstudy.metrics.adjustment import WEIGHTED
from upliftstudy.metrics.sample import Flags, Floats, Indices
from upliftstudy.predictions.predictions import Predictions

PROBED = 150
NUDGE = 1e-3
MANY_EVENTS = 3000
"""With so many in the smaller arm, even a tenth of the rows gives an interval that is symmetric to within 5%."""
LARGEST_EVENT = 0.5
"""In standard errors. A larger value widens the interval by itself, so counting it in full would only cost power."""
SLIGHT_SKEW = 0.05
"""A few dozen normal clusters show this much by chance."""


def event_size(values: Floats, counts: Floats, share: float = 1.0) -> Floats:
    """Σv³ / Σv² down the first axis: the size of the events that make up the variance, with the sign of the skew.

    Only a `share` of the values would fall in the arm that they are meant for.
    """
    cap = LARGEST_EVENT * np.sqrt(share * np.einsum("i,i...,i...->...", counts, values, values))
    capped = np.clip(values, -cap, cap)
    squares, cubes = (np.einsum("i,i...->...", counts, power) for power in (capped * capped, capped * capped * capped))
    return np.asarray(cubes / np.where(squares > 0, squares, 1))


@dataclass(frozen=True)
class Probes:
    """A sample of the holdout's pieces. A piece is a cluster that lies in one arm, or else a row."""

    counts: Counts
    """A replicate for each piece, which counts it a `NUDGE` more."""
    treated: Flags
    stands_for: Floats
    """How many pieces: 1 for those with the largest outcomes, which are all in the sample."""
    treated_share: float

    @classmethod
    def of(cls, holdout: Predictions) -> Self | None:
        """None where the events are too many for skew to matter."""
        piece = _piece_of_row(holdout)
        treated = np.bincount(piece, holdout.sample.treated) > 0
        share, noises = float(treated.mean()), _noises(holdout, piece)
        if all(min(share, 1 - share) * _effective_events(noise) >= MANY_EVENTS for noise in noises):
            return None
        # Both the pooled arms and the smaller one alone must be seen, and quiet pieces too.
        size = sum(noise**2 / np.mean(noise**2) for noise in noises) + np.full(len(treated), 0.2)
        chosen, chances = _sample(
            size / np.sqrt(np.where(treated, share, 1 - share)), np.argsort(treated, kind="stable")
        )
        group = np.zeros(len(treated), np.int32)
        group[chosen] = np.arange(1, len(chosen) + 1)
        counts = Counts(1 + NUDGE * np.eye(len(chosen) + 1)[:, 1:], group[piece])
        return cls(counts, treated[chosen], 1 / chances, share)

    def events(self, changes: Floats, errors: Floats) -> tuple[Floats, Floats]:
        """For each estimate, the size of an event below it and above it. `changes` are pieces × estimates."""
        influence, share = changes / NUDGE, self.treated_share
        own = event_size(influence, self.stands_for)
        own = np.sign(own) * np.maximum(np.abs(own) - SLIGHT_SKEW * errors, 0)
        # A piece moves an effect by u/p if treated and by −u/(1 − p) if not, so its own arm tells its u.
        either_arm = influence * np.where(self.treated, share, share - 1)[:, None]
        shuffled = event_size(either_arm, self.stands_for, min(share, 1 - share)) * (1 / share - 1 / (1 - share))
        return np.maximum(-np.minimum(own, shuffled), 0), np.maximum(np.maximum(own, shuffled), 0)


def _piece_of_row(holdout: Predictions) -> Indices:
    clusters, rows = holdout.clusters, np.arange(len(holdout.sample))
    if clusters is None:
        return rows
    mixed = np.bincount(clusters, holdout.sample.treated) % np.bincount(clusters) > 0
    # If people were assigned within clusters, one that happens to lie in one arm is no different from the rest.
    return (
        rows
        if mixed[clusters].mean() > 0.25
        else np.unique(np.where(mixed[clusters], -1 - rows, clusters), return_inverse=True)[1]
    )


def _noises(holdout: Predictions, piece: Indices) -> list[Floats]:
    """For each outcome that varies, how far each piece lies from its arm's mean."""
    side, weights = holdout.sample.treated.astype(np.intp), holdout.sample.weights(WEIGHTED)
    weights = np.ones(len(side)) if weights is None else weights
    mass = np.bincount(side, weights)
    lever, noises = weights * (np.bincount(side) / mass)[side], []
    for outcome in (holdout.sample.outcome, *(one.observed for one in holdout.other.guardrails.values())):
        noise = np.bincount(piece, lever * (outcome - (np.bincount(side, weights * outcome) / mass)[side]))
        noises += [noise / largest] if (largest := np.abs(noise).max()) else []
    return noises


def _effective_events(noise: Floats) -> float:
    """The number of equal events that would be as skewed."""
    squares = noise * noise
    return float(squares.sum() ** 3 / np.einsum("i,i->", squares, np.abs(noise)) ** 2)


def _sample(size: Floats, order: Indices) -> tuple[Indices, Floats]:
    """Evenly spaced along the `order`, with chances in proportion to the size. Those chances are returned too."""
    chances = np.minimum(size * PROBED / size.sum(), 1)
    for _ in range(5):  # What the certain pieces leave over goes to the others.
        chances = np.minimum(chances * PROBED / chances.sum(), 1)
    chances = np.ones(len(size)) if len(size) <= PROBED else chances
    chosen = order[np.diff(np.floor(np.cumsum(chances[order]) + 0.5), prepend=0) > 0]
    return chosen, chances[chosen]
