"""Power, as text and as a record."""

from collections.abc import Iterator, Sequence
from typing import Any

from rich.text import Text

from upliftstudy.claims.findings import RESULT_VERSION
from upliftstudy.claims.power import Power
from upliftstudy.errors import counted
from upliftstudy.report.common.text import columns, paragraph


def power_lines(results: Sequence[Power]) -> Iterator[Text]:
    for index, power in enumerate(results):
        if index:
            yield Text()
        yield paragraph(
            f"{power.id}: expected {power.expect}; {power.method} interval; unit: {power.unit}", style="bold"
        )
        if power.chances:
            yield paragraph(f"From {power.basis}.", 2)
            sizes, chances = (
                [f"{size:,}" for size in power.chances],
                [f"{chance:.0%}" for chance in power.chances.values()],
            )
            yield from columns(["units", *sizes], [["chance of passing", *chances]])
        for target, count in power.needed.items():
            needed = f"needs {counted(count, 'unit')}" if count else f"is not reached by {power.searched_to:,} units"
            yield paragraph(f"{target:.0%} {needed}.", 2)
        yield from (paragraph(f"Note: {note}", 2, "dim") for note in power.notes)


def power_record(results: Sequence[Power]) -> dict[str, Any]:
    claims = [
        {"id": power.id, "unit": power.unit, "method": power.method, "basis": power.basis}
        | {"power": [{"n_units": size, "power": chance} for size, chance in power.chances.items()]}
        | {"n_for_80": power.needed.get(0.8), "n_for_90": power.needed.get(0.9), "notes": power.notes}
        for power in results
    ]
    return {"version": RESULT_VERSION, "claims": claims}
