"""Filtered rows and each model's means of a result table, computed once for all the claims that ask for them."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, TypeVar

import polars as pl

from upliftstudy.errors import InputError, listing
from upliftstudy.spec.where import Filters, describe
from upliftstudy.tables.results import KEY, ResultTable

Result = TypeVar("Result")

RUN = ["instance", "repeat", "fold"]
FEWEST_KEPT, MOST_KEPT, ROWS_KEPT = 16, 256, 20_000_000
"""A cache holds about so many rows, so that a small table keeps every query of a long spec."""
DUPLICATES_EXAMINED = 5_000
SIGNIFICANT_DIGITS = 12


def rounded_mean(total: pl.Expr, count: pl.Expr) -> pl.Expr:
    """A mean, rounded so that the order of a sum cannot break a tie; null if there is nothing to average."""
    return (total / count).fill_nan(None).round_sig_figs(SIGNIFICANT_DIGITS)


def centred_rank(values: pl.Expr) -> pl.Expr:
    return values.rank().over("instance") - (pl.len().over("instance") + 1) / 2


def ranked_means(sums: pl.DataFrame) -> pl.DataFrame:
    """Each model's `value`, and its `rank` within its instance."""
    means = sums.select("instance", "model", value=rounded_mean(pl.col("total"), pl.col("count"))).drop_nulls()
    return means.with_columns(rank=centred_rank(pl.col("value")))


def _held(keys: pl.Series) -> list[str]:
    return sorted(keys.unique().to_list())


def lookalikes(labels: pl.Series) -> list[str]:
    """The labels that are likely to be one name, typed in two ways."""
    names = labels.unique().cast(pl.String).sort()
    plain = names.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"[\s-]", "_").str.strip_chars_end(".")
    numbers = names.cast(pl.Float64, strict=False).set(names.str.len_chars() > SIGNIFICANT_DIGITS, None)
    return names.filter(plain.is_duplicated() | numbers.is_duplicated() & numbers.is_not_null()).to_list()


@dataclass(frozen=True)
class Selection:
    """The rows that some filters keep."""

    rows: pl.DataFrame
    """The keys of those that are ok."""
    instances: int
    repeats: int
    models: list[str]
    failed: dict[str, int]
    yardsticks: list[str]
    dependent: bool
    staged: bool
    lookalikes: dict[str, list[str]]


