"""A result table: rows keyed by instance, model, repeat and fold, with a column per metric."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice

import polars as pl

from upliftstudy.errors import InputError, counted, listing, suggestion
from upliftstudy.metrics.definitions import Direction
from upliftstudy.metrics.sample import Floats
from upliftstudy.spec.base import Label
from upliftstudy.spec.data import Summaries
from upliftstudy.spec.where import Filters
from upliftstudy.tables import layouts
from upliftstudy.tables.stack import Stack
from upliftstudy.tables.steps import Step
from upliftstudy.tables.summaries import Printed, with_part
from upliftstudy.tables.table import Table, find_name, matching_labels
from upliftstudy.tables.totals.of_results import Total, by_name, by_value, refusal
from upliftstudy.tables.writing import TABLE_VERSION, VERSION_COLUMN

KEY = ("instance", "model", "repeat", "fold")
ROLES = (*KEY, "stage", "status")
STAGES = ("select", "evaluate")
OK = ("ok", "finished", "success", "succeeded", "complete", "completed")
_NOT_OK = ("pruned", "fail", "failed", "running", "waiting", "crashed", "killed")
COLUMNS_SEARCHED, CELLS_SEARCHED = 10, 1_000_000
"""Totals are sought by value in a table's first columns of numbers, up to these limits."""
_WITHOUT_COLUMN = {"instance": "all", "repeat": "", "fold": "", "stage": "evaluate", "status": "ok"}
_OTHERWISE = {
    "instance": 'Splits of one sample need none, with "unit: split"; nor do printed summaries, with "unit: published".',
    "model": 'If each model has a column of its own, list them under "wide".',
}


