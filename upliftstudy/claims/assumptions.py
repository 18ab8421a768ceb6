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
from upliftstudy.claims.reader import lookalikes
from upliftstudy.claims.scope import Scope
from upliftstudy.errors import InputError, listing
from upliftstudy.metrics.catalog import find_column
from upliftstudy.spec.base import folded
from upliftstudy.spec.designs import PUBLISHED, SPLITS
from upliftstudy.spec.loading import Declared
from upliftstudy.tables.results import ResultTable
from upliftstudy.tables.stack import Stack

_SPLIT_WORD = r"(k?fold|seed|split|cv|resample|rep|repeat|repetition|bootstrap|random_state)s?"
# As columns, these too use one sample again: a run refits on it, and a training size is a part of it.
_REUSE_WORD = r"(run|iter|iteration|replicate|epoch|checkpoint|subsample|n_train|train(ing)?[_ ](size|frac|fraction))s?"
_NAMED_LIKE_A_SPLIT = re.compile(rf"(?<![a-z])({_SPLIT_WORD}|{_REUSE_WORD})(?![a-z])")
_NUMBERED_SPLIT = rf"(?i)(^|[^a-z]){_SPLIT_WORD}[\s_=:#.-]*\d+"
MOST_LOSSES_TOLD = 3
MOST_USUAL_FOLDS = 10


@dataclass(frozen=True)
class ClaimBasis:
    """What a claim's interval rests on."""

    row: Declared
    scope: Scope
    measured: MeasuredUnits | None
    """None for published summaries."""
    spelling: str = IN_A_SPEC
    test_share: float = 0
    """Of splits of one sample."""

    @property
    def or_only_this_sample(self) -> str:
        return f"To claim it of these people only, say {_line(self.spelling, 'about', 'sample')}."


def _line(spelling: str, key: str, value: str) -> str:
    """What to add, as the user would type it."""
    return f'{key}="{value}"' if spelling == IN_PYTHON else f'"{key}: {value}"'


def _independent_units(basis: ClaimBasis) -> Assessment | None:
    claim, statistic = basis.row.claim, estimated(basis.row.claim.statistic)
    if claim.about != "population":
        return None
    if dependence := statistic.dependence():
        seen = f"The correlation of {dependence[0]:g} between units is the claim's own: no result table can show it."
        return Assessment("allowed_for" if dependence[0] else "assumed", seen, vouched=True)
    if basis.row.design is SPLITS:
        return _of_splits(basis)
    if basis.row.design is PUBLISHED:
        return doubted(
            "A printed spread does not say what it is over. One over splits or refits of one sample is far too narrow.",
            "If the table prints several data sets, claim it across them with "
            f"{_line(basis.spelling, 'unit', 'instance')}.",
            basis.or_only_this_sample,
        )
    found = independence(statistic.reads(basis.scope), claim.unit or "", basis.spelling)
    return doubted(found.seen, *found.remedies, basis.or_only_this_sample) if found.status == "doubted" else found


def _of_splits(basis: ClaimBasis) -> Assessment:
    """The allowance rests on the share of the sample that a split judges, which only the folds' count suggests."""
    seen = "The splits share people, and the interval is widened for that."
    if model := _never_moves(basis):
        return doubted(
            f'"{model}" has the same value in every split, so all seem to judge the same people. Refits on one fixed '
            "split do not show the luck of those people.",
            "Use compare on that holdout's predictions.",
            basis.or_only_this_sample,
        )
    if basis.row.claim.interval.test_share:
        return allowed_for(seen)
    folds = round(1 / basis.test_share)
    taken = f"They are taken for a {folds:,}-fold cross-validation, in which each judges 1/{folds:,} of the sample."
    if folds <= MOST_USUAL_FOLDS:
        return allowed_for(f"{seen} {taken}")
    line = 'interval={{"test_share": {}}}' if basis.spelling == IN_PYTHON else '"interval: {{test_share: {}}}"'
    return doubted(
        f"There are {folds:,} folds, as when repeated cross-validations or random splits are numbered in one column.",
        f"Give the share of the sample that each judges, such as {line.format(0.2)} for repeats of five folds, or "
        f"{line.format(f'{1 / folds:.3g}')} for one cross-validation.",
    )


def _never_moves(basis: ClaimBasis) -> str | None:
    """A model whose value is alike in all splits. A round value, such as a Qini of 0, may be so by definition."""
    value = pl.col("value")
    for part, scope in leaves(estimated(basis.row.claim.statistic), basis.scope):
        for field in part.metric_fields:
            fixed = (value.n_unique() == 1) & (value.count() >= 3) & (value.first() != value.first().round(2))
            runs = scope.reader.run_values(scope.filters, scope.reader.table.metric(getattr(part, field)))
            models = runs.drop_nulls("value").group_by("model").agg(fixed).filter(value)["model"].cast(pl.String)
            if len(models):
                return str(min(models))
    return None


