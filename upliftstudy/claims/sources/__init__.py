"""Where the units of a claim come from."""

from upliftstudy.claims.sources.protocol import UnitSource
from upliftstudy.spec.data import Data


def source_for(section: Data) -> type[UnitSource]:
    """The source that serves all the claims of a spec. It alone is imported: a table needs no holdout's code."""
    if section.allocates:
        from upliftstudy.claims.sources.allocation import OnAllocation

        return OnAllocation
    if section.on_holdout:
        from upliftstudy.claims.sources.holdout import OnHoldout

        return OnHoldout
    from upliftstudy.claims.sources.table import OnTables

    return OnTables
