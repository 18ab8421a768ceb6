"""From an expression's text to its tree."""

import re

from sqlglot import Dialect, exp
from sqlglot.errors import SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

from upliftstudy.errors import InputError

MAX_DEPTH = 12
MAX_OPERATORS = 100
CALL = "call:"
"""Stands before each function's name, so that sqlglot leaves the call as it was written."""
_KEYWORDS = frozenset(
    """AND AS ASC BETWEEN BY CASE CAST DESC DISTINCT ELSE END FALSE ILIKE IN IS LIKE NOT NULL NULLS OR OVER THEN TRUE
    TRY_CAST WHEN""".split()  # noqa: SIM905
)
_REFUSED = dict.fromkeys(
    ("SELECT", "FROM", "VALUES", "WITH"),
    "starts a subquery, and an expression may read nothing but its table. Use a window, as in AVG(x) OVER (PARTITION "
    "BY model). If that is a column's name, put it in double quotes.",
) | dict.fromkeys(
    ("REGEXP", "RLIKE", "SIMILAR TO", "PRECEDING", "FOLLOWING"),
    "is not allowed, since its cost has no bound. Use LIKE, or a whole partition.",
)
_SIGNS = {"+", "-", "*", "/", "%", "=", "==", "<>", "!=", "<", "<=", ">", ">=", "||"}


def parsed(sql: str) -> exp.Expr:
    dialect = Dialect()
    dialect.NULL_ORDERING = "nulls_are_last"  # A missing value wins no ranking.
    try:
        tokens = dialect.tokenize(sql)
        _rewrite(tokens)
        tree = dialect.parser().parse(tokens, sql)[0]
    except (SqlglotError, RecursionError) as error:
        near = next((f' near "{one["highlight"]}"' for one in getattr(error, "errors", []) if one["highlight"]), "")
        raise InputError(
            f"it cannot be read{near}. Put text in single quotes, and unusual column names in double quotes."
        ) from error
    if tree is None or isinstance(tree, exp.Alias):  # SQL takes `2 x` for 2, renamed x.
        raise InputError("an operator is missing before its last word. Put a name with spaces in double quotes.")
    return tree


def _rewrite(tokens: list[Token]) -> None:
    """Refuse what is past the limits, and make a name of each word that is not ours, be it SQL's `date` or `set`."""
    words = ["" if one.token_type in (TokenType.STRING, TokenType.IDENTIFIER) else one.text.upper() for one in tokens]
    depth = 0
    for token, before, word, after in zip(tokens, ["", *words], words, [*words[1:], ""], strict=False):
        depth += (word in ("(", "CASE")) - (word in (")", "END"))
        if depth > MAX_DEPTH:
            raise InputError("it is nested past the limit. Derive its parts as columns of their own.")
        if token.comments:
            raise InputError("it may have no comments. Write - -x for a double minus.")
        if word in _REFUSED and before != "DISTINCT":
            raise InputError(f"{word} {_REFUSED[word]}")
        if re.fullmatch(r"[^\W\d]\w*", word) and word not in {*_KEYWORDS, *_REFUSED} and before not in ("AS", "NULLS"):
            is_call = after == "("
            token.token_type = TokenType.VAR if is_call else TokenType.IDENTIFIER
            token.text = CALL + word if is_call else token.text
        elif word and word not in {*_SIGNS, "(", ")", ",", "."} and not word[0].isalnum():
            raise InputError(f"cannot read {word[:30]}. Put text in single quotes, and unusual names in double quotes.")
    if (
        sum(word in {*_SIGNS, "AND", "OR", "NOT", "IS", "IN", "LIKE", "ILIKE", "BETWEEN"} for word in words)
        > MAX_OPERATORS
    ):
        raise InputError(f"it has more operators than the limit of {MAX_OPERATORS}. Derive its parts one by one.")


def function_name(node: exp.Expr) -> str:
    """That of a call, and else nothing."""
    return node.name.removeprefix(CALL) if isinstance(node, exp.Anonymous) else ""
