"""From a spec's `data` section to a result table, with a record of each step."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl

from upliftstudy.errors import InputError, listing
from upliftstudy.spec.base import folded
from upliftstudy.spec.data import Data
from upliftstudy.spec.study import MANIFEST, RESULTS
from upliftstudy.spec.where import conditions, describe
from upliftstudy.tables import layouts
from upliftstudy.tables.locating import locate, passed_over
from upliftstudy.tables.published import file_named
from upliftstudy.tables.reading import Choice, TableLike, open_table
from upliftstudy.tables.results import ResultTable
from upliftstudy.tables.stack import Stack
from upliftstudy.tables.steps import Step, with_file_column
from upliftstudy.tables.steps.deriving import with_derived
from upliftstudy.tables.steps.joining import joined
from upliftstudy.tables.steps.lengthening import Layout, layout_of, lengthened
from upliftstudy.tables.table import Table

ROUNDED = "Printed figures are rounded, so a close call may differ from the authors' own"


def open_results(
    section: Data, folder: Path, data: TableLike | Sequence[TableLike] | None = None, *, needs_instance: bool = True
) -> ResultTable:
    """`data` replaces the section's `path`: frames, or paths from the working folder."""
    stack, notes = _read(section, folder, data)
    printed = [table for table in stack.tables if table.printed_as]
    steps = [Step(f"read {table.printed_as}. {ROUNDED}", table.height, table.height) for table in printed]
    lookups = []
    if section.file_column:
        stack = with_file_column(stack, section.file_column)
        steps.append(Step(f"file_column: {section.file_column} is each row's file", stack.height, stack.height))
    if wide := section.wide:
        layout = layout_of(stack, wide, [name for names in section.columns.mapped.values() for name in names])
        before, stack = stack.height, lengthened(stack, layout)
        steps.append(Step(f"wide: {layout}", before, stack.height))
        _refuse_copied_spreads(section, layout)
    if join := section.join:
        lookups.append(open_table(file_named(join.path, folder), join.path))
        stack = joined(stack, lookups[0], join.on)
        steps.append(Step(f"join: the columns of {join.path}, by {', '.join(join.on)}", stack.height, stack.height))
    if section.derive:
        stack, diagnostics = with_derived(Stack(layouts.with_our_names(stack.tables)), section.derive)
        notes += diagnostics
        steps += [Step(f"derive: {name} = {sql}", stack.height, stack.height) for name, sql in section.derive.items()]
    table = ResultTable(
        stack.tables, section.columns.mapped, ok=section.ok, summaries=section.summaries, needs_instance=needs_instance
    )
    table.steps, table.remarks, table.lookups = steps, notes, lookups
    _record_roles_and_filters(table, section)
    return table


def _refuse_copied_spreads(section: Data, layout: Layout) -> None:
    role, own = layout.roles[0], set(map(folded, [*section.derive, *layout.metrics]))
    named = [name for names in section.summaries.columns.values() for name in names] if section.summaries else []
    if copied := [name for name in named if folded(name) not in own]:
        raise InputError(
            f'"wide" would give every {role} the same spread, that of {listing(copied)}. Under "derive", pick each '
            f"one's own, as in se: CASE {role} WHEN 'a' THEN a_se WHEN 'b' THEN b_se END."
        )


def _read(section: Data, folder: Path, data: TableLike | Sequence[TableLike] | None) -> tuple[Stack, list[str]]:
    items: Sequence[Any] = section.path if data is None else list(data) if isinstance(data, list | tuple) else [data]
    patterns = [os.fspath(item) for item in items if isinstance(item, str | os.PathLike)]
    if not items:
        raise InputError("no table was given.")
    choice = Choice(section.sheet, section.header, section.table)
    if len(patterns) < len(items):
        return Stack([open_table(item, sheet=choice) for item in items]), []
    folder = folder if data is None else Path()
    tables = [open_table(file_named(name, folder), name, choice) for name in locate(patterns, folder)]
    left = [name for pattern in patterns for name in passed_over(pattern, folder)]
    notes = [f'Did not read {listing(left)}. List them under "path" if they are results.'] if left else []
    if changed := [table.name for table in tables if _differs_from_manifest(table)]:
        notes.append(
            f"Changed or damaged since the study wrote it, by the manifest.json beside it: {listing(changed)}."
        )
    return Stack(tables), notes


def _differs_from_manifest(table: Table) -> bool:
    """Parquet has no checksum of its own, so a damaged table may still open."""
    if table.path is not None and table.path.name == RESULTS:
        with suppress(OSError, ValueError, KeyError, TypeError):
            manifest = json.loads(table.path.with_name(MANIFEST).read_bytes())
            return bool(manifest["results_sha256"] != table.digest())
    return False


def _record_roles_and_filters(table: ResultTable, section: Data) -> None:
    steps, kept = table.steps, pl.repeat(True, table.height, eager=True)
    if mapped := section.columns.mapped:
        roles = "; ".join(f"{role} is {', '.join(names) or 'no column'}" for role, names in mapped.items())
        steps.append(Step(f"columns: {roles}", table.height, table.height))
    if summaries := section.summaries:
        steps.append(Step(f"summaries: {summaries}", table.height, table.height))
    if filters := conditions(section.where):
        with suppress(InputError):  # The audit of the spec reports a faulty filter, with its line.
            for column, condition in filters:
                kept &= table.keeps(column, condition)
            steps.append(Step(f"where: {describe(filters)}", table.height, int(kept.sum())))
    counts = kept & (table.keys["status"].cast(pl.String) == "ok")
    if section.ok or counts.sum() < kept.sum():
        steps.append(Step(f"ok: status is {', '.join(table.counted_statuses)}", int(kept.sum()), int(counts.sum())))
    unlisted = [total for total in table.named_totals if not total.is_listed(filters, table.columns_of)]
    if (unread := ~counts | table.rows_of(unlisted)).any():
        table.leave_unread(unread)
