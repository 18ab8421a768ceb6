"""Changes that a study can make to an instance before anything is fitted."""

from dataclasses import replace

import numpy as np

from upliftstudy.bench.instance import Instance, strata
from upliftstudy.errors import InputError
from upliftstudy.metrics.sample import Sample


def capped(instance: Instance, cap: int, seed: int) -> Instance:
    """At most `cap` rows, with each stratum keeping its share to within a row."""
    size = len(instance.sample)
    if size <= cap:
        return instance
    shuffled = instance.random(seed, "cap").permutation(size)
    by_stratum = shuffled[np.argsort(strata(instance.sample)[shuffled], kind="stable")]
    return instance.take(np.sort(by_stratum[((np.arange(cap) + 0.5) * size / cap).astype(np.intp)]))


def rerandomize(instance: Instance, seed: int) -> Instance:
    """Draw treatment again at the same rate, and outcomes from the two response surfaces with unit normal noise."""
    old = instance.sample
    if old.effect is None or old.adjust is None or old.binary:
        raise InputError(
            "data.transform: rerandomize needs a continuous outcome, its mean without treatment (adjust) and the "
            "true effect (effect)."
        )
    random = instance.random(seed, "rerandomize")
    treated = random.random(len(old)) < old.treated_share
    outcome = old.adjust + treated * old.effect + random.standard_normal(len(old))
    sample = Sample(treated, outcome, np.full(len(old), old.treated_share), old.effect, old.adjust)
    return replace(instance, sample=sample, design="randomized")


def shuffle_treatment(instance: Instance, seed: int) -> Instance:
    """A placebo: shuffle treatment among the randomized people, so that no policy is better than another for them."""
    old = instance.sample
    random = instance.random(seed, "shuffle")
    treated = old.treated.copy()
    propensity = None if old.propensity is None else old.propensity.copy()
    for part in (instance.working_rows, instance.test_rows):
        rows = part if old.randomized is None else part[old.randomized[part]]
        treated[rows] = random.permutation(treated[rows])
        if propensity is not None and len(rows):
            propensity[rows] = treated[rows].mean()
    effect = None if old.effect is None else np.zeros(len(old))
    return replace(instance, sample=replace(old, treated=treated, propensity=propensity, effect=effect))


TRANSFORMS = {"rerandomize": rerandomize, "shuffle_treatment": shuffle_treatment}
