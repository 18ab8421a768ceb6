"""UpliftBench's own result files, which need no mapping."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import polars as pl

from upliftstudy.metrics.definitions import Direction
from upliftstudy.tables.table import Table

_ROLES = {"instance": "dataset", "repeat": "seed_idx", "fold": "fold_idx"}
_METRICS = {
    "uplift_at_30": "uplift_at_k",
    "policy_value_at_30": "policy_value_at_k",
    "ece": "calibration_ece",
    "sqrt_pehe": "pehe",
    "ate_error": "epsilon_ate",
    "policy_risk": "jobs_policy_risk",
}
DIRECTIONS: dict[str, Direction] = {name: "higher" if name.endswith("_at_k") else "lower" for name in _METRICS.values()}


def without_digests(paths: Sequence[Path], folder: Path) -> list[Path]:
    """Beside its DATASET__MODEL files the layout keeps summaries and merged copies, which would count rows twice."""
    digests = {path for path in paths if re.search(r"__summary|^master_(?!.*__)", path.name)}
    first = next((path for path in paths if path not in digests and path.match("*__*.parquet")), None)
    with suppress(OSError, pl.exceptions.PolarsError):  # Opening the file gives the message.
        if (
            digests
            and first
            and {"model", *_ROLES.values()} <= set(pl.scan_parquet(folder / first, glob=False).collect_schema())
        ):
            return [path for path in paths if path not in digests]
    return list(paths)


def is_upliftbench(table: Table) -> bool:
    return {"model", *_ROLES.values()} <= set(table.columns)


def with_our_names(tables: Sequence[Table]) -> list[Table]:
    return [_with_our_names(table) if is_upliftbench(table) else table for table in tables]


def _with_our_names(table: Table) -> Table:
    """The table with our names beside its own, and with the family that each data set's name implies."""
    aliases = {ours: theirs for ours, theirs in (_ROLES | _METRICS).items() if theirs in table.columns}
    added = [name for name in (*aliases, "family", "dependent") if name not in table.columns]

    def fetch(column: str) -> pl.Series:
        if column not in added:
            return table.fetch(column)
        if column in aliases:
            return table.fetch(aliases[column])
        family = table.labels("dataset").str.replace(r"_s\d+$", "")
        return (family if column == "family" else family == "jobs").alias(column)

    return replace(table, columns=[*table.columns, *added], fetch=fetch)