def independence(scopes: list[Scope], unit: str, spelling: str = IN_A_SPEC) -> Assessment:
    """Of the units in these rows. Only flags and names can be read, so finding nothing checks nothing."""
    key = ("independence", unit, spelling, *((scope.filters, scope.candidates_only) for scope in scopes))
    return scopes[0].reader.shared(key, lambda: _independence(scopes, unit, spelling))


def _independence(scopes: list[Scope], unit: str, spelling: str) -> Assessment:
    table, rows = scopes[0].reader.table, _rows(scopes)
    if (count := _dependent_units(scopes, unit)) > 1:
        return doubted(
            f'The rows of {count:,} units are marked "dependent": they share people and outcomes.',
            'To allow for a correlation that you state, use "{kind: design_effect, of: ..., rho: R}".',
        )
    units = (table.keys[unit] if unit == "instance" else table.labels(unit)).gather(rows).alias("unit")
    if sign := next(_signs_of_splits(table, rows, units, unit), None):
        seen, column = sign
        role = f'columns={{"repeat": "{column}"}}' if spelling == IN_PYTHON else f'"columns: {{repeat: {column}}}"'
        return doubted(
            f"{seen} Splits or refits of one sample share its luck, which their spread does not show.",
            f"If they divide one sample, say {role} and {_line(spelling, 'unit', 'split')}. If they lie within data "
            "sets, make the data set the unit. If all judge the same people, use compare on that holdout.",
        )
    if names := scopes[0].reader.lookalikes(units.alias(unit)) if unit == "instance" else lookalikes(units):
        return doubted(
            f"{listing(names)} differ only in how they are typed, but are separate {unit}s.",
            "One that is counted twice narrows the interval, so give each a single spelling.",
        )
    if len(columns := table.roles.get(unit, ())) > 1:
        return Assessment("assumed", f"Each combination of {listing(columns)} is taken for an independent instance.")
    return ASSUMED


def _rows(scopes: list[Scope]) -> pl.Series:
    return pl.concat([scope.selection.rows["row"] for scope in scopes])


def _dependent_units(scopes: list[Scope], unit: str) -> int:
    """Rows that share people do no harm while they all lie in one unit."""
    if not any(scope.selection.dependent for scope in scopes):
        return 0
    table, rows = scopes[0].reader.table, _rows(scopes)
    return table.labels(unit).gather(rows.filter(table.flagged("dependent").gather(rows))).drop_nulls().n_unique()


def _signs_of_splits(table: ResultTable, rows: pl.Series, units: pl.Series, unit: str) -> Iterator[tuple[str, str]]:
    """What was seen, and the column that it was seen in."""
    if (count := units.n_unique()) < 2:
        return
    partitions = {name: role for role in ("repeat", "fold") for name in table.roles.get(role, ())}
    suspects = [name for name in table.columns if name in partitions or _named_like_a_split(name)]
    own = table.roles.get(unit) or [table.column(unit)]
    # A column tells the units apart if they would merge without it, or if it names them one for one.
    if telling := [name for name in own if name in suspects]:
        plain = Stack(table.tables)  # There "instance" is the column of that name, not all those of that role.
        sound = [plain.labels(name).gather(rows) for name in own if name not in suspects]
        if not sound or pl.DataFrame(sound).n_unique() < count:
            yield f"The units are told apart by {listing(telling)}.", telling[0]
    for name in suspects:
        if _names_each_unit(table, name, rows, units, count):
            yield f'The units are told apart by "{name}".', name
    names = units.unique().cast(pl.String).sort()
    if names.str.replace_all(_NUMBERED_SPLIT, "").n_unique() < count:
        yield f"The units have names such as {listing(names.filter(names.str.contains(_NUMBERED_SPLIT))[:2])}.", own[0]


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


def _separate_people(basis: ClaimBasis) -> Assessment | None:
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


def _failures_at_random(basis: ClaimBasis) -> Assessment | None:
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


OF_TABLES: list[Assumption[ClaimBasis]] = [
    Assumption("independent_units", _independent_units, "each unit rests on newly drawn data"),
    Assumption("separate_people", _separate_people),
    Assumption(
        "failures_at_random", _failures_at_random, "their loss had nothing to do with their results", waivable=True
    ),
]


def assumptions_of(basis: ClaimBasis) -> Assessments:
    return assess(OF_TABLES, basis, basis.row.claim.assume, basis.spelling)
