"""Strict YAML: plain values, no duplicate keys, stated limits, and a line number for every place."""

import json
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from upliftstudy.errors import InputError
from upliftstudy.files import read_text

Place: TypeAlias = tuple[str | int, ...]

MAX_BYTES = 2_000_000
MAX_CLAIMS = 5_000
MAX_DEPTH = 30
MAX_VALUES = 500_000
MAX_EXPANDED_CHARACTERS = 20_000_000
MAX_FAULTS_SHOWN = 50

_TAG = "tag:yaml.org,2002:"


@dataclass
class Source:
    """A document's values, and where each came from."""

    name: str
    values: Any = None
    lines: dict[Place, int] = field(default_factory=dict)
    placed: list[tuple[Place, str]] = field(default_factory=list)
    """Each fault, with the keys that lead to it."""

    def line(self, place: Place) -> int:
        return next((self.lines[place[:end]] for end in range(len(place), -1, -1) if place[:end] in self.lines), 0)

    def add_fault(self, place: Place, message: str) -> None:
        self.placed.append((place, message))

    @contextmanager
    def blaming(self, *place: str | int, label: str = "") -> Iterator[None]:
        """Turn a refusal into a fault at a place in the document, and go on looking for others."""
        try:
            yield
        except InputError as error:
            self.add_fault(place, label + str(error))

    def refuse_faults(self) -> None:
        faults = sorted(dict.fromkeys((self.line(at), text) for at, text in self.placed), key=lambda fault: fault[0])
        lines = [f"{self.name}{f':{line}' if line else ''}: {text}" for line, text in faults[:MAX_FAULTS_SHOWN]]
        if len(faults) > MAX_FAULTS_SHOWN:
            lines.append(f"{self.name}: and {len(faults) - MAX_FAULTS_SHOWN:,} more faults.")
        if lines:
            raise InputError("\n".join(lines))


def _listed_claims(text: str) -> int:
    """A count that needs no YAML parser, which takes seconds over thousands of claims. It may be too low."""
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        return len(json.loads(text)["claims"])
    section = re.search(r"(?m)^claims:.*\n((?:[ #-].*\n?|\r?\n)*)", text)
    indents = re.findall(r"(?m)^( *)-\s", section[1]) if section else []
    return indents.count(indents[0]) if indents else 0


def refuse_many_claims(count: int, name: str) -> None:
    if count > MAX_CLAIMS:
        raise InputError(f"{name}: more than the limit of {MAX_CLAIMS:,} claims, counting variants.")


def read_source(path: Path) -> Source:
    source, yaml = Source(str(path)), YAML(typ="safe", pure=True)
    text = read_text(path, MAX_BYTES)
    refuse_many_claims(_listed_claims(text), source.name)
    if sum(map(text.count, (",", ": ", "- "))) > MAX_VALUES:  # Each begins a value. Parsing so many takes 30 s.
        raise InputError(f"{path}: more than the limit of {MAX_VALUES:,} values.")
    try:
        with warnings.catch_warnings(action="ignore"):
            root = yaml.compose(text)
            source.values = None if root is None else _Reader(source, yaml).read(root, ())
    except InputError:
        raise
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        problem = ", ".join(filter(None, (error.context, error.problem)))
        advice = "Indent with spaces, not tabs." if "'\\t'" in problem else 'Check the indentation, and quote any ": ".'
        if "\u00a0" in text:
            advice = "The file has non-breaking spaces, which YAML reads as letters. Replace them with plain ones."
        raise InputError(f"{path}:{mark.line + 1}: not valid YAML: {problem}. {advice}") from error
    except RecursionError:
        raise InputError(f"{path}: nested deeper than the limit of {MAX_DEPTH} levels.") from None
    except (YAMLError, ValueError, AssertionError, OverflowError) as error:
        raise InputError(f"{path}: not valid YAML: {str(error).strip()[:200]}") from error
    return source


@dataclass
class _Reader:
    source: Source
    yaml: YAML
    values: int = 0
    characters: int = 0

    def read(self, node: Node, place: Place) -> Any:
        self._count(node, place)
        self.source.lines.setdefault(place, node.start_mark.line + 1)
        tag = str(node.tag).removeprefix(_TAG)
        if isinstance(node, MappingNode) and tag == "map":
            return self._mapping(node, place)
        if isinstance(node, SequenceNode) and tag == "seq":
            return [self.read(item, (*place, index)) for index, item in enumerate(node.value)]
        if isinstance(node, ScalarNode) and tag in ("str", "timestamp", "value"):
            return node.value.encode("utf-16", "surrogatepass").decode("utf-16")  # JSON escapes emoji as pairs.
        if isinstance(node, ScalarNode) and tag in ("null", "bool", "int", "float"):
            try:
                value = self.yaml.constructor.construct_object(node)
            except (KeyError, ValueError, IndexError):
                raise self._error(node, f'"{node.value[:40]}" is not a valid {tag}') from None
            # 1.10, 007, 1_11 and 0x1f may be labels, so they stay as typed. A field for a number still reads them.
            return node.value if re.fullmatch(r"[0-9._]+|0[xob]\w+", node.value) and str(value) != node.value else value
        raise self._error(node, f'the tag "{tag}" is not allowed: the file holds plain values only')

    def _mapping(self, node: MappingNode, place: Place) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: list[Node] = []
        for key, value in node.value:
            if not isinstance(key, ScalarNode):
                raise self._error(key, "a key must be plain text")
            name = self.read(ScalarNode(_TAG + "str", key.value, key.start_mark), (*place, key.value))
            if str(key.tag) == _TAG + "merge":
                merged += value.value if isinstance(value, SequenceNode) else [value]
            elif name in own:
                again = (*place, name, key.start_mark.index)
                self.source.lines[again] = key.start_mark.line + 1
                self.source.add_fault(again, f'duplicate key "{name}". Keep one of the two.')
            else:
                own[name] = self.read(value, (*place, name))
        for parent in merged:
            if not isinstance(parent, MappingNode):
                raise self._error(parent, '"<<" must name a mapping')
            own = self.read(parent, place) | own
        return own

    def _count(self, node: Node, place: Place) -> None:
        self.values += 1
        self.characters += len(node.value) if isinstance(node, ScalarNode) else 0
        if len(place) > MAX_DEPTH:
            raise self._error(node, f"nested deeper than the limit of {MAX_DEPTH} levels")
        if self.values > MAX_VALUES or self.characters > MAX_EXPANDED_CHARACTERS:
            limit = f"{MAX_VALUES:,} values or {MAX_EXPANDED_CHARACTERS:,} characters"
            raise self._error(node, f"with its aliases expanded, the file passes the limit of {limit}")

    def _error(self, node: Node, message: str) -> InputError:
        return InputError(f"{self.source.name}:{node.start_mark.line + 1}: {message}.")


def value_at(values: Any, place: Sequence[str | int]) -> Any:
    for step in place:
        try:
            values = values[step]
        except (KeyError, IndexError, TypeError):
            return None
    return values
