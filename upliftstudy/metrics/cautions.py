"""What a sample's propensities say about the metrics computed on it."""

import numpy as np

from upliftstudy.metrics.sample import Sample

EXTREME_PROPENSITY = 0.02
SMALL_EFFECTIVE_SHARE = 0.5


def propensity_warnings(sample: Sample) -> list[str]:
    if sample.propensity is None or np.ptp(sample.propensity) < 1e-9:
        return []
    propensity = sample.propensity
    warnings = [
        f"The propensity varies (from {propensity.min():.3g} to {propensity.max():.3g}), so the unweighted curves mix "
        "the effect with who was treated. Read the _weighted metrics."
    ]
    weights = 1 / np.where(sample.treated, propensity, 1 - propensity)
    arms = [weights[sample.treated], weights[~sample.treated]]
    sizes = [(arm / arm.max()).sum() ** 2 / ((arm / arm.max()) ** 2).sum() for arm in arms]
    thin = any(size < SMALL_EFFECTIVE_SHARE * len(arm) for size, arm in zip(sizes, arms, strict=True))
    if thin or min(propensity.min(), 1 - propensity.max()) < EXTREME_PROPENSITY:
        warnings.append(
            f"Extreme propensities are used as given, never clipped. The largest weight is {weights.max():,.4g}, "
            f"and the effective sample size is {sizes[0]:,.0f} of {len(arms[0]):,} treated and {sizes[1]:,.0f} of "
            f"{len(arms[1]):,} control rows."
        )
    return warnings
