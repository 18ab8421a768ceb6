"""What a sample's propensities and weights say about the metrics computed on it."""

from collections.abc import Iterable

import numpy as np

from upliftstudy.metrics.adjustment import WEIGHTED
from upliftstudy.metrics.sample import Floats, Indices, Sample

EXTREME_PROPENSITY = 0.02
SMALL_EFFECTIVE_SHARE, FEW_EFFECTIVE_ROWS = 0.5, 100
MISFIT_ERRORS = 4
"""How many standard errors a misfit must span. It must also be large enough to matter."""


def effective_size(weights: Floats) -> float:
    """Kish's: how many rows of equal weight would give the same precision."""
    scaled = weights / weights.max()
    return float(scaled.sum() ** 2 / (scaled**2).sum())


def few_heavy_rows(weights: Floats) -> float | None:
    """The effective size, if it is both small and far below the count."""
    size = effective_size(weights)
    return size if size < min(FEW_EFFECTIVE_ROWS, SMALL_EFFECTIVE_SHARE * len(weights)) else None


def degrees_of_freedom(units: int, weights_by_arm: Iterable[Floats]) -> int:
    """One less than the units, or than the effective size of an arm that rests on a few heavy rows."""
    return max(int(min([units, *filter(None, map(few_heavy_rows, weights_by_arm))])) - 1, 1)


def effective_sizes(sample: Sample) -> tuple[float, float]:
    """Of the treated arm and the control arm."""
    weights = sample.weights(WEIGHTED)
    weights = np.ones(len(sample)) if weights is None else weights
    return effective_size(weights[sample.treated]), effective_size(weights[~sample.treated])


def confounded_curve_warnings(sample: Sample, fitted: bool) -> list[str]:
    """For where unweighted metrics are shown. A fitted propensity always varies a little."""
    if (propensity := sample.propensity) is None or np.ptp(propensity) < 1e-9:
        return []
    if fitted and propensity.std() <= 0.1 * np.sqrt(sample.treated_share * (1 - sample.treated_share)):
        return []
    return [
        f"The propensity varies (from {propensity.min():.3g} to {propensity.max():.3g}), so the unweighted curves "
        f"mix the effect with who was treated. Read the {'_weighted' if sample.mu1 is None else '_dr'} metrics."
    ]


def propensity_warnings(sample: Sample, fitted: bool = False, clusters: Indices | None = None) -> list[str]:
    if sample.propensity is None:
        return []
    propensity, warnings = sample.propensity, [] if fitted else misfit(sample, sample.propensity, clusters)
    if np.ptp(propensity) < 1e-9:
        return warnings
    sizes, counts = effective_sizes(sample), (int(sample.treated.sum()), int((~sample.treated).sum()))
    thin = any(size < SMALL_EFFECTIVE_SHARE * count for size, count in zip(sizes, counts, strict=True))
    if thin or (not fitted and min(propensity.min(), 1 - propensity.max()) < EXTREME_PROPENSITY):
        largest = 1 / np.where(sample.treated, propensity, 1 - propensity).min()
        opening = "The arms overlap poorly" if fitted else "Extreme propensities are used as given, never clipped"
        opening += "" if sample.row_weight is None else ", or else the sampling weights are uneven"
        warnings.append(
            f"{opening}. The largest weight from a propensity is {largest:,.4g}, and the effective sample size is "
            f"{sizes[0]:,.0f} of {counts[0]:,} treated and {sizes[1]:,.0f} of {counts[1]:,} control rows."
        )
    return warnings


def misfit(sample: Sample, propensity: Floats, clusters: Indices | None) -> list[str]:
    """True chances predict the treated share, both overall and where they are high or low."""
    weights = 1 if sample.row_weight is None else sample.row_weight
    mean, share = sample.mean(propensity), sample.treated_share
    surplus, centred = (sample.treated - propensity) * weights, propensity - mean

    def stands_out(shape: Floats | float) -> bool:
        terms = surplus * shape if clusters is None else np.bincount(clusters, surplus * shape).astype(np.float64)
        # The observed variance alone is too small just when a rare arm is by luck too scarce.
        expected = np.sum((weights * shape) ** 2 * propensity * (1 - propensity))
        return bool(abs(terms.sum()) > MISFIT_ERRORS * np.sqrt(max((terms**2).sum(), expected)))

    if abs(share - mean) > 0.05 * min(share, 1 - share) and stands_out(1):
        found = f"they average {mean:.3g}, but {share:.3g} of the rows are treated"
    elif abs(np.sum(surplus * centred)) > 0.5 * np.sum(weights * centred**2) > 1e-12 and stands_out(centred):
        found = "the treated share does not rise in step with them"
    else:
        return []
    return [
        f"The propensities do not fit the arms that were kept: {found}. Every metric that uses them may be wrong. Give "
        "the chance of being treated among the kept rows, not that of the arm received, nor that among all arms."
    ]
