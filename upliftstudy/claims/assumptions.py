"""The assumptions of a claim on a result table. Each is one test, and one entry of `OF_TABLES`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from upliftstudy.assumptions import (
    ASSUMED,
    CHECKED,
    IN_A_SPEC,
    IN_PYTHON,
    Assessment,
    Assessments,
    Assumption,
    allowed_for,
    assess,
    doubted,
)
from upliftstudy.claims.auditing import estimated
from upliftstudy.claims.kinds.selectors import Selector
from upliftstudy.claims.lost_runs import leaves, losses_of
from upliftstudy.claims.measuring import MeasuredUnits
from upliftstudy.claims.scope import Scope
from upliftstudy.errors import InputError, listing
from upliftstudy.metrics.catalog import find_column
from upliftstudy.spec.base import folded
from upliftstudy.spec.designs import PUBLISHED, SPLITS
from upliftstudy.spec.loading import Declared
from upliftstudy.tables.results import ResultTable

_SPLIT_WORD = r"(k?fold|seed|split|cv|resample|rep|repeat|repetition|bootstrap|random_state)s?"
_NAMED_LIKE_A_SPLIT = re.compile(rf"(?<![a-z]){_SPLIT_WORD}(?![a-z])")
_NUMBERED_SPLIT = rf"(?i)(^|[^a-z]){_SPLIT_WORD}[\s_=:#.-]*\d+"
MOST_LOSSES_TOLD = 3


@dataclass(frozen=True)
class Basis:
    """What a claim's interval rests on."""

    row: Declared
    scope: Scope
    measured: MeasuredUnits | None
    """None for published summaries."""
    spelling: str = IN_A_SPEC

    def line(self, key: str, value: str) -> str:
        """What to add, as the user would type it."""
        return f'{key}="{value}"' if self.spelling == IN_PYTHON else f'"{key}: {value}"'

    @property
    def or_only_this_sample(self) -> str:
        return f"To claim it of these people only, say {self.line('about', 'sample')}."


def _independent_units(basis: Basis) -> Assessment | None:
    claim, statistic = basis.row.claim, estimated(basis.row.claim.statistic)
    if claim.about != "population":
        return None
    if dependence := statistic.dependence():
        seen = f"The correlation of {dependence[0]:g} between units is the claim's own: no result table can show it."
        return Assessment("allowed_for" if dependence[0] else "assumed", seen, vouched=True)
    if basis.row.design is SPLITS:
        return allowed_for("The splits share people, and the interval is widened for that.")
    if basis.row.design is PUBLISHED:
        return doubted(
            "A printed spread does not say what it is over. One over splits or refits of one sample is far too narrow.",
            f"If the table prints several data sets, claim it across them with {basis.line('unit', 'instance')}.",
            basis.or_only_this_sample,
        )
    found = independence(statistic.reads(basis.scope), claim.unit or "")
    if found.status != "doubted":
        return found
    if _dependent_units(statistic.reads(basis.scope), claim.unit or "") > 1:
        allow = 'To allow for a correlation that you state, use "{kind: design_effect, of: ..., rho: R}".'
    else:
        allow = (
            'If they divide one sample, give the column that role, as in "columns: {repeat: NAME}", and use '
            f"{basis.line('unit', 'split')}. If they lie within data sets, make the data set the unit."
        )
    return doubted(found.seen, allow, basis.or_only_this_sample)


def independence(scopes: list[Scope], unit: str) -> Assessment:
    """Of the units in these rows. Only flags and names can be read, so finding nothing checks nothing."""
    if (count := _dependent_units(scopes, unit)) > 1:
        return doubted(f'The rows of {count:,} units are marked "dependent": they share people and outcomes.')
    table = scopes[0].reader.table
    if sign := next(_signs_of_splits(table, _rows(scopes), unit), None):
        return doubted(f"{sign} Splits or refits of one sample share its luck, which their spread does not show.")
    if len(columns := table.roles.get(unit, ())) > 1:
        return Assessment(
            "assumed", f"An instance joins {listing(columns)}. Those that share one count as independent."
        )
    return ASSUMED


def _rows(scopes: list[Scope]) -> pl.Series:
    return pl.concat([scope.selection.rows["row"] for scope in scopes])


def _dependent_units(scopes: list[Scope], unit: str) -> int:
    """Rows that share people do no harm while they all lie in one unit."""
    if not any(scope.selection.dependent for scope in scopes):
        return 0
    table, rows = scopes[0].reader.table, _rows(scopes)
    return table.labels(unit).gather(rows.filter(table.flagged("dependent").gather(rows))).drop_nulls().n_unique()


