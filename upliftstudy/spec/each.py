"""`each`: a claim that must hold in every combination of some choices."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias

from pydantic import BaseModel, BeforeValidator, TypeAdapter

from upliftstudy.errors import InputError, listing, suggestion
from upliftstudy.spec.base import Name
from upliftstudy.spec.source import Place
from upliftstudy.spec.statistic import KINDS, Statistic
from upliftstudy.spec.where import Where, conditions, describe

BY = "by"
_FIXED = ("id", "vary", "each", "group", "about")
_MERGED = ("where", "interval")
"""A choice for one of these replaces the keys that it names, and keeps the claim's others."""
_OF_A_COMBINATION = re.compile(r'^(claim ".*?) \(.*?\)": ', re.DOTALL)

Choices: TypeAlias = tuple[tuple[str, str], ...]
"""Each field, with the name of its choice. Until the table is read, `by` has an empty one."""


def _plain(value: Any) -> Any:
    """Python's models, arrays and tuples as the values that a file would hold."""
    if isinstance(value, BaseModel):
        fields = type(value).model_fields
        given = {fields[name].alias or name: item for name, item in value if name in {"kind", *value.model_fields_set}}
        return _plain(given)
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if hasattr(value, "tolist") or hasattr(value, "to_list"):
        return _plain(value.tolist() if hasattr(value, "tolist") else value.to_list())
    return [_plain(item) for item in value] if isinstance(value, list | tuple | range) else value


def _words(choice: Any) -> str:
    if isinstance(choice, dict):
        return ", ".join(f"{key} {_words(item)}" for key, item in choice.items()) or "none"
    if isinstance(choice, list):
        return " ".join(map(_words, choice)) or "none"
    return str(choice).lower() if choice is None or isinstance(choice, bool) else str(choice)


def meanings_of(field: str, choices: Mapping[str, Any]) -> dict[str, str]:
    """Of the choices whose names the author made up, since a name such as "all" could hide a filter."""
    return {name: _meaning(field, choice) for name, choice in choices.items() if name != _words(choice)}


def _meaning(field: str, choice: Any) -> str:
    if field == "where" and isinstance(choice, dict):
        return describe(conditions(TypeAdapter(Where).validate_python(choice))) or "no further filter"
    return _words(choice)


def named_choices(given: Any) -> dict[str, Any]:
    """A list of columns for `by`, and for every other field its choices by name."""
    if not isinstance(given := _plain(given), dict):
        raise InputError('expected fields, each with its choices, as in "each: {metric: [qini, auuc], by: family}"')
    found: dict[str, Any] = {}
    for field, choices in given.items():
        listed = [choices] if isinstance(choices, str | int | float) else choices
        if not listed or not isinstance(listed, list | dict):
            raise InputError(f'"{field}" has no choices. List them, or name them in a mapping')
        if field == BY and not (isinstance(listed, list) and all(isinstance(name, str) and name for name in listed)):
            raise InputError('"by" names a column. To choose among its values, filter it with "where"')
        names = list(listed) if isinstance(listed, dict) else [_words(choice) for choice in listed]
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise InputError(f'"{field}" has {listing(repeated)} twice')
        found[field] = listed if field == BY or isinstance(listed, dict) else dict(zip(names, listed, strict=True))
    return found


Each: TypeAlias = Annotated[
    dict[Name, Any],
    BeforeValidator(named_choices, json_schema_input_type=dict[str, str | list[Any] | dict[str, Any]]),
]


def name_of(choices: Choices) -> str:
    return "/".join(name for _, name in choices if name)


@dataclass(frozen=True)
class Combinations:
    """The combinations of one claim, from its values as they were written."""

    values: Mapping[str, Any]
    each: dict[str, Any]
    paths: dict[str, tuple[str, ...]]
    """The keys that lead to each field other than `by`."""

    @classmethod
    def of(cls, values: Mapping[str, Any], claim_fields: list[str]) -> "Combinations":
        each = named_choices(values["each"])
        paths = {field: _path(field, values, each, claim_fields) for field in each if field != BY}
        if twice := [".".join(path) for path, count in Counter(paths.values()).items() if count > 1]:
            raise InputError(f"{listing(twice)} is varied twice")
        if both := [column for column in each.get(BY, ()) if column in paths]:
            raise InputError(f'{listing(both)} is both a field and the column of "by". Rename that with "derive"')
        return cls(values, each, paths)

    def __len__(self) -> int:
        return min(math.prod(len(self.each[field]) for field in self.paths), 2**31)

    def declared(self) -> dict[str, Any]:
        """The claim itself. A field that every choice replaces may be left out, so it takes the first by name."""
        replaced = [field for field, path in self.paths.items() if path[-1] not in _MERGED]
        return self._with({field: min(self.each[field]) for field in replaced})

    def combinations(self) -> Iterator[tuple[Choices, dict[str, Any]]]:
        for names in itertools.product(*([""] if field == BY else self.each[field] for field in self.each)):
            choices = tuple(zip(self.each, names, strict=True))
            values = self._with({field: name for field, name in choices if field != BY})
            yield choices, {key: value for key, value in values.items() if key != "each"}

    def _with(self, names: Mapping[str, str]) -> dict[str, Any]:
        values = dict(self.values)
        for field in sorted(names, key=lambda field: len(self.paths[field])):  # A whole goes in before its parts.
            values = _replaced(values, self.paths[field], self.each[field][names[field]])
        return values


def _path(field: str, values: Mapping[str, Any], each: Mapping[str, Any], claim_fields: list[str]) -> tuple[str, ...]:
    first, _, rest = field.partition(".")
    path = (first, rest) if first == "where" and rest else tuple(field.split("."))  # A column's name may hold dots.
    if first in _FIXED:
        raise InputError(f'"{first}" cannot vary within a claim. For several claims, use "vary"')
    if first in claim_fields:
        return path
    statistic = values.get("statistic")
    kind = KINDS.get(str(dict(statistic).get("kind"))) if isinstance(statistic, Mapping | Statistic) else None
    if kind is None or first in kind.model_fields or each.keys() & {"kind", "statistic"}:
        return ("statistic", *path)
    known = [BY, *kind.model_fields, *(name for name in claim_fields if name not in _FIXED)]
    name = kind.model_fields["kind"].default
    raise InputError(f'neither a claim nor kind "{name}" has a field "{first}". {suggestion(first, known)}')


def _replaced(holder: Any, path: tuple[str, ...], choice: Any) -> Any:
    fields = _fields(holder)
    if path[1:]:
        choice = _replaced(fields.get(path[0]), path[1:], choice)
    elif path[0] in _MERGED and isinstance(choice, dict):
        choice = _fields(fields.get(path[0])) | choice
    if isinstance(holder, Statistic) and type(holder) is not KINDS.get(holder.kind):
        return type(holder).model_validate(fields | {path[0]: choice})  # Its kind would not lead back to its class.
    return fields | {path[0]: choice}


def _fields(holder: Any) -> dict[str, Any]:
    if isinstance(holder, BaseModel):
        return {name: value for name, value in holder if name in {"kind", *holder.model_fields_set}}
    return dict(holder) if isinstance(holder, Mapping) else {}


def drop_repeated_faults(faults: list[tuple[Place, str]]) -> None:
    """Where many combinations have one fault, the first of them tells it."""
    first: dict[tuple[Place, str], tuple[Place, str]] = {}
    for place, message in faults:
        first.setdefault((place, _OF_A_COMBINATION.sub(r'\1": ', message)), (place, message))
    faults[:] = first.values()
