"""An expression's value in every row. All numbers are floating point, and whatever is undefined is missing."""

import operator
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, reduce
from typing import Any, cast

import polars as pl
from sqlglot import exp

from upliftstudy.errors import InputError, suggestion
from upliftstudy.tables.expressions import windows
from upliftstudy.tables.expressions.functions import SCALAR
from upliftstudy.tables.expressions.parsing import function_name
from upliftstudy.tables.stack import Stack
from upliftstudy.tables.table import as_labels, parse_numbers

MAX_TEXT_LENGTH = 2_000
_ARITHMETIC: dict[type, Callable[..., pl.Expr]] = {
    exp.Add: operator.add,
    exp.Sub: operator.sub,
    exp.Mul: operator.mul,
    exp.Div: operator.truediv,
    exp.Mod: SCALAR["MOD"].formula,
}
_LOGIC: dict[type, Callable[..., pl.Expr]] = {exp.And: operator.and_, exp.Or: operator.or_}
_COMPARISONS: dict[type, Callable[..., pl.Expr]] = {
    exp.EQ: operator.eq,
    exp.NEQ: operator.ne,
    exp.LT: operator.lt,
    exp.LTE: operator.le,
    exp.GT: operator.gt,
    exp.GTE: operator.ge,
    exp.Is: pl.Expr.eq_missing,
    exp.NullSafeEQ: pl.Expr.eq_missing,
    exp.NullSafeNEQ: pl.Expr.ne_missing,
}
_CHOICES: dict[str, Callable[..., pl.Expr]] = {
    "COALESCE": pl.coalesce,
    "IFNULL": pl.coalesce,
    "GREATEST": pl.max_horizontal,
    "LEAST": pl.min_horizontal,
    "NULLIF": lambda value, other: pl.when(value.ne_missing(other)).then(value),
}
_JOINS = ("CONCAT", "CONCAT_WS")
_ARGUMENTS = {"IF": (3, 3), "IFNULL": (2, 2), "NULLIF": (2, 2), "CONCAT_WS": (2, 999), "QUANTILE_CONT": (2, 2)}
_ARGUMENTS |= dict.fromkeys(("LAG", "LEAD"), (1, 3)) | dict.fromkeys(windows.RANKS, (0, 0))
_ARGUMENTS |= dict.fromkeys(("COALESCE", "GREATEST", "LEAST", "CONCAT"), (1, 999))
_ARGUMENTS |= {name: (sum(map(str.islower, one.takes)), len(one.takes)) for name, one in SCALAR.items()}
FUNCTIONS = frozenset({*SCALAR, *_CHOICES, *_JOINS, *windows.OF_MANY_ROWS, "IF", "CAST", "TRY_CAST"})


