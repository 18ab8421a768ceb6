"""Where an expression uses a column as text. A file gives no types: 3.10 may be a label, or the number 3.1."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from upliftstudy.errors import InputError

_KEYWORDS = frozenset(
    """AND AS ASC BETWEEN BY CASE DESC DISTINCT ELSE END FALSE FIRST ILIKE IN IS LAST LIKE NOT NULL NULLS OR ORDER OVER
    PARTITION THEN TRUE WHEN""".split()  # noqa: SIM905
)
_JOINING = "CONCAT|CONCAT_WS|STARTS_WITH|ENDS_WITH|STRPOS"
_OF_TEXT = "LEFT|LENGTH|LOWER|LTRIM|REPLACE|RIGHT|RTRIM|SPLIT_PART|SUBSTR|TRIM|UPPER"
_COMPARED = "(?:[<>]?=|<>?|>|!=)"
# The function or clause that holds a column, then its neighbours, with @ for itself and ' for any quoted text.
_AS_TEXT = re.compile(
    rf"""^:@$ | \|\|\ @ | @\ \|\| | '\ {_COMPARED}\ @ | @\ {_COMPARED}\ ' | CASE\ @\ WHEN\ '
    | @\ (?:NOT\ )?(?:I?LIKE|IN\ \(\ '|BETWEEN\ ') | @\ AS\ (?:TEXT|VARCHAR|STRING)
    | ^(?:{_JOINING}|PARTITION|CHOICE):.*(?:[(,]|BY|THEN|ELSE)\ @\ (?:[),]|ORDER|WHEN|ELSE|END)
    | ^(?:{_OF_TEXT}):.*\(\ @\ [),] | ^NULLIF:.*@\ ,\ '""",
    re.VERBOSE,
)


@dataclass
class _Group:
    opener: str


@dataclass(frozen=True)
class Use:
    place: int
    column: str
    as_text: bool
    equal_to: list[str]
    """The quoted texts that it is tested for."""


def uses(tokens: Sequence[str]) -> list[Use]:
    shapes = ["'" if token.startswith("'") else token.upper() for token in tokens]
    groups, held = [_Group("")], {}
    for place, (shape, before) in enumerate(zip(shapes, ["", *shapes], strict=False)):
        if shape in ("(", "CASE"):
            groups.append(_Group(before if shape == "(" else shape))
        elif shape in (")", "END") and len(groups) > 1:
            groups.pop()
        elif shape in ("PARTITION", "ORDER"):
            groups[-1] = _Group(shape)
        elif shape == "'" and (before in ("THEN", "ELSE") or groups[-1].opener in ("COALESCE", "IFNULL")):
            groups[-1].opener = "CHOICE"  # One of its results is text, so all are.
        elif _is_name(shape) and shapes[place + 1 : place + 2] != ["("] and before != "AS":
            held[place] = groups[-1]
    _refuse_alias(shapes)
    found = []
    for place, group in held.items():
        around = " ".join([*shapes[max(place - 2, 0) : place], "@", *shapes[place + 1 : place + 5]])
        tested = re.match(r"(?:=|<>|!=) '(?! \|)|(?:NOT )?IN \((?: ' [,)])+", " ".join(shapes[place + 1 :]))
        quoted = tokens[place + 1 : place + 1 + len(tested[0].split())] if tested else []
        texts = [token[1:-1].replace("''", "'") for token in quoted if token.startswith("'")]
        found.append(Use(place, tokens[place].strip('"'), bool(_AS_TEXT.search(f"{group.opener}:{around}")), texts))
    return found


def _is_name(shape: str) -> bool:
    return bool(re.match(r'"|[^\W\d]', shape)) and shape not in _KEYWORDS


def _refuse_alias(shapes: Sequence[str]) -> None:
    """SQL takes `2 x` for 2, renamed x."""
    if len(shapes) > 1 and (_is_name(shapes[-1]) or shapes[-1] == "'"):
        before = shapes[-2]
        if _is_name(before) or re.match(r"[)'\d.]|(AS|END|NULL|TRUE|FALSE)$", before):
            raise InputError("an operator is missing before its last word. Put a name with spaces in double quotes.")
