"""Which rows each claim read, and whether it has the size that was planned."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from upliftstudy.claims.auditing import estimated
from upliftstudy.claims.findings import Finding
from upliftstudy.spec.claim import Claim
from upliftstudy.spec.data import Data
from upliftstudy.spec.where import Filters, Where, conditions, describe
from upliftstudy.tables.stack import Stack
from upliftstudy.tables.steps import Step


def rows_kept(table: Stack, filters: Filters) -> int:
    return int(np.all([table.keeps(*rule) for rule in filters], axis=0).sum()) if filters else table.height


def holdout_steps(section: Data, count: Callable[[Filters], int]) -> list[Step]:
    roles = section.model_dump(mode="json", exclude_defaults=True, exclude={"predictions", "where"})
    said = "; ".join(f"{role} is {json.dumps(value, ensure_ascii=False)}" for role, value in roles.items())
    rows, filters = count(frozenset()), conditions(section.where)
    return [Step(said, rows, rows), *([Step(f"where: {describe(filters)}", rows, count(filters))] if filters else [])]


def with_accounts(finding: Finding, data_where: Where, count: Callable[[Filters], int]) -> Finding:
    planned = {"deviations": _deviations(finding)} if finding.claim.planned else {}
    filters = list(_filters(finding.claim, conditions(data_where), count))
    return replace(finding, filters=filters, details=planned | finding.details)


def _filters(claim: Claim, of_data: Filters, count: Callable[[Filters], int]) -> Iterator[Step]:
    """Each filter applies to the rows that those around it keep."""
    wheres = [((), claim.where), *((at, estimated(one).where) for at, one in claim.statistic.parts(("statistic",)))]
    in_force: dict[tuple[str, ...], Filters] = {}
    for place, where in wheres:
        around = in_force[place[:-1]] if place else of_data
        in_force[place] = around | conditions(where)
        if where:
            operand = f'in "{".".join(place[1:])}", ' if place[1:] else ""
            yield Step(operand + describe(conditions(where)), count(around), count(in_force[place]))


def _deviations(finding: Finding) -> list[str]:
    sizes = finding.units.sizes if finding.units is not None else None
    found = {"units": finding.n_units or 0, "instances": 0 if sizes is None else int(sizes.sum())}
    return [
        f"planned {size:,} {name}, found {found[name]:,}"
        for name, size in finding.claim.planned or ()
        if size not in (None, found[name])
    ]