class Evaluator:
    """Each term is worked out once, for all rows, so the cost is the terms times the rows.

    A column is text where its place in the expression calls for text, and else numbers if it holds any.
    """

    def __init__(self, stack: Stack, room: int) -> None:
        self.stack, self.room = stack, room
        self.tested: list[tuple[str, str]] = []
        """Each column that is tested for a quoted text, with that text."""
        self._holds_text = cache(self._column_holds_text)

    def result(self, tree: exp.Expr) -> pl.Series:
        for node in tree.find_all(exp.Anonymous):
            _check_call(node)
        values = self._value(tree, isinstance(tree, exp.Column) or self._is_text([tree]))
        self._require_room(values.estimated_size())
        return values

    def _is_text(self, nodes: Iterable[exp.Expr]) -> bool:
        """Whether terms that must be of one type are text."""
        sources = [source for node in nodes for source in _sources(node)]
        columns = (source.name for source in sources if isinstance(source, exp.Column))
        return any(map(_written_as_text, sources)) or any(map(self._holds_text, columns))

    def _may_be_text(self, node: exp.Expr) -> bool:
        try:
            return self._is_text([node])
        except InputError:  # A column has stray words among its numbers.
            return True

    def _column_holds_text(self, column: str) -> bool:
        self.stack.column(column)
        try:
            self.stack.numbers(column)
        except InputError as error:
            # Numbers with a stray word among them would be compared as text, in silence.
            if self.stack.labels(column).str.contains(r"^[-+−]?[\d.,]+([eE][-+]?\d+)?$").any():
                raise InputError(f'{error} If they are labels, write CAST("{column}" AS TEXT).') from error
            return True
        return False

    def _text(self, node: exp.Expr) -> pl.Series:
        return as_labels(self._value(node, True))

    def _number(self, node: exp.Expr) -> pl.Series:
        if self._is_text([node]):
            raise InputError(f"{_shown(node)} holds text, where a number is needed.")
        return self._value(node, False).cast(pl.Float64)

    def _truth(self, node: exp.Expr) -> pl.Series:
        numbers = self._number(node)
        if not numbers.is_in([0.0, 1.0]).all():
            raise InputError(f"{_shown(node)} is not true or false. Compare it with something, as in x > 0.")
        return numbers == 1

    def _compared(self, nodes: Sequence[exp.Expr]) -> Callable[[exp.Expr], pl.Series]:
        if not self._is_text(nodes):
            return self._number
        written = any(_written_as_text(source) for node in nodes for source in _sources(node))
        for source in (source for node in nodes for source in _sources(node)):
            adapts = isinstance(source, exp.Column | exp.Null) or (written and isinstance(source, exp.Literal))
            if not adapts and not _written_as_text(source):
                raise InputError(f"it compares text with the number {_shown(source)}. Put text in single quotes.")
        return self._text

    def _apply(self, formula: Callable[..., pl.Expr], *arguments: pl.Series | str) -> pl.Series:
        columns = {str(place): one for place, one in enumerate(arguments) if isinstance(one, pl.Series)}
        terms = [pl.col(str(place)) if isinstance(one, pl.Series) else one for place, one in enumerate(arguments)]
        frame = pl.DataFrame(columns or {"rows": self._constant(None)})
        return _plain(frame.with_columns(result=formula(*terms))["result"])

    def _constant(self, value: Any, dtype: type[pl.DataType] = pl.Float64) -> pl.Series:
        return pl.repeat(value, self.stack.height, dtype=dtype, eager=True)

    def _value(self, node: exp.Expr, as_text: bool) -> pl.Series:
        """`as_text` says how to read a column whose value comes through unchanged."""
        kind, left, right = type(node), node.this, node.args.get("expression")
        if isinstance(node, exp.Column) and not node.table:
            return self.stack.labels(node.name) if as_text else self.stack.numbers(node.name)
        if isinstance(node, exp.Literal):
            return self._constant(left, pl.String) if node.is_string else self._constant(_literal(node))
        if isinstance(node, exp.Null | exp.Boolean):
            return self._constant(left, pl.Boolean)
        if isinstance(node, exp.Paren):
            return self._value(left, as_text)
        if isinstance(node, exp.Neg):
            return -self._number(left)
        if isinstance(node, exp.Not):
            return ~self._truth(left)
        if isinstance(node, exp.Cast):
            return self._cast(node)
        if isinstance(node, exp.Window | exp.Anonymous):
            return self._call(node, as_text)
        if isinstance(node, exp.Case):
            return self._case(node, as_text)
        if isinstance(node, exp.Between):
            terms = [left, node.args["low"], node.args["high"]]
            return self._apply(lambda x, low, high: (x >= low) & (x <= high), *map(self._compared(terms), terms))
        if isinstance(node, exp.In) and node.expressions:
            return reduce(operator.or_, self._equal(left, node.expressions))
        if right is None:
            raise InputError(f"cannot read {_shown(node)}. Put unusual column names in double quotes.")
        if kind in _ARITHMETIC:
            return self._apply(_ARITHMETIC[kind], self._number(left), self._number(right))
        if kind in _LOGIC:
            return self._apply(_LOGIC[kind], self._truth(left), self._truth(right))
        if isinstance(node, exp.DPipe):
            return self._joined([left, right], "", skipping=False)
        if isinstance(node, exp.Like | exp.ILike):
            pieces = ({"%": ".*", "_": "."}.get(one, rf"\x{{{ord(one):x}}}") for one in _quoted(right, "LIKE"))
            found = self._text(left).str.contains(f"(?s{'i' * (kind is exp.ILike)})^{''.join(pieces)}$")
            return ~found if node.args.get("negate") else found
        if kind in (exp.EQ, exp.NEQ):
            equal = next(iter(self._equal(left, [right])))
            return equal if kind is exp.EQ else ~equal
        if isinstance(node, exp.Is) and isinstance(right, exp.Null):
            return self._value(left, self._may_be_text(left)).is_null()
        if kind in _COMPARISONS:
            return self._apply(_COMPARISONS[kind], *map(self._compared([left, right]), (left, right)))
        raise InputError(f"cannot read {_shown(node)}. Put unusual column names in double quotes.")

    def _equal(self, node: exp.Expr, others: Sequence[exp.Expr]) -> Iterable[pl.Series]:
        read = self._compared([node, *others])
        self.tested += [(node.name, one.this) for one in others if isinstance(node, exp.Column) and one.is_string]
        values = read(node)
        return (values == read(other) for other in others)

    def _branch(self, node: exp.Expr, as_text: bool) -> pl.Series:
        return self._text(node) if as_text else self._value(node, False)

    def _case(self, node: exp.Case, as_text: bool) -> pl.Series:
        branches = node.args["ifs"][::-1]
        tests = [branch.this for branch in branches]
        chosen = self._branch(node.args.get("default") or exp.Null(), as_text)
        truths = self._equal(node.this, tests) if node.this else map(self._truth, tests)
        for truth, branch in zip(truths, branches, strict=True):
            chosen = self._apply(_if, truth, self._branch(branch.args["true"], as_text), chosen)
        return chosen

    def _cast(self, node: exp.Cast) -> pl.Series:
        if _written_as_text(node):
            return self._text(node.this)
        if not node.to.is_type(*exp.DataType.NUMERIC_TYPES, "boolean"):
            raise InputError(f"CAST makes TEXT, DOUBLE, INT or BOOLEAN, and not {node.to.sql()}.")
        is_text, strict = self._may_be_text(node.this), not isinstance(node, exp.TryCast)
        numbers = self._parsed(self._text(node.this), strict) if is_text else self._number(node.this)
        if node.to.is_type("boolean"):
            return numbers != 0
        return numbers.abs().floor() * numbers.sign() if node.to.is_type(*exp.DataType.INTEGER_TYPES) else numbers

    def _parsed(self, text: pl.Series, strict: bool) -> pl.Series:
        """With the decimal mark of each row's own file."""
        parts = [table.respell(part) for table, part in zip(self.stack.tables, self.stack.divided(text), strict=True)]
        numbers, unreadable = parse_numbers(pl.concat(parts))
        if strict and unreadable.any():
            raise InputError(f'"{text.filter(unreadable)[0][:60]}" is no number. TRY_CAST makes such text missing.')
        return numbers

    def _call(self, node: exp.Window | exp.Anonymous, as_text: bool) -> pl.Series:
        name, arguments = function_name(node), node.expressions
        if isinstance(node, exp.Window) or name in windows.OF_MANY_ROWS:
            return self._window(node)
        if name == "IF":
            return self._apply(_if, self._truth(arguments[0]), *(self._branch(one, as_text) for one in arguments[1:]))
        if name in _CHOICES:
            as_text = as_text and self._is_text([node]) if name in ("GREATEST", "LEAST") else as_text
            values = (self._branch(one, as_text) for one in arguments)
            return reduce(lambda first, second: self._apply(_CHOICES[name], first, second), values)
        if name in _JOINS:
            separator = _quoted(arguments[0], name) if name == "CONCAT_WS" else ""
            return self._joined(arguments[name == "CONCAT_WS" :], separator, skipping=True)
        readers: dict[str, Callable[[exp.Expr], Any]] = {"n": self._number, "t": self._text}
        kinds = zip(SCALAR[name].takes.lower(), arguments, strict=False)
        given = [_quoted(one, name) if kind == "q" else readers[kind](one) for kind, one in kinds]
        if name == "REPLACE" and given[1]:
            text, old, new = cast(tuple[pl.Series, str, str], given)
            self._require_length(
                _lengths(text) + text.str.count_matches(old, literal=True) * float(len(new) - len(old))
            )
        return self._apply(SCALAR[name].formula, *given)

    def _joined(self, nodes: Sequence[exp.Expr], separator: str, skipping: bool) -> pl.Series:
        def join(first: pl.Series, second: pl.Series) -> pl.Series:
            self._require_length(_lengths(first) + _lengths(second) + len(separator))
            return self._apply(
                lambda *both: pl.concat_str(both, separator=separator, ignore_nulls=skipping), first, second
            )

        def either(first: pl.Series, second: pl.Series) -> pl.Series:
            return join(first, second).set(first.is_null() & second.is_null(), None)

        joined = reduce(either, map(self._text, nodes))
        return joined.fill_null("") if skipping else joined

    def _window(self, node: exp.Window | exp.Anonymous) -> pl.Series:
        call = node.this if isinstance(node, exp.Window) else node
        name, clauses = function_name(call), node.args if isinstance(node, exp.Window) else {}
        if name not in windows.OF_MANY_ROWS or clauses.get("spec") or clauses.get("alias"):
            raise InputError("a window is like AVG(x) OVER (PARTITION BY a ORDER BY b), with no frame.")
        order = [
            windows.Ordering(
                self._compared([one.this])(one.this), bool(one.args.get("desc")), not one.args["nulls_first"]
            )
            for one in (clauses["order"].expressions if clauses.get("order") else [])
        ]
        if not order and name in ("RANK", "DENSE_RANK", "LAG", "LEAD"):
            raise InputError(f"{name} needs an order, as in OVER (ORDER BY x).")
        parts = [
            self._text(one) if isinstance(one, exp.Column) else self._key(one)
            for one in clauses.get("partition_by") or []
        ]
        first, *settings = call.expressions or [exp.Star()]
        distinct = isinstance(first, exp.Distinct) and len(first.expressions) == 1 and not order
        first = first.expressions[0] if distinct else first
        if isinstance(first, exp.Star) and name in ("COUNT", *windows.RANKS):
            values = self._constant(1.0)
        else:
            values = self._key(first) if name in {"COUNT", *windows.PICKS} else self._number(first)
        if distinct:
            seen = pl.DataFrame({str(place): one for place, one in enumerate([values, *parts])}).to_struct()
            values = values.set(~seen.is_first_distinct(), None)
        return _plain(windows.over(name, values, list(map(_literal, settings)), parts, order))

    def _key(self, node: exp.Expr) -> pl.Series:
        return self._text(node) if self._is_text([node]) else self._number(node)

    def _require_length(self, lengths: pl.Series) -> None:
        if (lengths > MAX_TEXT_LENGTH).any():
            raise InputError(f"it makes text longer than the limit of {MAX_TEXT_LENGTH:,} characters.")
        self._require_room(lengths.sum())

    def _require_room(self, size: Any) -> None:
        if size > self.room:
            raise InputError("the derived columns would take more than the limit of 1 GB.")


