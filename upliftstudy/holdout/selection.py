"""What may be said of the best of several models, allowing for its having been picked on this holdout."""

from dataclasses import replace

import numpy as np

from upliftstudy.holdout.moments import BootstrapMoments
from upliftstudy.inference.interval import Estimate, Settings
from upliftstudy.metrics.sample import Floats


def joint_critical(moments: BootstrapMoments, settings: Settings, contrasts: Floats | None = None) -> float:
    """The multiple of a standard error at which the intervals of all the entries, or of some contrasts, hold together.

    It is the quantile of max |error / standard error| over them.
    """
    alone = settings.quantile(moments.degrees)
    if len(moments.exact) == 1:
        return alone
    contrasts = np.eye(len(moments.exact)) if contrasts is None else contrasts
    largest = np.abs(moments.studentized(contrasts, settings.seed)).max(axis=1)
    return max(float(np.quantile(largest, settings.confidence)), alone)


def simultaneous(moments: BootstrapMoments, settings: Settings) -> list[Estimate]:
    """Intervals that all hold together, and so hold for whichever entry is picked by looking at them."""
    return moments.estimates(np.eye(len(moments.exact)), settings, joint_critical(moments, settings))


def contenders(moments: BootstrapMoments, settings: Settings, sign: int = 1) -> list[int]:
    """The entries that cannot be told from the highest. The true best is among them at the stated confidence.

    An entry is ruled out when another leads it by more than Dunnett's quantile for all its rivals. That is taken at
    one tail of the confidence, so that no entry is ruled out by a rival whose paired interval holds 0.
    """
    each, kept, rivals = sign * np.eye(len(moments.exact)), [], max(len(moments.exact) - 1, 1)
    # Dunnett's quantile lies between these two, so it is simulated only for the close calls.
    paired, bonferroni = settings.quantile(moments.degrees), shared(settings, rivals).quantile(moments.degrees)
    for entry in np.flatnonzero(np.isfinite(moments.exact)):
        leads = np.delete(each - each[entry], entry, axis=0)
        errors = moments.errors_of(leads)
        behind = np.max((leads @ np.nan_to_num(moments.exact))[errors > 0] / errors[errors > 0], initial=0)
        if behind <= paired or (
            behind <= bonferroni
            and behind <= np.quantile(moments.studentized(leads, settings.seed).max(axis=1), 1 - settings.tail)
        ):
            kept.append(int(entry))
    return kept


def shared(settings: Settings, ways: int) -> Settings:
    """The settings for one of several statements that must all hold (Bonferroni)."""
    return replace(settings, confidence=1 - (1 - settings.confidence) / ways)


def lead_after_selection(leads: Floats, merits_without: Floats, leads_without: Floats) -> float | None:
    """The lead of "pick the best, then deploy it": picked without each group of units, and judged on that group.

    A group's own lead is its jackknife pseudo-value, which exists even if the group is too small to be ranked alone.
    """
    with np.errstate(invalid="ignore"):
        # With G groups: lead + (G − 1) × (the mean lead without a group − the lead without this one).
        own = leads + (len(leads_without) - 1) * (leads_without.mean(axis=0) - leads_without)
    if not np.isfinite(own).any():
        return None
    picks = np.where(np.isfinite(own + merits_without), merits_without, -np.inf).argmax(axis=1)
    return float(own[np.arange(len(own)), picks].mean())
