"""The statistics as classes, for building a `Spec` in Python."""

from upliftstudy.claims.kinds import *  # noqa: F403
from upliftstudy.claims.kinds import __all__ as __all__
