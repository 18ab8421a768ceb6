"""Columns computed from others, by SQL expressions."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice

import polars as pl

from upliftstudy.errors import InputError, suggestion
from upliftstudy.tables.stack import Stack
from upliftstudy.tables.steps import with_columns

MAX_WORK = 1_000_000_000
"""Terms times rows, over all the expressions."""
MAX_BYTES = 1_000_000_000
MAX_NOTES = 3


def with_derived(stack: Stack, expressions: Mapping[str, str]) -> tuple[Stack, list[str]]:
    """The tables with the new columns, and notes on what may be a mistake."""
    # sqlglot takes a seventh of a second to import.
    from upliftstudy.tables.expressions.evaluating import Evaluator
    from upliftstudy.tables.expressions.parsing import parsed

    trees, work = {}, 0
    for name, sql in expressions.items():
        with _naming(name):
            trees[name] = parsed(sql)
            work += sum(1 for _ in trees[name].walk()) * stack.height
            if work > MAX_WORK:
                raise InputError(f"the expressions' terms times the rows are past the limit of {MAX_WORK:,}.")
    room = MAX_BYTES
    notes: list[str] = []
    for name, tree in trees.items():
        evaluator = Evaluator(stack, room)
        with _naming(name):
            values = evaluator.result(tree)
        notes += islice(_never_equal(stack, name, evaluator.tested), MAX_NOTES - len(notes))
        room -= int(values.estimated_size())
        stack = Stack(
            [
                with_columns(table, {table.find(name) or name: rows.clone})
                for table, rows in zip(stack.tables, stack.divided(values), strict=True)
            ]
        )
    return stack, notes


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except (InputError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f'cannot derive "{name}": {reason.removesuffix(".")}.'.replace("?.", "?")) from error


def _never_equal(stack: Stack, name: str, tested: Sequence[tuple[str, str]]) -> Iterator[str]:
    for column, text in dict.fromkeys(tested):
        if text not in (held := stack.distinct(column)):
            yield f'"{name}" tests "{column}" for "{text}", which no row holds. {suggestion(text, held)}'
