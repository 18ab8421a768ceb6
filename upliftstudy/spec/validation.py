"""Pydantic's findings, reworded for the person who wrote the file."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from upliftstudy.errors import suggestion
from upliftstudy.spec.source import Place, Source, value_at
from upliftstudy.spec.statistic import KINDS, Statistic

Model = TypeVar("Model", bound=BaseModel)

_EXPECTED = {
    "model_type": "keys and values",
    "model_attributes_type": "keys and values",
    "dict_type": "keys and values",
    "list_type": "a list",
    "tuple_type": "a list",
    "string_type": "text",
    "float_type": "a number",
    "float_parsing": "a number, with a decimal point",
    "int_type": "a whole number",
    "int_parsing": "a whole number",
    "int_from_float": "a whole number",
}


def validate(model: type[Model], values: Any, source: Source) -> Model | None:
    """The model, or None after adding each of its faults to the source."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        reported: set[Place] = set()
        for detail in error.errors(include_url=False):
            place, owners = _follow(model, values, detail)
            if place not in reported or detail["type"] == "value_error":  # A union fails once for each member.
                reported.add(place)
                source.add_fault(place, _describe(detail, place, owners))
        return None


def validated(model: type[Model], source: Source) -> Model:
    result = validate(model, source.values, source)
    source.refuse_faults()
    assert result is not None
    return result


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, Statistic):
        yield from KINDS.values()
    elif isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)


def _follow(model: type[BaseModel], values: Any, detail: ErrorDetails) -> tuple[Place, list[type[BaseModel]]]:
    """The error's place in the document, without the names of union members, and the models that own its last key."""
    place: Place = ()
    owners = current = [model]
    for index, step in enumerate(detail["loc"]):
        here = value_at(values, place)
        last = index == len(detail["loc"]) - 1
        if isinstance(here, Mapping) and (kind := KINDS.get(str(here.get("kind")))) in current:
            current = [kind]
        if (
            (isinstance(here, Mapping) and step in here)
            or (isinstance(here, list | tuple) and isinstance(step, int))
            or (last and detail["type"] == "missing")
        ):
            place, owners = (*place, step), current
            fields = [one.model_fields[str(step)] for one in current if step in one.model_fields]
            current = [inner for field in fields for inner in _models_in(field.annotation)] if fields else current
    return place, owners


def _describe(detail: ErrorDetails, place: Place, owners: list[type[BaseModel]]) -> str:
    kind, given, context = detail["type"], detail["input"], detail.get("ctx", {})
    keys = [step for step in place if isinstance(step, str)]
    here = f"{'.'.join(keys)}: " if keys else ""
    above = f"{'.'.join(keys[:-1])}: " if keys[:-1] else ""
    if kind == "extra_forbidden":
        known = [field.alias or name for owner in owners for name, field in owner.model_fields.items()]
        return f'{above}unknown key "{place[-1]}". {suggestion(place[-1], known)}'
    if kind == "missing" and place and isinstance(place[-1], str):
        description = getattr(owners[0].model_fields.get(place[-1]), "description", None) if owners else None
        return f'{above}"{place[-1]}" is required. {description or ""}'.strip()
    if kind == "union_tag_invalid":
        known = context["expected_tags"].replace("'", "").split(", ")
        return f'{here}"{context["tag"][:80]}" is not a kind that can stand here. {suggestion(context["tag"], known)}'
    if kind == "union_tag_not_found":
        return f'{here}"kind" is required.'
    if kind == "value_error":
        message = str(context["error"])
        return here + message + ("" if message.endswith((".", "?")) else ".")
    shown = "nothing" if given is None else repr(given)[:60]
    if kind == "literal_error":
        known = context["expected"].replace("'", "").replace(" or ", ", ").split(", ")
        return f"{here}{shown} is not allowed. {suggestion(given, known)}"
    if kind in _EXPECTED:
        return f"{here}expected {_EXPECTED[kind]}; got {shown}."
    return f"{here}{detail['msg'].replace('Input should', 'must').replace(' after validation', '')}; got {shown}."
