"""What a claim means: all that decides its result or says what it asserts, in one canonical form, and the way back.

A field at its default is left out, so a later release can add one without amending any registration. The interval
method is always recorded, so that a later default cannot change a registered result.
"""

import json
import posixpath
from collections.abc import Mapping
from functools import cache
from typing import Any, TypeAlias

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from upliftstudy.spec.claim import Claim
from upliftstudy.spec.each import BY
from upliftstudy.spec.loading import Declared, Document
from upliftstudy.spec.metrics import DeclaredMetrics, against_truth, direction_of

Meaning: TypeAlias = dict[str, Any]

# Locks hold these even at their defaults. To add a field that they lack would amend every registration.
_ALWAYS_STORED = {"level", "kind", "summary", "ties", "min_models", "pick", "formula"}
_UNORDERED = ("path", "scores", "treated", "not", "members", "ok")
_ABSENT = object()
_LONGEST_SHOWN = 1000


def meaning_of(document: Document, row: Declared) -> Meaning:
    spec, claim = document.spec, row.claim
    meaning = {key: value for key, value in _fields(claim).items() if key not in ("id", "vary")}
    meaning |= {"seed": spec.seed, "statement": " ".join(claim.statement.split())}
    meaning["interval"] = meaning.get("interval", {}) | {"confidence": claim.interval.confidence}
    if row.members:
        meaning["members"] = list(row.members)
    if claim.statistic.exact:
        return dict(_canonical(meaning))
    meaning["interval"] |= {"replicates": row.replicates} | (
        {"method": row.method} if row.method and not claim.each else {}
    )
    if claim.each:
        meaning["each"] = {field: _choices_meaning(field, choices) for field, choices in claim.each.items()}
        meaning["methods"] = {
            sort_of(combination.claim): combination.method
            for combination in row.combinations
            if not combination.claim.interval.method
        }
    if meaning["statistic"].get("across") == "units":  # Locks leave this one unsaid.
        del meaning["statistic"]["across"]
    parts = [part for plain in row.plain_rows for _, part in plain.claim.statistic.parts()]
    metrics = [getattr(part, name) for part in parts for name in part.metric_fields]
    if directions := {name: about for name in metrics if (about := _metric_meaning(name, spec.metrics))}:
        meaning["metrics"] = directions
    return dict(_canonical(meaning)) | {"data": _data_meaning(_fields(spec.data))}


def sort_of(claim: Claim) -> str:
    """What a default method depends on. A lock records one for each sort among a claim's combinations."""
    return f"{claim.summary} of {claim.statistic.kind} by {claim.unit}{' in a range' if claim.interval.range else ''}"


def _choices_meaning(field: str, choices: Any) -> Any:
    """Each choice is made canonical as it would be in its field."""
    *_, parent, key = "", *field.split(".")
    return sorted(choices) if field == BY else {name: _canonical(one, key, parent) for name, one in choices.items()}


def _metric_meaning(name: str, declared: DeclaredMetrics) -> Any:
    better, truth = direction_of(name, declared), against_truth(name, declared)
    return better if truth == against_truth(name, {}) else {"better": better, "truth": truth}


def _fields(model: BaseModel) -> dict[str, Any]:
    found = {}
    for name, key, default in _defaults(type(model)):
        plain = _plain(getattr(model, name))
        if plain != default or (name in _ALWAYS_STORED and plain is not None):
            found[key] = plain
    return found


@cache
def _defaults(kind: type[BaseModel]) -> list[tuple[str, str, Any]]:
    """Each field's name, its key in a file, and its plain default."""
    return [
        (
            name,
            about.alias or name,
            _ABSENT if about.is_required() else _plain(about.get_default(call_default_factory=True)),
        )
        for name, about in kind.model_fields.items()
    ]


def _plain(value: Any) -> Any:
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, BaseModel):
        return _fields(value)
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return to_jsonable_python(value)


def _data_meaning(data: dict[str, Any]) -> Meaning:
    if "path" in data:
        data["path"] = [posixpath.normpath(path) for path in data["path"]]
    if "predictions" in data:
        data["predictions"] = posixpath.normpath(data["predictions"])
    meaning = dict(_canonical(data))
    if "derive" in data:  # The hash sorts keys, and these steps run in order.
        meaning["derive"] = [list(step) for step in data["derive"].items()]
    if "treated" in data and isinstance(data.get("scores"), dict):  # Each arm then has its own column and cost.
        meaning["treated"] = _canonical(data["treated"])
    return meaning


def _canonical(value: Any, key: str = "", parent: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _canonical(item, name, key) for name, item in sorted(value.items())}
    if isinstance(value, list):
        members = [_canonical(item) for item in value]
        unordered = parent == "where" or (key in _UNORDERED and parent not in ("scores", "columns"))
        return sorted(dict.fromkeys(members), key=str) if unordered else members
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value


def spec_of(meanings: Mapping[str, Meaning]) -> dict[str, Any]:
    """A spec whose claims have these meanings. They must be those of one spec, as an entry of a registration's are."""
    spec: dict[str, Any] = {"metrics": {}, "claims": []}
    for name, meaning in meanings.items():
        claim = {"id": name} | meaning
        claim = {key: value for key, value in claim.items() if key not in ("members", "methods")}
        spec["metrics"] |= claim.pop("metrics", {})
        spec |= {key: claim.pop(key) for key in ("seed", "data") if key in claim}
        if "data" not in meaning:
            claim = {key: value for key, value in claim.items() if key not in ("summary", "interval")}
        spec["claims"].append(claim)
    for claim in spec["claims"]:
        if claim["statistic"]["kind"] == "correlation":
            claim["statistic"] = {"across": "units"} | claim["statistic"]
    if "derive" in spec.get("data", {}):
        spec["data"] = spec["data"] | {"derive": dict(spec["data"]["derive"])}
    return spec


def changes(old: Any, new: Any, place: str = "") -> list[str]:
    """Each difference between two meanings, in words."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [
            change
            for key in sorted(old.keys() | new.keys())
            for change in changes(old.get(key, _ABSENT), new.get(key, _ABSENT), f"{place}.{key}".lstrip("."))
        ]
    if old == new:
        return []
    return [f"{place} was {_shown(old)}, is {_shown(new)}"]


def _shown(value: Any) -> str:
    text = "absent" if value is _ABSENT else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + "..."
