"""The bootstrap of a holdout. It knows nothing of the metrics, and keeps running moments, never the replicates."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from upliftstudy.errors import InputError
from upliftstudy.holdout.draws import Counts, draws
from upliftstudy.holdout.floors import Floor
from upliftstudy.holdout.moments import BootstrapMoments as BootstrapMoments
from upliftstudy.holdout.moments import Kept
from upliftstudy.inference.interval import MIN_UNITS
from upliftstudy.metrics.sample import Floats
from upliftstudy.predictions.predictions import Predictions
from upliftstudy.predictions.threads import in_threads
from upliftstudy.progress import progress

Vectors: TypeAlias = dict[Hashable, Floats]

OUT_OF_FOLD = 2**0.5
"""Each row also helped to fit the other folds' scores, which can double the variance. The bootstrap cannot see that."""
LEFT_OUT_GROUPS = 10


@dataclass(frozen=True)
class Resampled:
    """Named vectors, such as a metric of each model: their exact values, and their values on resamples."""

    exact: Vectors
    resampled: Callable[[Counts], Vectors]
    """From how often each unit is drawn to the vectors (replicates × length)."""
    floors: dict[Hashable, Floor] = field(default_factory=dict)
    widening: float = 1
    keeps: dict[Hashable, Kept] = field(default_factory=dict)
    """For the vectors that do not need everything."""


def refuse_few_units(units: int, clustered: bool) -> None:
    if units < MIN_UNITS:
        raise InputError(f"resampling needs at least {MIN_UNITS} {'clusters' if clustered else 'rows'}; got {units}.")


def widening_of(predictions: Predictions) -> float:
    return OUT_OF_FOLD if len(predictions.parts) > 1 else 1


def observe(probes: Sequence[Resampled], counts: Counts) -> Vectors:
    with np.errstate(divide="ignore", invalid="ignore"):
        return {name: values for probe in probes for name, values in probe.resampled(counts).items()}


def resample(
    predictions: Predictions, probes: Sequence[Resampled], replicates: int, seed: int
) -> dict[Hashable, BootstrapMoments]:
    """Every probe sees the same draws, so all differences are paired."""
    units = predictions.units
    tallies = {
        name: BootstrapMoments(
            exact, units, predictions.degrees, probe.floors.get(name), probe.widening, probe.keeps.get(name, "wins")
        )
        for probe in probes
        for name, exact in probe.exact.items()
    }
    # Resampled curves are known at fewer depths than exact ones. Only their deviations are used, so that cancels.
    centres = observe(probes, Counts.once(units))
    batches = in_threads(
        lambda counts: observe(probes, counts), draws(units, replicates, seed), len(predictions.sample)
    )
    with progress("Resampling", replicates) as advance:
        for observed in batches:
            for name, values in observed.items():
                tallies[name].add(values - centres[name])
            advance(len(values))
    return tallies


def dealt(units: int, groups: int) -> np.typing.NDArray[np.int32]:
    """Each unit's group. Fixed, not seeded: no point estimate may depend on the seed."""
    return (np.random.default_rng(0).permutation(units) % groups).astype(np.int32)


def left_out(predictions: Predictions, probes: Sequence[Resampled]) -> Vectors:
    """The vectors without each of a few groups of units in turn."""
    groups = min(LEFT_OUT_GROUPS, predictions.units)
    return observe(probes, Counts(1 - np.eye(groups), dealt(predictions.units, groups)))