class ResultTable(Stack):
    """Here a role's name, such as `instance`, reads the columns that have that role."""

    def __init__(
        self,
        tables: Sequence[Table],
        mapped: Mapping[str, Sequence[str]] | None = None,
        *,
        ok: Sequence[Label] = (),
        summaries: Summaries | None = None,
        needs_instance: bool = True,
    ) -> None:
        """A role that is mapped to no columns is not played. `ok` holds the statuses that count."""
        named = layouts.with_our_names(tables)
        super().__init__(with_part(named, "estimate") if summaries else named)
        self._printed = Printed(self, named, summaries) if summaries else None
        self.steps: list[Step] = []
        self.remarks: list[str] = []
        self.lookups: list[Table] = []
        self.directions: dict[str, Direction] = layouts.DIRECTIONS if any(map(layouts.is_upliftbench, tables)) else {}
        roles = {role: [found] for role in ROLES if role not in (mapped or {}) and (found := self.find(role))}
        roles |= {role: [self.column(name) for name in names] for role, names in (mapped or {}).items() if names}
        if "status" not in {*roles, *(mapped or {})} and (state := state_column(self)):
            roles["status"] = [state]
        self.roles = roles
        for role in ("instance", "model") if needs_instance else ("model",):
            if role not in self.roles:
                raise InputError(
                    f'{self.name} has no "{role}" column. Say which plays that role, as in '
                    f'"columns: {{{role}: NAME}}" under data, or for a leaderboard --column {role}=NAME. '
                    f"{_OTHERWISE[role]} Its columns are {listing(self.columns, 20)}.{self.tables[0].asides}"
                )
        self.counted_statuses = self._counted_statuses(ok)
        if self.find(VERSION_COLUMN) and (self.numbers(VERSION_COLUMN) > TABLE_VERSION).any():
            raise InputError(f"{self.name} has a table version after {TABLE_VERSION}, and needs a newer upliftstudy.")
        self.keys = self._keys()

    @property
    def notes(self) -> list[str]:
        """What reading chose. Numbers are read when they are first used, so ask after that."""
        notes = [note for table in self.tables for note in table.notes]
        more = [f"There are {len(notes) - 3:,} more such notes on other files."] if len(notes) > 4 else notes[3:]
        return [*self.remarks, *notes[:3], *more]

    @property
    def long(self) -> bool:
        return "metric" in self.roles

    @cached_property
    def scored_here(self) -> bool:
        """Whether our definitions of the metrics are known to apply."""
        return all(table.find(VERSION_COLUMN) for table in self.tables)

    def metric(self, name: str) -> str:
        """A metric's name as the table spells it."""
        if not self.long:
            self.numbers(self.column(name))
            return self.column(name)
        found = find_name(name, self.distinct("metric"), self.name)
        if found is None:
            raise InputError(f'no metric "{name}" in {self.name}. {suggestion(name, self.distinct("metric"))}')
        return found

    def printed(self, metric: str) -> pl.DataFrame:
        """Each row's `estimate`, `se` and `n`. They are null where it has none, as in the rows of other metrics."""
        if self._printed is None:
            raise InputError(
                'printed estimates need their spread. Under data, add "summaries: {spread: se}", or sd or interval.'
            )
        name, rows = self.metric(metric), self.keys["status"].cast(pl.String) == "ok"
        if self.long:
            return self._printed.read(name, self.roles["value"][0], rows & self.labels("metric").eq_missing(name))
        return self._printed.read(name, name, rows)

    def refuse_totals(self, rows: pl.DataFrame, filters: Filters, *, all_models: bool) -> None:
        """Refuse to read these keys if some are of rows that sum up others. Named models need no such care."""
        found = [
            total
            for total in self.totals
            if (all_models or total.role != "model")
            and self.labels(total.column).gather(rows["row"]).fill_null("").eq(total.label).any()
            and not total.is_listed(filters, self.columns_of)
        ]
        if found:
            raise InputError(refusal(found, self.name))
        for role in ("instance", "model"):
            if len(blank := rows.filter(pl.col(role).cast(pl.String) == "")):
                raise InputError(
                    f"the {role} is missing in {counted(blank.height, 'row')}, first in "
                    f"{self.origin(blank['row'].sort()[0])}. Fill it in, or if it is a total or a note, add under data "
                    f'where: {{{role}: {{not: [""]}}}}.'
                )

    @cached_property
    def named_totals(self) -> list[Total]:
        found = []
        for role in filter(self.roles.__contains__, KEY):
            if len(columns := self.roles[role]) == 1:
                found += by_name(role, role, self.keys[role])
            else:
                found += [total for column in columns for total in by_name(role, column, self.labels(column))]
        return found

    @cached_property
    def totals(self) -> list[Total]:
        """The labels that sum up others, by their names or their values."""
        found = list(self.named_totals)
        if self.scored_here and all(table.path and table.path.suffix == ".parquet" for table in self.tables):
            return found  # These are as a study wrote them.
        keys = self.keys.select(*KEY, "stage", *([self.labels("metric")] if self.long else []))
        metrics = list(islice(self._measurements(), max(3, min(COLUMNS_SEARCHED, CELLS_SEARCHED // self.height))))
        for role in filter(self.roles.__contains__, KEY):
            found += by_value(role, keys, metrics, self.rows_of(found))
        return found

    def columns_of(self, name: str) -> list[str]:
        """The columns that a role's name, or a column's, stands for."""
        return self.roles.get(name) or [self.find(name) or name]

    def rows_of(self, totals: Sequence[Total]) -> pl.Series:
        rows = pl.repeat(False, self.height, eager=True)
        for total in totals:
            rows |= self.labels(total.column).fill_null("") == total.label
        return rows

    def _measurements(self) -> Iterator[Floats]:
        """Each column of numbers, with none of the notes that reading it for a claim would leave."""
        keys = {column for role, columns in self.roles.items() if role != "value" for column in columns}
        for column in (column for column in self.columns if column not in keys):
            notes = [list(table.notes) for table in self.tables]
            try:
                numbers = self._numbers(column).to_numpy()
            except InputError:
                continue
            finally:
                for table, before in zip(self.tables, notes, strict=True):
                    table.notes[:] = before
            yield numbers

    def held(self, name: str, wanted: object) -> list[str]:
        lowered = name in ("stage", "status") and name in self.roles and isinstance(wanted, str)
        return super().held(name, str(wanted).lower() if lowered else wanted)

    def _counted_statuses(self, ok: Sequence[Label]) -> list[str]:
        if "status" not in self.roles:
            if ok:
                raise InputError(f'"ok" needs a status, but {self.name} has none. Add "columns: {{status: NAME}}".')
            return []
        statuses = self._statuses()
        held = statuses.drop_nulls().unique().sort().to_list()
        found = sorted({label for wanted in ok or OK for label in matching_labels(str(wanted).lower(), held)})
        if not found and not statuses.null_count():
            if set(held) <= {"skipped", "error", "timeout"} and self.find("message"):
                reasons = listing(self.labels("message").drop_nulls().unique().sort(), 3)
                raise InputError(f"no row of {self.name} has a status that counts: none was fitted. It says {reasons}.")
            raise InputError(
                f"no row of {self.name} has a status that counts: it holds {listing(held)}. Under data, name those "
                f'that count, as in "ok: [{held[0][:80]}]", or if the column is no status, add '
                '"columns: {status: null}".'
            )
        return found

    def _statuses(self) -> pl.Series:
        return super()._labels(self.roles["status"][0]).str.strip_chars().str.to_lowercase().replace("", None)

    def _numbers(self, name: str) -> pl.Series:
        columns = self.roles.get(name, [name])
        if len(columns) > 1:
            raise InputError(f'"{name}" joins {listing(columns)}, so it is not a number. Name one of those columns.')
        return super()._numbers(columns[0])

    def _labels(self, name: str, keep_na: bool = False) -> pl.Series:
        is_whole_name = name in ("instance", "model") and len(self.roles.get(name, ())) == 1
        read = partial(super()._labels, keep_na=is_whole_name or (keep_na and name not in self.roles))
        if name == "instance" and name not in self.roles:
            return pl.repeat("all", self.height, eager=True).alias(name)
        if name not in self.roles:
            return read(name)
        parts = pl.DataFrame([read(column).alias(str(place)) for place, column in enumerate(self.roles[name])])
        if parts.width > 1:
            # A part may be empty, as the setting of a model that has none; all of them may not.
            joined = pl.concat_str(pl.all().fill_null(""), separator="/")
            labels = parts.select(pl.when(pl.any_horizontal(pl.all().is_not_null())).then(joined)).to_series()
            if labels.n_unique() < parts.n_unique():
                raise InputError(f'joining {listing(self.roles[name])} with "/" gives two {name}s the same name.')
            return labels.alias(name)
        labels = parts.to_series().alias(name)
        if name in ("stage", "status"):
            labels = labels.str.to_lowercase().replace("", None).fill_null("evaluate" if name == "stage" else "ok")
        return labels

    def _keys(self) -> pl.DataFrame:
        keys = pl.DataFrame(self._key(role) for role in ROLES).with_row_index("row")
        if unknown := set(keys["stage"].unique()) - set(STAGES):
            raise InputError(
                f'"stage" must be select or evaluate, but {self.name} has {listing(sorted(unknown))}. '
                'If that column means something else, add "columns: {stage: null}" under data.'
            )
        return keys

    def _key(self, role: str) -> pl.Series:
        """As ranks among the sorted labels, keys group quickly and sort the same way whatever the rows' order."""
        if role not in self.roles:
            only = _WITHOUT_COLUMN[role]
            return pl.repeat(only, self.height, dtype=pl.Enum([only]), eager=True).alias(role)
        if role == "status":
            statuses = self._statuses()
            counts = statuses.is_in(self.counted_statuses).fill_null(True)
            labels = statuses.replace("ok", "ok (not listed)").set(counts, "ok")
        else:
            labels = self._labels(role)  # Past the cache, since text takes many times the room of ranks.
        labels = labels.fill_null("")
        return labels.cast(pl.Enum(labels.unique().sort())).rechunk().alias(role)


def state_column(table: Stack) -> str | None:
    """Optuna and Weights & Biases call a run's status its state. So is Texas one, so the values must fit."""
    with suppress(InputError):
        if (column := table.find("state")) and (held := Stack(table.tables).distinct(column)):
            return column if any(label.strip().lower() in (*OK, *_NOT_OK) for label in held) else None
    return None
