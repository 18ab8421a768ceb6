"""Units that are splits of one sample: each repeat and fold gives a value, as an instance would."""

from dataclasses import replace
from functools import cached_property

import polars as pl

from upliftstudy.claims.auditing import estimated, reads_truth
from upliftstudy.claims.measuring import MeasuredUnits, measure
from upliftstudy.claims.reader import Reader
from upliftstudy.claims.scope import Scope
from upliftstudy.claims.sources.evaluator import instances_in
from upliftstudy.claims.sources.instances import OverInstances
from upliftstudy.errors import InputError, listing
from upliftstudy.inference.interval import Settings
from upliftstudy.spec.loading import Declared
from upliftstudy.spec.where import Filters

_GIVE_THE_SHARE = 'Give the share of the sample that each split judges, as in "interval: {test_share: 0.3}".'


class _SplitReader(Reader):
    noun, one = "split", "a split"

    @cached_property
    def _splits(self) -> pl.Series:
        keys, roles = self.table.keys, [role for role in ("repeat", "fold") if role in self.table.roles]
        names = keys.select(
            pl.concat_str((pl.format(role + " {}", role) for role in roles), separator=", ")
        ).to_series()
        return names.cast(pl.Enum(names.unique().sort()))

    def kept(self, filters: Filters) -> pl.DataFrame:
        keys = super().kept(filters)
        # Whether instances depend on each other does not matter within one.
        return keys.with_columns(instance=self._splits.gather(keys["row"]), dependent=False)


class OverSplits(OverInstances):
    @cached_property
    def by_split(self) -> Reader:
        return _SplitReader(self.table)

    def audit_unit(self, row: Declared) -> None:
        if not self.table.roles.keys() & {"repeat", "fold"}:
            raise InputError(
                f'"unit: split" takes each repeat and fold for a split, but {self.table.name} has neither. Under data, '
                'name the column that numbers random splits, as in "columns: {repeat: seed}", or the folds of a '
                f'cross-validation, as in "columns: {{fold: k}}". Its columns are {listing(self.table.columns, 20)}.'
            )

    def measure(self, row: Declared, scope: Scope) -> MeasuredUnits:
        return measure(row.claim, replace(scope, reader=self.by_split), "instance")

    def allow_for_design(self, row: Declared, scope: Scope, settings: Settings) -> Settings:
        read = estimated(row.claim.statistic).reads(scope)
        if len(instances := instances_in(read)) > 1:
            raise InputError(
                f'"unit: split" is for one sample, but these rows have the instances {listing(instances, 3)}. Keep one '
                'with "where"; or, for a claim about data sets in general, use "unit: instance".'
                + (' For the column of that name, write "unit: Split".' if self.table.find("split") else "")
            )
        keys = pl.concat([self.reader.kept(self._with_every_fold(one.filters)) for one in read])
        self._require_labels(pl.concat([one.selection.rows for one in read]))
        if (share := row.claim.interval.test_share) is None:
            share = 1 / _folds(keys)
        scope.log.details["test_share"] = share
        return replace(settings, test_share=share, against_truth=reads_truth(row.claim.statistic, self.directions))

    def _with_every_fold(self, filters: Filters) -> Filters:
        """A fold judges the same share whether or not the others are kept."""
        names = self.table.roles.get("fold", ())
        return frozenset(rule for rule in filters if rule[0] != "fold" and self.table.find(rule[0]) not in names)

    def _require_labels(self, rows: pl.DataFrame) -> None:
        """A row without one is often a mean over the others, or a final fit."""
        for role in ("repeat", "fold"):
            blank = rows.filter(pl.col(role).cast(pl.String) == "")
            if 0 < blank.height < rows.height:
                raise InputError(
                    f"the {role} is missing in {self.table.origin(blank['row'][0])}, so that row is no split. "
                    'Fill it in, or leave the row out with "where".'
                )


def _folds(keys: pl.DataFrame) -> int:
    labelled = keys.filter(pl.col("fold").cast(pl.String) != "")
    counts = labelled.group_by("repeat").agg(pl.col("fold").n_unique())["fold"].unique().sort().to_list()
    if len(counts) > 1:
        raise InputError(f"the repeats have from {counts[0]:,} to {counts[-1]:,} folds. {_GIVE_THE_SHARE}")
    if not counts or counts == [1]:
        raise InputError(f"these splits are not the folds of a cross-validation. {_GIVE_THE_SHARE}")
    return int(counts[0])
