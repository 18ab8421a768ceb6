"""The model of a spec."""

import io
from typing import Any, Literal

from pydantic import Field
from ruamel.yaml import YAML

from upliftstudy.spec.base import Name, Seed, Strict
from upliftstudy.spec.claim import Assume, Claim, Prose
from upliftstudy.spec.data import Data
from upliftstudy.spec.metrics import DeclaredMetric
from upliftstudy.spec.statistic import Statistic


class Spec(Strict):
    """Claims, and the data to check them on.

    >>> lemma = {"id": "lemma", "level": "identity", "statement": "Qini is weighted AUUC.",
    ...          "statistic": {"kind": "identity", "name": "qini_is_weighted_auuc"}}
    >>> upliftstudy.check(Spec(claims=[lemma])).passed
    True
    """

    version: Literal[1, 2] = Field(2, description='Start the spec with "version: 2".')
    title: Prose | None = None
    description: Prose | None = Field(None, description="A paragraph that reports print under the title.")
    data: Data = Field(default_factory=Data.model_construct)
    metrics: dict[Name, DeclaredMetric] = Field({}, description="Which way each metric that is not built in is better.")
    assume: Assume = Field([], description="Assumptions that you vouch for, in every claim.")
    seed: Seed = 0
    claims: list[Claim]

    def to_yaml(self) -> str:
        """The spec as the text of a file."""
        return yaml_text({"version": self.version} | plain(self))


def plain(model: Strict, keep_statistics: bool = False) -> dict[str, Any]:
    """The fields that were given, as plain values. A statistic may be kept whole, since its class may be a subclass."""

    def with_kinds(value: Any, dumped: Any) -> Any:
        if keep_statistics and isinstance(value, Statistic):
            return value
        # A statistic built in Python leaves `kind` to its default, but a document must state it.
        if isinstance(value, Strict):
            fields = {name: with_kinds(getattr(value, name, None), item) for name, item in dumped.items()}
            return {"kind": value.kind} | fields if hasattr(value, "kind") else fields
        if isinstance(value, list):
            return [with_kinds(*pair) for pair in zip(value, dumped, strict=True)]
        return dumped

    return dict(with_kinds(model, model.model_dump(mode="json", exclude_unset=True, exclude_none=True)))


def yaml_text(values: Any) -> str:
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.default_flow_style = None
    yaml.width = 10**6  # Releases of ruamel fold lines differently, and a pack's pages must match on any machine.
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.representer.ignore_aliases = lambda _: True
    yaml.dump(values, text)
    return text.getvalue()
