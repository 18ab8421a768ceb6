"""LaTeX source as nested lists of tokens, with the file's own simple macros expanded."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import accumulate
from typing import NamedTuple, TypeAlias

from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream, LatexWalkerError

from upliftstudy.errors import InputError
from upliftstudy.tables.documents.listed import MAX_NESTING, require_within

Tree: TypeAlias = list["str | Tree"]
"""A token is one character or one macro. A list is a group in braces, or an environment."""

MAX_EXPANSION = 200_000
EXPANSION_PER_TOKEN = 50
"""Macros may add `MAX_EXPANSION` tokens, and so many more for each token of the table that has been read."""
MAX_DEFINITION = 20_000
_DEFINITION = re.compile(
    r"\\(?P<how>(?:re)?newcommand|providecommand|DeclareRobustCommand|newrobustcmd|DeclareMathOperator|[egx]?def)\*?"
    r"\s*\{?\s*(?P<name>\\[A-Za-z@]+)\s*\}?\s*"
    r"(?:\[(?P<count>\d)\]\s*(?:\[(?P<default>[^\]]{0,200})\])?|(?P<numbered>(?:#\d)+))?\s*(?=\{)"
)
_BRACE = re.compile(r"\\(?:begin|end)\b|\\.|[{}]", re.DOTALL)
_DEPTHS = {"{": 1, "}": -1, "\\begin": 1, "\\end": -1}


def group_at(source: str, start: int, longest: int = MAX_DEFINITION) -> str:
    """What the braces that open there hold. Nothing, if they do not close in time."""
    depth = 0
    for brace in _BRACE.finditer(source, start, start + longest):
        depth += (brace[0] == "{") - (brace[0] == "}")
        if not depth:
            return source[start + 1 : brace.start()]
    return ""


def tokens_of(source: str) -> Iterator[str]:
    depths = accumulate(_DEPTHS.get(brace, 0) for brace in _BRACE.findall(source))
    require_within(max(depths, default=0), MAX_NESTING, "levels of braces")
    walker, place = LatexWalker(source), 0
    with suppress(LatexWalkerEndOfStream):
        while True:
            try:
                token = walker.get_token(place, environments=False)
            except (LatexWalkerError, IndexError):
                if place >= len(source.rstrip()):
                    return
                raise InputError(f'its LaTeX cannot be read at "{source[place : place + 30].strip()}".') from None
            place = token.pos + token.len
            if token.pre_space:
                yield " "
            if token.tok == "macro":
                yield f"\\{token.arg}"
            elif token.tok == "specials":
                yield token.arg.specials_chars
            elif token.tok != "comment":
                yield "$" if token.tok.startswith("mathmode") else token.arg


class Macro(NamedTuple):
    arguments: int
    default: str | None
    body: int
    """Where it opens in the source."""


class Macros:
    """The definitions in a file. A table sees the last one above it."""

    def __init__(self, source: str) -> None:
        self._source, self._defined = source, dict[str, list[Macro]]()
        for found in _DEFINITION.finditer(source):
            if found["how"] != "providecommand" or found["name"] not in self._defined:
                count = int(found["count"] or 0) or len(found["numbered"] or "") // 2
                self._defined.setdefault(found["name"], []).append(Macro(count, found["default"], found.end()))
        self._tokens = cache(lambda body: list(tokens_of(group_at(source, body))))

    def _find(self, token: str, place: int) -> Macro | None:
        definitions = self._defined.get(token, [])
        earlier = bisect_left(definitions, place, key=lambda macro: macro.body)
        return definitions[earlier - 1] if earlier else None

    def expanded(self, source: str, place: int) -> Iterator[str]:
        """Tokens are read only as they are needed, so a macro that never ends is refused at once."""
        unread, pending, allowed = tokens_of(source), list[str](), MAX_EXPANSION

        def take() -> str:
            nonlocal allowed
            if pending:
                return pending.pop()
            allowed = min(allowed + EXPANSION_PER_TOKEN, MAX_EXPANSION)
            return next(unread, "")

        def until(closing: str) -> list[str]:
            taken, depth = [], 0
            while (token := take()) and (depth or token != closing):
                depth += (token == "{") - (token == "}")
                taken.append(token)
            return taken

        def argument(default: str | None) -> list[str]:
            while (token := take()) == " ":
                pass
            if default is None:
                return until("}") if token == "{" else [token]
            if token == "[":
                return until("]")
            pending.append(token)
            return list(tokens_of(default))

        while token := take():
            if token[0] != "\\" or (macro := self._find(token, place)) is None:
                yield token
                continue
            given = [argument(None if number else macro.default) for number in range(macro.arguments)]
            body, made = iter(self._tokens(macro.body)), list[str]()
            for piece in body:
                number = next(body, "") if piece == "#" else ""
                made += given[int(number) - 1] if "1" <= number <= str(len(given)) and len(number) == 1 else [piece]
                if len(made) > allowed:
                    break
            if (allowed := allowed - len(made) - 1) < 0:
                raise InputError(f"the macro {token} expands past the limit of {MAX_EXPANSION:,} tokens.")
            pending += reversed(made)


def tree_of(tokens: Iterator[str]) -> Tree:
    """An environment becomes a group that opens with its name, as in \\begin:tabular."""
    open_groups: list[Tree] = [[]]
    for token in tokens:
        if token in ("{", "\\begin"):
            open_groups[-1].append(group := list["str | Tree"]([] if token == "{" else [f"\\begin:{_name(tokens)}"]))
            open_groups.append(group)
            require_within(len(open_groups), MAX_NESTING, "levels of braces")
        elif token in ("}", "\\end"):
            if len(open_groups) == 1:
                raise InputError("its braces do not match.")
            open_groups.pop()
            if token == "\\end":
                _name(tokens)
        else:
            open_groups[-1].append(token)
    if len(open_groups) > 1:
        raise InputError("its braces do not match.")
    return open_groups[0]


def _name(tokens: Iterator[str]) -> str:
    return "".join(iter(lambda: next(tokens, "}"), "}")).lstrip("{ ")
