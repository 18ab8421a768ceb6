"""Which SQL may reach Polars. Its parser opens the files that a subquery names, so the text is judged first."""

import re
from dataclasses import dataclass

from upliftstudy.errors import InputError, suggestion

MAX_DEPTH = 12
MAX_OPERATORS = 100
"""Polars takes time cubic in the length of a chain to parse it."""
MAX_EXPANSION = 200_000
_OF_MANY_ROWS = frozenset(
    """AVG COUNT MAX MEDIAN MIN QUANTILE_CONT STDDEV SUM VARIANCE
    DENSE_RANK FIRST_VALUE LAG LEAD RANK ROW_NUMBER""".split()  # noqa: SIM905
)
FUNCTIONS = _OF_MANY_ROWS | frozenset(
    """ABS CBRT CEIL CEILING EXP FLOOR LN LOG2 LOG10 LOG1P MOD PI POW POWER ROUND SIGN SQRT
    CAST TRY_CAST COALESCE GREATEST IF IFNULL LEAST NULLIF
    CONCAT CONCAT_WS ENDS_WITH LEFT LENGTH LOWER LTRIM REPLACE RIGHT RTRIM SPLIT_PART STARTS_WITH
    STRPOS SUBSTR TRIM UPPER""".split()  # noqa: SIM905
)
_SUBQUERY = {"SELECT", "FROM", "TABLE", "VALUES", "WITH"}
_UNBOUNDED = {"REGEXP", "RLIKE", "SIMILAR", "PRECEDING", "FOLLOWING"}
_SEPARATORS = {",", "AND", "OR", "WHEN", "THEN", "ELSE"}
_PREDICATES = {"BETWEEN", "IS", "IN", "LIKE", "ILIKE"}
_BEFORE_BRACKETS = {*_SEPARATORS, *_PREDICATES, "NOT", "CASE", "OVER", "BY", "DISTINCT"}
# Only what every SQL lexer reads alike: no comments, escapes, prefixed strings or other quotes.
_TOKEN = re.compile(
    r"""'(?:[^'\\]|'')*' | "[^"\\]+"(?!") | (?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?(?![\w'"]) | [^\W\d]\w*+(?!['"])
    | <=(?!>) | >= | <> | != | \|\| | -(?!-) | /(?![*/]) | [+*%=<>(),]""",
    re.VERBOSE,
)


def checked_tokens(sql: str) -> list[str]:
    """The expression's tokens, if it reads only its table at a bounded cost."""
    tokens = _TOKEN.findall(sql)
    words = [token.upper() for token in tokens]
    for word in _SUBQUERY.intersection(words):
        raise InputError(
            f"{word} starts a subquery, and an expression may read nothing but its table. Use a window, as in "
            "AVG(x) OVER (PARTITION BY model). If that is a column's name, put it in double quotes."
        )
    if stray := _TOKEN.sub(" ", sql).split():
        raise InputError(
            f"cannot read {stray[0][:30]}. Put text in single quotes and unusual column names in double quotes, "
            "with no comments or backslashes."
        )
    for word in _UNBOUNDED.intersection(words):
        raise InputError(f"{word} is not allowed, since its cost has no bound. Use LIKE, or a whole partition.")
    for word, following in zip(words, words[1:], strict=False):  # noqa: RUF007
        if following == "(" and re.match(r"""[\w"']""", word) and word not in FUNCTIONS | _BEFORE_BRACKETS:
            raise InputError(f"no function {word}. {suggestion(word, sorted(FUNCTIONS))}")
    _limit_expansion(words)
    if sum(word in ("AND", "OR", "NOT") or word[0] in "+-*/%|=<>!" for word in words) > MAX_OPERATORS:
        raise InputError(f"it has more operators than the limit of {MAX_OPERATORS}. Derive its parts one by one.")
    return tokens


@dataclass
class _Group:
    """What stands between two brackets, or between CASE and END."""

    opener: str = ""
    finished: int = 0
    term: int = 0
    items: int = 1
    in_between: bool = False


def _limit_expansion(words: list[str]) -> None:
    """Polars copies operands as it parses, so a short text can double itself many times. This bounds that."""
    groups = [_Group()]
    for place, word in enumerate(words):
        group = groups[-1]
        if word == "(":
            opener = words[place - 1] if place else ""
            # Polars would work the inner one out within the outer one's partitions.
            if opener in _OF_MANY_ROWS and any(outer.opener in {*_OF_MANY_ROWS, "OVER"} for outer in groups):
                raise InputError(f"{opener} stands inside another window or aggregate. Derive it first, as a column.")
            groups.append(_Group(opener))
        elif word == "CASE":
            groups.append(_Group("" if words[place + 1 : place + 2] == ["WHEN"] else "CASE"))
        elif word in (")", "END") and len(groups) > 1:
            groups.pop()
            if group.opener == "REPLACE" and not re.fullmatch(r",'.?'", "".join(words[place - 2 : place])):
                raise InputError("REPLACE may put in one character, or none. To rename values, use CASE.")
            copies = group.items if group.opener == "CASE" else 4 if group.opener in FUNCTIONS else 1
            groups[-1].term *= group.items if group.opener == "IN" else 1
            groups[-1].term += (group.finished + group.term) * copies
        elif word == "AND" and group.in_between:
            group.in_between = False
        elif word in _SEPARATORS:
            group.finished, group.term, group.items = group.finished + group.term, 0, group.items + 1
        else:
            group.in_between |= word == "BETWEEN"
            group.term = group.term * (4 if word in _PREDICATES else 1) + 1
        if len(groups) > MAX_DEPTH + 1 or groups[-1].finished + groups[-1].term > MAX_EXPANSION:
            raise InputError("it is nested past the limit. Derive its parts as columns of their own.")
