"""What a spec needs to know of a statistic. The kinds themselves, each with its query, are in `claims.kinds`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Annotated, Any, ClassVar, Literal, TypeAlias

from pydantic import Field, GetCoreSchemaHandler

from upliftstudy.spec.base import Strict

Method: TypeAlias = Literal["studentized", "exact", "t", "normal", "percentile", "bca"]
Summary: TypeAlias = Literal["mean", "median", "share_positive"]

KINDS: dict[str, type["Statistic"]] = {}


class Statistic(Strict):
    """A subclass that gives `kind` a default is thereby registered."""

    exact: ClassVar[bool] = False
    """Whether it is mathematics, and so needs no data."""
    on_holdout: ClassVar[bool] = False
    metric_fields: ClassVar[tuple[str, ...]] = ()
    model_name_fields: ClassVar[tuple[str, ...]] = ()
    directed: ClassVar[bool] = True
    """Whether it needs to know which way its metrics are better."""

    kind: str

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        if isinstance(kind := cls.model_fields["kind"].default, str):
            KINDS[kind] = cls

    def parts(self, place: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], "Statistic"]]:
        """This statistic and those inside it, each with the keys that lead to it."""
        yield place, self
        for name, value in self:
            if isinstance(value, Statistic):
                yield from value.parts((*place, name))

    def methods(self, summary: Summary, unit: str) -> tuple[Method, ...]:
        """The interval methods that suit it, the default first; none if the summary does not."""
        return ()

    def describe(self) -> str:
        """A noun phrase for what is measured."""
        raise NotImplementedError


@dataclass(frozen=True)
class AnyKind:
    """Marks a field that takes any registered kind of its type. The union forms when a model is first used."""

    def __get_pydantic_core_schema__(self, base: type[Statistic], handler: GetCoreSchemaHandler) -> Any:
        union = reduce(or_, (kind for kind in KINDS.values() if issubclass(kind, base)))
        return handler.generate_schema(Annotated[union, Field(discriminator="kind")])
