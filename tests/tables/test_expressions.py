"""Seeded random expressions, against SQLite."""

import math
import random
import sqlite3
from contextlib import closing, suppress

import polars as pl
import pytest
from pytest import approx

from upliftstudy import InputError
from upliftstudy.tables.reading import open_table
from upliftstudy.tables.stack import Stack
from upliftstudy.tables.steps.deriving import with_derived

ROWS = pl.DataFrame(
    {
        "id": range(8),
        "a": [3, -2, 0, None, 7, 3, -5, 1],
        "b": [0.5, 0.0, 0.0, 2.25, None, -1.5, 4.0, 0.5],
        "u": pl.Series([0, 1, 2, 200, 4, 0, 9, 1], dtype=pl.UInt8),
        "s": ["ab", "b-c", None, "Ab", " d ", "ab", "é-x-y", "c"],
    }
)
# SQLite divides whole numbers as such, so each quotient is made real for it. It also makes 1 / 0 missing.
FORMS = {
    "n": [
        *("({n} + {n})", "({n} - {n})", "({n} * {n})", "(1.0 * {n} / NULLIF({n}, 0))", "(- {n})", "ABS({n})"),
        *("SQRT({n})", "POWER({n}, 3)", "MOD({n}, 4)", "ROUND({n})", "FLOOR({n})", "SIGN({n})", "CAST({n} AS INT)"),
        *("COALESCE({n}, {n})", "NULLIF({n}, {n})", "CASE WHEN {b} THEN {n} ELSE {n} END", "({b} - {b})"),
        *("CASE {n} WHEN 0 THEN {n} WHEN 3 THEN {n} END", "(LENGTH({t}) - 7)", "(0.0 * {n} / 0)"),
    ],
    "b": [
        *("({n} > {n})", "({n} = {n})", "({n} <= {n})", "({b} AND {b})", "({b} OR {b})", "(NOT {b})", "({n} IS NULL)"),
        *("({n} BETWEEN {n} AND {n})", "({n} NOT IN ({n}, 3))", "({t} <> {t})", "({t} LIKE '%-_')"),
    ],
    "t": ["({t} || {t})", "SUBSTR({t}, 2, 3)", "TRIM({t})", "REPLACE({t}, 'b', 'xy')", "COALESCE({t}, {t})"],
}
LEAVES = {"n": ["a", "b", "u", "2", "0.25", "NULL"], "b": ["(a > 0)", "(u < 2)"], "t": ["s", "'ab'"]}
WINDOWS = [
    *(f"{name}({{n}}) OVER (PARTITION BY {{b}})" for name in ("SUM", "AVG", "MIN", "COUNT")),
    *(f"{name}({{n}}) OVER (ORDER BY {{n}} NULLS FIRST)" for name in ("SUM", "AVG", "MAX", "COUNT")),
    *(f"{name}() OVER (PARTITION BY {{b}} ORDER BY {{n}} DESC NULLS LAST)" for name in ("RANK", "DENSE_RANK")),
    *(
        f"{name} OVER (PARTITION BY s ORDER BY id DESC)"
        for name in ("LAG({n})", "LEAD({n}, 1, -1)", "FIRST_VALUE({n})")
    ),
    "SUM({b}) OVER () - SUM({b}) OVER (PARTITION BY s)",
]


def filled(form, draw, depth):
    first, *rest = form.split("{")
    terms = (draw.choice((FORMS if depth and draw.random() < 0.8 else LEAVES)[part[0]]) for part in rest)
    return first + "".join(filled(term, draw, depth - 1) + part[2:] for term, part in zip(terms, rest, strict=True))


def derived(sql):
    return with_derived(Stack([open_table(ROWS)]), {"y": sql})[0]


@pytest.mark.parametrize("seed", range(4))
def test_random_expressions_agree_with_sqlite(seed):
    draw = random.Random(seed)
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE t (id, a REAL, b REAL, u REAL, s)")
        database.executemany("INSERT INTO t VALUES (?, ?, ?, ?, ?)", ROWS.rows())
        for _ in range(40):
            sql = filled(draw.choice([*WINDOWS, *FORMS["n"], *FORMS["b"]]), draw, 2)
            expected = [value for (value,) in database.execute(f"SELECT {sql} FROM t ORDER BY id")]
            assert derived(sql).numbers("y").to_list() == approx(expected), sql


def test_a_jumble_of_tokens_gives_a_column_or_a_refusal():
    draw = random.Random(0)
    tokens = "a s 1 .5 1e 'x' ( ( ) ) , + - * || = . NULL CASE WHEN THEN END AS IS IN NOT OVER DISTINCT CAST( INT ;"
    tokens = [*tokens.split(), "date", "SUM(", "LAG(", "LEFT(", "IF(", "ORDER BY", "LIKE", "BETWEEN", "AND"]
    for _ in range(1500):
        with suppress(InputError):
            assert len(derived(" ".join(draw.choices(tokens, k=draw.randint(1, 6)))).labels("y")) == ROWS.height


def test_any_name_is_a_column_and_a_quotient_may_be_infinite():
    table = Stack([open_table(pl.DataFrame({"^d$": [1], "date": [2], "set": [3], "*": [4]}))])
    found, _ = with_derived(table, {"y": '"^d$" + date + set + "*"', "^z$": "y / 0"})
    assert (found.numbers("y")[0], found.numbers("^z$")[0]) == (10, math.inf)
