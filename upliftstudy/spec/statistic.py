"""What a spec needs to know of a statistic. The kinds themselves, each with its query, are in `claims.kinds`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Literal, TypeAlias

from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic_core import CoreSchema, core_schema

from upliftstudy.errors import suggestion
from upliftstudy.spec.base import Strict

Method: TypeAlias = Literal[
    "guarded", "studentized", "exact", "t", "normal", "percentile", "bca", "bounded", "padded", "refit_t", "corrected_t"
]
Summary: TypeAlias = Literal["mean", "median", "typical", "share_positive", "min", "max", "sum"]
TABLE_SUMMARIES: tuple[Summary, ...] = ("min", "max", "sum")
"""They change with the number of units, so they estimate nothing beyond the table."""
Scale: TypeAlias = Literal["difference", "ratio"]
Range: TypeAlias = tuple[float, float]

KINDS: dict[str, type["Statistic"]] = {}


class Statistic(Strict):
    """A subclass that gives `kind` a new default is thereby registered."""

    exact: ClassVar[bool] = False
    """Whether it is mathematics, and so needs no data."""
    designs: ClassVar[tuple[str, ...]] = ("instances",)
    """The names of the designs in which it can be estimated."""
    metric_fields: ClassVar[tuple[str, ...]] = ()
    model_name_fields: ClassVar[tuple[str, ...]] = ()
    directed: ClassVar[bool] = True
    """Whether it needs to know which way its metrics are better."""

    kind: str

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        kind = cls.model_fields["kind"].default
        held = KINDS.get(kind)
        if not isinstance(kind, str) or (held and issubclass(cls, held)):
            return
        # A notebook may run one definition twice.
        if held and (held.__module__, held.__qualname__) != (cls.__module__, cls.__qualname__):
            raise TypeError(f'kind "{kind}" is already {held.__qualname__}. Give {cls.__qualname__} another.')
        KINDS[kind] = cls

    def parts(self, place: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], "Statistic"]]:
        """This statistic and those inside it, each with the keys that lead to it."""
        yield place, self
        for name, value in self:
            if isinstance(value, Statistic):
                yield from value.parts((*place, name))

    def methods(self, summary: Summary, unit: str) -> tuple[Method, ...]:
        """The interval methods that suit it over instances, the usual one first; none if the summary does not."""
        return ()

    def value_range(self, models: float) -> Range | None:
        """The least and the greatest value that a unit can have among so many models, if they are known."""
        return None

    @property
    def has_range(self) -> bool:
        return self.value_range(models=2) is not None

    @property
    def in_logs(self) -> bool:
        """Whether its units hold the logarithms of factors."""
        return False

    def faults(self, unit: str) -> dict[str, str]:
        """What is wrong with its own fields in such a claim, by the field to blame."""
        return {}

    def describe(self) -> str:
        """A noun phrase for what is measured."""
        raise NotImplementedError


def kinds_of(base: type[Statistic]) -> dict[str, type[Statistic]]:
    return {name: kind for name, kind in KINDS.items() if issubclass(kind, base)}


def _validate(base: type[Statistic], given: Any) -> Statistic:
    if isinstance(given, base):
        return given
    if not isinstance(given, Mapping | Statistic):
        raise ValueError(f"expected keys and values; got {'nothing' if given is None else repr(given)[:60]}")
    name, known = dict(given).get("kind"), kinds_of(base)
    if name is None:
        raise ValueError('"kind" is required')
    if str(name) not in known:
        raise ValueError(f'"{str(name)[:80]}" is not a kind that can stand here. {suggestion(name, known)}')
    return known[name].model_validate(given)


@dataclass(eq=False)
class AnyKind:
    """Marks a field that takes any registered kind of its type.

    The kind is looked up for each value, so one may be defined at any time, and only those in use are ever built.
    """

    base: type[Statistic]
    describing: bool = False
    """Kinds hold kinds, so their JSON schemas are written once, by the outermost call."""

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(partial(_validate, self.base))

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        choices = {name: _core_schema(kind) for name, kind in kinds_of(self.base).items()}
        if self.describing:
            refs = [_reference(choice) for choice in choices.values()]
            return {"oneOf": [handler(core_schema.definition_reference_schema(ref)) for ref in refs]}
        self.describing = True
        try:
            return handler(core_schema.tagged_union_schema(dict[Any, Any](choices), "kind"))
        finally:
            self.describing = False


def _core_schema(kind: type[Statistic]) -> CoreSchema:
    kind.model_rebuild()
    return kind.__pydantic_core_schema__


def _reference(schema: Any) -> str:
    return str(schema["ref"]) if "ref" in schema else _reference(schema["schema"])
