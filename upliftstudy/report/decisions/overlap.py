"""The overlap of the arms and the fitted nuisances, in words and as a record."""

from collections.abc import Iterator
from typing import Any

from upliftstudy.errors import counted
from upliftstudy.holdout.comparison import ModelComparison
from upliftstudy.holdout.judgement import Judgement
from upliftstudy.predictions.nuisances import Fitted
from upliftstudy.predictions.overlap import Overlap, lacks_overlap


def _fitted_sentence(fitted: Fitted) -> str:
    blends = {"outcome": fitted.outcome, "propensity": fitted.propensity}
    shown = [
        f"the {target} ({', '.join(f'{share:.0%} {family}' for family, share in shares.items() if share >= 0.005)})"
        for target, shares in blends.items()
        if shares
    ]
    return f"Cross-fitted in {fitted.folds} folds: {' and '.join(shown)}."


def nuisance_sentences(found: Judgement) -> Iterator[str]:
    if isinstance(found, ModelComparison) and found.overlap:
        yield from overlap_sentences(found.overlap)
    elif found.fitted:
        yield _fitted_sentence(found.fitted)


def overlap_sentences(overlap: Overlap) -> Iterator[str]:
    fitted, span = overlap.fitted, overlap.propensity_range
    if fitted:
        yield _fitted_sentence(fitted)
    if span and span[0] < span[1]:
        clipped = f", and was clipped in {counted(fitted.clipped, 'row')}" if fitted and fitted.propensity else ""
        yield f"The propensity runs from {span[0]:.3g} to {span[1]:.3g}{clipped}."
    (treated, control), sizes = overlap.rows, overlap.effective_rows
    if not lacks_overlap(fitted, treated + control):  # Clipped weights are alike, which would look reassuring.
        yield (
            f"The effective sample size is {sizes[0]:,.0f} of {treated:,} treated and {sizes[1]:,.0f} of {control:,} "
            "control rows."
        )


def overlap_record(overlap: Overlap | None) -> dict[str, Any] | None:
    if overlap is None:
        return None
    fitted, (low, high) = overlap.fitted, overlap.propensity_range or (None, None)
    return {
        "n_treated": overlap.rows[0],
        "n_control": overlap.rows[1],
        "effective_treated": overlap.effective_rows[0],
        "effective_control": overlap.effective_rows[1],
        "propensity_min": low,
        "propensity_max": high,
        "n_clipped": fitted.clipped if fitted else 0,
        "outcome_learners": fitted and fitted.outcome,
        "propensity_learners": fitted and fitted.propensity,
    }
