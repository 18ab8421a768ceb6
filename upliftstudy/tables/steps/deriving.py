"""Columns computed from others, by Polars' SQL expressions."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice

import polars as pl

from upliftstudy.errors import InputError, counted, listing, suggestion
from upliftstudy.tables.stack import Stack
from upliftstudy.tables.steps import with_columns
from upliftstudy.tables.steps.sql import checked_tokens
from upliftstudy.tables.steps.uses import Use, uses

MAX_TERMS = 2_000
MAX_WORK = 1_000_000_000
"""Terms times rows, over all the expressions."""
MAX_BYTES = 1_000_000_000
MAX_TEXT_LENGTH = 2_000
MAX_NOTES = 3


def with_derived(stack: Stack, expressions: Mapping[str, str]) -> tuple[Stack, list[str]]:
    """The tables with the new columns, and notes on what may be a slip."""
    parsed, work = {}, 0
    for name, sql in expressions.items():
        with _naming(name):
            parsed[name] = _typed(sql)
            work += _terms(parsed[name][0]) * stack.height
            if work > MAX_WORK:
                raise InputError(f"the expressions' terms times the rows are past the limit of {MAX_WORK:,}.")
    room = MAX_BYTES
    notes: list[str] = []
    for name, sql in expressions.items():
        with _naming(name):
            values = _evaluate(stack, *parsed[name], sql, room)
        notes += islice(_never_equal(stack, name, parsed[name][1]), MAX_NOTES - len(notes))
        room -= int(values.estimated_size())
        tables, start = [], 0
        for table in stack.tables:
            part = partial(values.slice, start, table.height)
            tables.append(with_columns(table, {table.find(name) or name: part}))
            start += table.height
        stack = Stack(tables)
    return stack, notes


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except (InputError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f'cannot derive "{name}": {reason.removesuffix(".")}.'.replace("?.", "?")) from error


def _terms(expression: pl.Expr) -> int:
    pending, count = [expression], 0
    while pending:
        pending += pending.pop().meta.pop()
        if (count := count + 1) > MAX_TERMS:
            raise InputError(f"it has more terms than the limit of {MAX_TERMS:,}. Derive its parts one by one.")
    return count


def _typed(sql: str) -> tuple[pl.Expr, list[Use]]:
    """The expression, in which a column that is used as text has a name of its own."""
    tokens = checked_tokens(sql)
    used = uses(tokens)
    for use in used:
        tokens[use.place] = f'"{_alias(use)}"'
    return pl.sql_expr(" ".join(tokens)), used


def _alias(use: Use) -> str:
    return f"'{use.column}'" if use.as_text else use.column


def _evaluate(stack: Stack, expression: pl.Expr, used: Sequence[Use], sql: str, room: int) -> pl.Series:
    columns = {alias: _read(stack, use).alias(alias) for alias, use in {_alias(use): use for use in used}.items()}
    # Text grows only by joining, and by REPLACE, which at most doubles it.
    size = sum(columns[_alias(use)].estimated_size() for use in used)
    literals = sum(len(token) for token in checked_tokens(sql) if token.startswith("'"))
    growth = 2 ** checked_tokens(sql.upper()).count("REPLACE")
    if (size + (8 + literals) * stack.height) * growth > room:
        raise InputError(f"the derived columns could take more than the limit of {MAX_BYTES / 1e9:g} GB.")
    frame = pl.DataFrame(list(columns.values()) or [pl.zeros(stack.height, eager=True)])
    _refuse_undefined_operands(frame, expression)
    try:
        return _plain(frame.with_columns(expression.alias("\0"))["\0"])
    except pl.exceptions.PolarsError as error:
        flags = [one.cast(pl.Boolean) for one in frame if one.dtype.is_float() and one.is_in([0.0, 1.0]).all()]
        with suppress(pl.exceptions.PolarsError):
            return _plain(frame.with_columns(flags).with_columns(expression.alias("\0"))["\0"])
        text = {use.column: None for use in used if not use.as_text and columns[use.column].dtype == pl.String}
        reason = str(error).partition("\n")[0][:200].removesuffix(".")
        reason += ". Make a number of a comparison with CAST(x > y AS INT)" if "`bool`" in reason else ""
        raise InputError(reason + (f". These columns hold text: {listing(text)}" if text else "")) from error


def _refuse_undefined_operands(frame: pl.DataFrame, expression: pl.Expr) -> None:
    """Polars takes NaN to be above every number, so 0/0 would pass any test of being large."""

    def dtype(one: pl.Expr) -> pl.DataType:
        return frame.lazy().select(one).collect_schema().dtypes()[0]

    pending = [expression]
    while pending:
        parts = (node := pending.pop()).meta.pop()
        pending += parts
        with suppress(pl.exceptions.PolarsError):  # The whole expression will name a fault of types.
            computed = [
                part for part in parts if part.meta.pop() and dtype(node) == pl.Boolean and dtype(part).is_float()
            ]
            if rows := sum(frame.select(part.is_nan().sum()).item() for part in computed):
                raise InputError(
                    f"it compares a value that is undefined, such as 0/0, in {counted(rows, 'row')}. Derive that value "
                    "first, as a column, so that it counts as missing."
                )


def _read(stack: Stack, use: Use) -> pl.Series:
    stack.column(use.column)
    if use.as_text:
        return stack.labels(use.column)
    try:
        return stack.numbers(use.column)
    except InputError as error:
        # Numbers with a stray word among them would be compared as text, in silence.
        if stack.labels(use.column).str.contains(r"^[-+−]?[\d.,]+([eE][-+]?\d+)?$").any():
            raise InputError(f'{error} If they are labels, write CAST("{use.column}" AS TEXT).') from error
        return stack.labels(use.column)


def _never_equal(stack: Stack, name: str, used: Sequence[Use]) -> Iterator[str]:
    for use in used:
        for text in use.equal_to:
            if text not in (held := stack.distinct(use.column)):
                yield f'"{name}" tests "{use.column}" for "{text}", which no row holds. {suggestion(text, held)}'


def _plain(values: pl.Series) -> pl.Series:
    if values.dtype == pl.String and (values.str.len_chars() > MAX_TEXT_LENGTH).any():
        raise InputError(f"it makes text longer than the limit of {MAX_TEXT_LENGTH:,} characters.")
    return values.cast(pl.Float64) if values.dtype.is_decimal() else values