def _if(truth: pl.Expr, then: pl.Expr, otherwise: pl.Expr) -> pl.Expr:
    return pl.when(truth).then(then).otherwise(otherwise)


def _plain(values: pl.Series) -> pl.Series:
    return values.cast(pl.Float64).fill_nan(None) if values.dtype.is_numeric() else values


def _lengths(text: pl.Series) -> pl.Series:
    return text.str.len_chars().fill_null(0).cast(pl.Float64)


def _check_call(node: exp.Anonymous) -> None:
    name = function_name(node)
    if name not in FUNCTIONS:
        raise InputError(f"no function {name}. {suggestion(name, sorted(FUNCTIONS))}")
    fewest, most = _ARGUMENTS.get(name, (1, 1))
    if not fewest <= len(node.expressions) <= most:
        raise InputError(f"{name} cannot take {len(node.expressions)} arguments.")
    # It would be unclear whether the inner one is worked out within the outer one's partitions.
    outer = node.parent.parent if isinstance(node.parent, exp.Window) and node.arg_key == "this" else node.parent
    while outer is not None and name in windows.OF_MANY_ROWS:
        if isinstance(outer, exp.Window) or function_name(outer) in windows.OF_MANY_ROWS:
            raise InputError(f"{name} stands inside another window or aggregate. Derive it first, as a column.")
        outer = outer.parent


