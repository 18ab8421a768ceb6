"""The statistics. Each is one class, with its fields and its query; defining it registers it."""

from upliftstudy.claims.kinds.agreement import Alignment, Concordance, PairedGap, WinnerAgreement
from upliftstudy.claims.kinds.composites import Contrast, DesignEffect, Difference, Ratio
from upliftstudy.claims.kinds.correlation import Correlation
from upliftstudy.claims.kinds.exact import Example, Identity
from upliftstudy.claims.kinds.models import Mean, ModelDifference
from upliftstudy.claims.kinds.selectors import SelectorGain, SelectorRegret, SelectorValue
from upliftstudy.claims.kinds.standing import Best, Rank, Wins

__all__ = [
    "Alignment",
    "Best",
    "Concordance",
    "Contrast",
    "Correlation",
    "DesignEffect",
    "Difference",
    "Example",
    "Identity",
    "Mean",
    "ModelDifference",
    "PairedGap",
    "Rank",
    "Ratio",
    "SelectorGain",
    "SelectorRegret",
    "SelectorValue",
    "WinnerAgreement",
    "Wins",
]