class Reader:
    noun, one = "instance", "an instance"
    """What each value of a statistic belongs to."""

    def __init__(self, table: ResultTable) -> None:
        self.table = table
        size = min(max(ROWS_KEPT // max(table.height, 1), FEWEST_KEPT), MOST_KEPT)
        self.select = lru_cache(size)(self._select)
        self.sums = lru_cache(2 * size)(self._sums)
        self.means = lru_cache(2 * size)(self._means)
        self.per_instance = lru_cache(size)(self._per_instance)
        self.run_values = lru_cache(size)(self._run_values)
        self.unique_rows = lru_cache(size)(self._checked_rows)
        self._keeps = lru_cache(size)(table.keeps)
        self._slot: Callable[[Hashable], list[Any]] = lru_cache(2 * size)(lambda _: [])

    @cached_property
    def keys(self) -> pl.DataFrame:
        table = self.table
        return table.keys.with_columns(dependent=table.flagged("dependent"), yardstick=table.flagged("yardstick"))

    def shared(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """What `compute` gave for another claim with this key, or else gives now."""
        slot: list[Result] = self._slot(key)
        if not slot:
            slot.append(compute())
        return slot[0]

    def kept(self, filters: Filters) -> pl.DataFrame:
        """The keys of the rows that the filters keep, whatever their status."""
        table = self.table
        keys = self.keys.filter(*(self._keeps(*rule) for rule in filters)) if filters else self.keys
        if keys.is_empty():
            raise InputError(f"no row of {table.name} is left where {describe(filters)}. Loosen the filters.")
        return keys

    def _select(self, filters: Filters, candidates_only: bool) -> Selection:
        keys = self.kept(filters)
        yardsticks = _held(keys["model"].filter(keys["yardstick"])) if candidates_only else []
        keys = keys.filter(~pl.col("yardstick")) if yardsticks else keys
        rows, failed = keys, {}
        if _held(keys["status"]) != ["ok"]:
            is_ok = pl.col("status").cast(pl.String) == "ok"
            rows, failed = keys.filter(is_ok), dict(keys.filter(~is_ok)["status"].value_counts().sort("status").rows())
        return Selection(
            rows["row", *KEY, "stage"],
            keys["instance"].n_unique(),
            rows["repeat"].n_unique(),
            _held(keys["model"]),
            failed,
            yardsticks,
            bool(rows["dependent"].any()),
            "select" in _held(rows["stage"]),
            {role: self.lookalikes(keys[role]) for role in ("instance", "model")[: 1 + candidates_only]},
        )

    def lookalikes(self, keys: pl.Series) -> list[str]:
        """Among these keys of one role. Most tables have none at all, which is found once."""
        any_at_all = self.shared(("lookalikes", keys.name), lambda: lookalikes(self.keys[keys.name]))
        return any_at_all and lookalikes(keys)

    def _checked_rows(
        self, filters: Filters, candidates_only: bool, stage: str, long_metric: str | None
    ) -> pl.DataFrame:
        """The rows of one stage, sorted by key so that sums do not depend on the order of the file."""
        rows = self.select(filters, candidates_only).rows
        staged = rows.filter(pl.col("stage").cast(pl.String) == stage)
        if staged.is_empty() and not rows.is_empty():
            raise InputError(f'no "{stage}" row is left. Only selectors read "select" rows, and they need both stages.')
        if long_metric is not None:
            staged = staged.filter(self.table.labels("metric").gather(staged["row"]) == long_metric)
        self.table.refuse_totals(self.table.keys[staged["row"]], filters, all_models=candidates_only)
        staged = staged.sort(KEY)
        repeated = staged.filter(pl.all_horizontal(pl.col(KEY) == pl.col(KEY).shift()))
        if not repeated.is_empty():
            raise InputError(self._explain(staged.join(repeated.head(DUPLICATES_EXAMINED), on=KEY, how="semi")))
        return staged

    def _explain(self, rows: pl.DataFrame) -> str:
        table, rows = self.table, rows.head(2 * DUPLICATES_EXAMINED)
        keys = rows.select(KEY)
        telling = {}
        for column in table.columns:
            try:
                labels = table.labels(column).gather(rows["row"])
            except InputError:
                continue  # A nested column cannot be filtered on either.
            measured = labels.str.contains(r"^-?\d*[.,]\d+(e.*)?$").any() and labels.n_unique() > max(10, len(rows) / 4)
            if not measured and keys.with_columns(labels.alias("other")).n_unique() > keys.n_unique():
                telling[column] = labels.n_unique()
        first = rows.row(0, named=True)
        key = ", ".join(f'{role} "{table.keys[role][first["row"]]}"' for role in KEY if role in table.roles)
        opening = f"several rows have {key} ({table.origin(first['row'])}, and {table.origin(rows['row'][1])})."
        if not telling:
            return f"{opening} No column of labels tells them apart: remove the duplicate rows, or a file listed twice."
        return (
            f"{opening} They differ in {listing(sorted(telling, key=telling.__getitem__), 6)}. Choose among them with "
            '"where", or give that column a role under "data.columns" (for a leaderboard, --column), so that they '
            "are not averaged by accident."
        )

    def _sums(self, filters: Filters, candidates_only: bool, metric: str, stage: str, by_repeat: bool) -> pl.DataFrame:
        """The metric's `total` and `count`, and the number of `rows`, for each model in each instance or repeat."""
        long = self.table.long
        rows = self.unique_rows(filters, candidates_only, stage, metric if long else None)
        value = pl.col("value")
        return (
            rows.with_columns(value=self.table.numbers("value" if long else metric).gather(rows["row"]))
            .group_by(KEY[: 3 if by_repeat else 2], maintain_order=True)
            .agg(total=value.sum(), count=value.count(), rows=pl.len())
        )

    def _means(self, filters: Filters, metric: str) -> pl.DataFrame:
        return ranked_means(self.sums(filters, True, metric, "evaluate", False))

    def _run_values(self, filters: Filters, metric: str) -> pl.DataFrame:
        """Every evaluated row's `value`, null unless it is ok, and whether its run `counts`, as one that was made."""
        table, status, value = self.table, pl.col("status").cast(pl.String), pl.col("value")
        rows = self.kept(filters).filter(pl.col("stage").cast(pl.String) == "evaluate")
        if table.long:  # A run that failed may name no metric.
            rows = rows.filter(table.labels("metric").gather(rows["row"]).fill_null(metric) == metric)
        numbers = table.numbers("value" if table.long else metric).gather(rows["row"])
        skipped = status.str.starts_with("skipped")  # UpliftBench adds the reason, as in skipped_binary.
        rows = rows.select(*KEY, "status", value=pl.when(status == "ok").then(numbers), skipped=skipped)
        if rows["model"].n_unique() == 1:
            return rows.with_columns(counts=~pl.col("skipped"))
        if rows.n_unique(RUN) == rows.height:
            # Each model numbers its runs in its own way, as with a tracker's ids, so only their count can be compared.
            rows = rows.with_columns(repeat=pl.int_range(pl.len()).over("instance", "model", order_by=RUN[1:]), fold=0)
        rows = rows.with_columns(counts=(value.count() > 0).over(RUN))
        if not rows["skipped"].any():
            return rows
        # One row may say that a model skips a whole instance.
        skips = rows.filter(pl.col("skipped").all().over("instance", "model")).drop(*RUN[1:], "counts")
        runs = rows.filter("counts").select(*RUN, "counts").unique()
        return pl.concat([rows, skips.unique(KEY[:2]).join(runs, on="instance")], how="diagonal")

    def runs(self, filters: Filters, metric: str) -> tuple[int, dict[str, int]]:
        """How many runs were made, and how many of them each model has a value in, or skipped."""
        table, rows = self.table, self.select(filters, False).rows["row"]
        # The answer is the same for all the metrics that have no empty cell.
        is_whole = not table.long and not table.numbers(metric).gather(rows).has_nulls()
        return self.shared(("runs", filters, None if is_whole else metric), lambda: self._runs(filters, metric))

    def _runs(self, filters: Filters, metric: str) -> tuple[int, dict[str, int]]:
        rows = self.run_values(filters, metric).filter("counts")
        settled = rows.filter(pl.col("value").is_not_null() | pl.col("skipped")).select(KEY).unique()
        return rows.n_unique(RUN), dict(settled["model"].value_counts().iter_rows())

    def _per_instance(self, filters: Filters, candidates_only: bool, column: str, numeric: bool) -> pl.DataFrame:
        rows = self.select(filters, candidates_only).rows
        values = self.table.numbers(column).round_sig_figs(12) if numeric else self.table.labels(column)
        return rows.select("instance", value=values.gather(rows["row"])).unique()
