"""What makes the intervals of a trial with several arms less than they seem."""

from collections.abc import Iterator

import numpy as np

from upliftstudy.errors import listing
from upliftstudy.holdout.diagnostics import thin_arm_warnings, weight_warnings
from upliftstudy.metrics.cautions import SMALL_EFFECTIVE_SHARE, effective_size, misfit
from upliftstudy.metrics.sample import Sample
from upliftstudy.predictions.diagnostics import uneven_folds
from upliftstudy.predictions.overlap import fit_warnings
from upliftstudy.predictions.predictions import Predictions


def trial_warnings(observed: Predictions) -> Iterator[str]:
    labels, sample = observed.labels, observed.sample
    yield from observed.notes
    yield from () if observed.folds is None else uneven_folds(observed.scores, observed.folds)
    if sample.binary and (large := [name for name, one in observed.scores.items() if np.mean(abs(one) > 1) > 0.1]):
        yield f"{listing(large)} often scores beyond 1, which no effect on a 0/1 outcome can. Is it in percent?"
    arms = {f'"{name}"': observed.arm == arm for arm, name in enumerate(labels.arms)}
    yield from thin_arm_warnings(sample.outcome, arms, observed.clusters, labels.minimized)
    yield from weight_warnings(sample.weight, arms)
    yield from fit_warnings(observed.fitted, len(observed.arm))
    if observed.chances is None:
        return
    given = not (observed.fitted and observed.fitted.propensity)
    misfits, thin, weight = [], [], 1 if sample.weight is None else sample.weight
    for (name, rows), chance in zip(arms.items(), observed.chances.T, strict=True):
        if given and misfit(Sample(rows, sample.outcome, weight=sample.weight), chance, observed.clusters):
            misfits.append(f"{name} has {rows.mean():.3g} of the rows, and a mean chance of {chance.mean():.3g}")
        if (size := effective_size((weight / chance)[rows])) < SMALL_EFFECTIVE_SHARE * np.sum(rows):
            thin.append(f"{size:,.0f} of {rows.sum():,} rows in {name}")
    if misfits:
        yield (
            f"The propensities do not fit who got which arm ({misfits[0]}), so every figure may be wrong. Give each "
            "person's chance of each arm, with the control first."
        )
    if thin:
        yield f"The arms overlap poorly, or the weights are uneven. The effective sample size is {', '.join(thin)}."