def _sources(node: exp.Expr) -> list[exp.Expr]:
    """The terms whose values can come out of this one unchanged, and so decide its type."""
    name = function_name(node)
    if isinstance(node, exp.Paren | exp.Window):
        inner = [node.this]
    elif isinstance(node, exp.Case):
        inner = [*(branch.args["true"] for branch in node.args["ifs"]), *filter(None, [node.args.get("default")])]
    elif name in _CHOICES or name == "IF":
        inner = node.expressions[name == "IF" :]
    elif name in windows.PICKS:
        inner = node.expressions[:1]
    else:
        return [node]
    return [source for one in inner for source in _sources(one)]


def _written_as_text(node: exp.Expr) -> bool:
    if isinstance(node, exp.Cast):
        return bool(node.to.is_type(*exp.DataType.TEXT_TYPES))
    name = function_name(node)
    return (
        node.is_string or isinstance(node, exp.DPipe) or name in _JOINS or (name in SCALAR and SCALAR[name].gives_text)
    )


def _literal(node: exp.Expr) -> float | str | None:
    if isinstance(node, exp.Null) or node.is_string:
        return node.this if node.is_string else None
    if not re.fullmatch(r"-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text := node.sql(), re.ASCII):
        raise InputError(f"expected a plain number or quoted text; got {_shown(node)}.")
    return float(text)


def _quoted(node: exp.Expr, name: str) -> str:
    if not node.is_string:
        raise InputError(f"{name} takes text in single quotes; got {_shown(node)}.")
    return str(node.this)


def _shown(node: exp.Expr) -> str:
    return re.sub("(?i)call:", "", node.sql())[:80]