def _signs_of_splits(table: ResultTable, rows: pl.Series, unit: str) -> Iterator[str]:
    labels = table.keys[unit] if unit == "instance" else table.labels(unit)
    units = labels.gather(rows).alias("unit")
    if (count := units.n_unique()) < 2:
        return
    partitions = {name: role for role in ("repeat", "fold") for name in table.roles.get(role, ())}
    suspects = [name for name in table.columns if name in partitions or _named_like_a_split(name)]
    own = table.roles.get(unit) or [table.column(unit)]
    # A column tells the units apart if they would merge without it, or if it names them one for one.
    sound = [table.labels(name).gather(rows) for name in own if name not in suspects]
    if len(sound) < len(own) and (not sound or pl.DataFrame(sound).n_unique() < count):
        yield f"The units are told apart by {listing(name for name in own if name in suspects)}."
    for name in suspects:
        if _names_each_unit(table, name, rows, units, count):
            yield f'The units are told apart by "{name}".'
    names = units.unique().cast(pl.String).sort()
    if names.str.replace_all(_NUMBERED_SPLIT, "").n_unique() < count:
        yield f"The units have names such as {listing(names.filter(names.str.contains(_NUMBERED_SPLIT))[:2])}."


def _named_like_a_split(column: str) -> bool:
    return bool(_NAMED_LIKE_A_SPLIT.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", column).casefold()))


def _names_each_unit(table: ResultTable, column: str, rows: pl.Series, units: pl.Series, count: int) -> bool:
    role = next((role for role in ("repeat", "fold") if table.roles.get(role) == [column]), None)
    try:
        labels = (table.keys[role] if role else table.labels(column)).gather(rows).alias("label")
    except InputError:  # A nested column has no labels.
        return False
    if labels.n_unique() != count or pl.DataFrame([units, labels]).n_unique() != count:
        return False
    # A measurement, such as cv_error, also differs from unit to unit.
    return not labels.cast(pl.String).str.contains(r"\d[.,]\d*[1-9]").any()


def _separate_people(basis: Basis) -> Assessment | None:
    if basis.row.claim.about != "population":
        return None
    selectors = [
        (part, scope)
        for part, scope in leaves(estimated(basis.row.claim.statistic), basis.scope)
        if isinstance(part, Selector) and not scope.against_truth(part.objective)
    ]
    for selector, scope in selectors:
        if not selector.is_staged(scope):
            objective = selector.objective
            same = selector.pick == "same" and scope.candidates().selection.staged
            truth = f"{{{objective}: {{better: {'higher' if scope.sign(objective) > 0 else 'lower'}, truth: true}}}}"
            return doubted(
                f'Each pick is judged by "{objective}" on the people who chose it, so luck in their outcomes passes '
                "for a gain even when no model is better.",
                'Remove "pick: same", to judge it on the "evaluate" rows.'
                if same
                else 'Add "select" rows from other people, as a study with "protocol: {kind: disjoint}" does.',
                basis.or_only_this_sample,
                *(
                    [f'If it is measured against the true effect, say "metrics: {truth}".']
                    if _is_own(objective)
                    else []
                ),
            )
    return CHECKED if selectors else None


def _is_own(metric: str) -> bool:
    return find_column(folded(metric)) is None


def _failures_at_random(basis: Basis) -> Assessment | None:
    statistic, measured = estimated(basis.row.claim.statistic), basis.measured
    losses = measured.losses if measured else losses_of(statistic, basis.scope)
    if not losses:
        return CHECKED if any(part.model_name_fields for _, part in statistic.parts()) else None
    seen = " ".join(list(dict.fromkeys(loss.describe() for loss in losses))[:MOST_LOSSES_TOLD])
    remedies = ['Run them again, or give the status "skipped" to any that were never meant to run.']
    if any(read.candidates_only for read in statistic.reads(basis.scope)):
        remedies.append('To claim it without a rival, say "where: {model: {not: [NAME]}}".')
    if not measured or measured.obstacle:
        obstacle = measured.obstacle if measured else "published summaries do not show how far they could lie"
        return doubted(f"{seen} The interval cannot allow for that: {obstacle}.", *remedies)
    if measured.filled:
        return allowed_for(f"{seen} Each bound counts those runs against itself.", *remedies)
    # Where no model is named, the claim is about the models that did run.
    return Assessment("assumed", f"{seen} The claim rests on the rest.")


OF_TABLES: list[Assumption[Basis]] = [
    Assumption("independent_units", _independent_units, "each unit rests on newly drawn data"),
    Assumption("separate_people", _separate_people),
    Assumption(
        "failures_at_random", _failures_at_random, "their loss had nothing to do with their results", waivable=True
    ),
]


def assumptions_of(basis: Basis) -> Assessments:
    return assess(OF_TABLES, basis, basis.row.claim.assume, basis.spelling)
