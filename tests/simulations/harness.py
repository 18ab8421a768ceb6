"""What a simulated design is, and how its rates are measured.

Every design has the same number of trials and the same seeds, so that none can be run again until it looks good.
"""

import importlib
import pkgutil
import time
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from tests.simulations import designs

TRIALS = 1000
SEED = 20


@dataclass(frozen=True)
class Rate:
    """Something that a trial counts: an error, or with `power`, a success."""

    name: str
    target: float | None = None
    """The most that an error may reach, or the least that power may, as a share."""
    power: bool = False
    known_to_fail: bool = False
    """A method that is no default, and is shown for contrast. The quick test requires that it misses its target."""

    def worst(self, shares):
        return float(np.min(shares) if self.power else np.max(shares))

    def meets(self, share):
        return self.target is None or (share >= self.target if self.power else share <= self.target)


@dataclass(frozen=True)
class Simulation:
    """One row of the table.

    `trial(random)` draws one study from that generator alone, and returns an outcome for each of `rates`, in order.
    An outcome is true or false, or a share. It may also be an array of those, such as the misses on each side or of
    each of many populations. The rate is then that of the worst element.
    """

    name: str
    trial: Callable[[np.random.Generator], Sequence]
    rates: Sequence[Rate]
    quick: int = 0
    """How many of its trials CI runs."""

    def measure(self, trials=TRIALS):
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            outcomes = [self.trial(np.random.default_rng([SEED, number])) for number in range(trials)]
        by_rate = zip(self.rates, zip(*outcomes, strict=True), strict=True)
        return {rate.name: rate.worst(np.mean(counted, axis=0)) for rate, counted in by_rate}


def design_files():
    """Each file of designs by its name, in the table's order."""
    names = [module.name for module in pkgutil.iter_modules(designs.__path__)]
    files = {name: importlib.import_module(f"{designs.__name__}.{name}") for name in names}
    return dict(sorted(files.items(), key=lambda pair: pair[1].ORDER))


def timed_rates(file, place, trials):
    simulation, start = design_files()[file].SIMULATIONS[place], time.process_time()
    rates = {name: round(share, 4) for name, share in simulation.measure(trials).items()}
    return {"trials": trials, "cpu_seconds": round(time.process_time() - start, 1), "rates": rates}


def misses(bounds, truth):
    """Whether an interval lies above the truth, and whether below. Without an interval, no false claim is made."""
    return (bounds[0] > truth, bounds[1] < truth) if bounds else (False, False)
