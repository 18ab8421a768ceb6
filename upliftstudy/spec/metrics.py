"""What a spec says of its own metrics, and what is known of the built-in ones."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeAlias

from pydantic import Discriminator, Field, Tag

from upliftstudy.metrics.catalog import find_column
from upliftstudy.metrics.definitions import CurveMetric, Direction
from upliftstudy.spec.base import Strict, folded


class OwnMetric(Strict):
    """A metric that is not built in."""

    better: Direction = Field(description="It is higher or lower.")
    truth: bool = Field(False, description="It is measured against the true effect, not estimated from outcomes.")


def _spelling(value: Any) -> str:
    return "in full" if isinstance(value, Mapping | OwnMetric) else "a direction"


DeclaredMetric: TypeAlias = Annotated[
    Annotated[Direction, Tag("a direction")] | Annotated[OwnMetric, Tag("in full")], Discriminator(_spelling)
]
DeclaredMetrics: TypeAlias = Mapping[str, Direction | OwnMetric]


def _declared(metric: str, declared: DeclaredMetrics) -> Direction | OwnMetric | None:
    return declared.get(metric) or {folded(name): about for name, about in declared.items()}.get(folded(metric))


def direction_of(metric: str, declared: DeclaredMetrics) -> Direction | None:
    given, built_in = _declared(metric, declared), find_column(folded(metric))
    if isinstance(given, OwnMetric):
        return given.better
    return given or (built_in.metric.better if built_in else None)


def against_truth(metric: str, declared: DeclaredMetrics) -> bool:
    """Whether it is measured against the true effect, so that no luck in people's outcomes enters it."""
    given, built_in = _declared(metric, declared), find_column(folded(metric))
    if isinstance(given, OwnMetric) and "truth" in given.model_fields_set:
        return given.truth
    if built_in is None:
        return False
    about = built_in.metric
    return about.family == "truth" if isinstance(about, CurveMetric) else "effect" in about.needs
