"""Command-line flags: those that follow from a model's fields, and the rule against giving one twice."""

import inspect
from collections import Counter
from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeVar, get_origin

import typer
from pydantic import BaseModel
from pydantic.fields import FieldInfo
from typer.core import TyperCommand, TyperOption

from upliftstudy.errors import InputError
from upliftstudy.spec.roles import Flag

Command = TypeVar("Command", bound=Callable[..., None])
_FIRST = ("treatment", "outcome", "scores")


class OnceOnly(TyperCommand):
    """Refuses a second value for a flag that takes one. Typer would keep the last in silence."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(given).items():
            if count > 1 and isinstance(option, TyperOption) and not (option.multiple or option.is_flag):
                raise InputError(f"{option.opts[0]} takes one value, but was given {count} times.")
        return super().parse_args(ctx, args)


def _parameter(name: str, field: FieldInfo) -> inspect.Parameter:
    flag = next((marker for marker in field.metadata if isinstance(marker, Flag)), Flag())
    repeats, closed = field.default == [], field.annotation is bool or get_origin(field.annotation) is Literal
    kind: Any = field.annotation if closed else list[str] | None if repeats else str | None
    option = typer.Option(
        flag.name or f"--{name.replace('_', '-')}",
        metavar=None if closed else flag.metavar,
        help=f"{field.description}{' Repeats.' * repeats}",
    )
    default = field.default if closed else None
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option])


def with_flags_of(model: type[BaseModel], shared: Callable[..., None] | None = None) -> Callable[[Command], Command]:
    """Give a command a flag for each field that it does not declare, and for each keyword of a `shared` function.

    They arrive in its `**` parameter.
    """

    def decorate(command: Command) -> Command:
        file, *own, _ = inspect.signature(command).parameters.values()
        others = inspect.signature(shared).parameters.values() if shared else ()
        own += [parameter for parameter in others if parameter.kind == parameter.KEYWORD_ONLY]
        names = sorted(model.model_fields, key=lambda name: (*_FIRST, name).index(name))
        flags = [_parameter(name, model.model_fields[name]) for name in names if all(name != one.name for one in own)]
        parameters = [file, *flags, *(one.replace(kind=one.KEYWORD_ONLY) for one in own)]
        vars(command)["__signature__"] = inspect.Signature(parameters)
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return command

    return decorate
