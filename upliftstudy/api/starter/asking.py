"""Questions for the user, and their place in the drafted YAML."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from upliftstudy.errors import InputError, listing
from upliftstudy.report.common.escaping import one_line


@dataclass(frozen=True)
class Noted:
    """A spec's value, with a comment above it."""

    value: Any
    comment: str = ""


@dataclass
class Interview:
    given: Mapping[str, str | None]
    """The answers that came first, by topic."""
    prompt: Callable[[str, str, str], str | None] = lambda *_: None
    """From a topic, a question and its default to the answer, if there is one."""
    unanswered: list[str] = field(default_factory=list)
    assumed: list[str] = field(default_factory=list)

    def ask(self, topic: str, question: str, default: str = "", choices: Sequence[str] = ()) -> Noted:
        question = one_line(question)
        if answer := (self.given.get(topic) or self.prompt(topic, question, default) or "").strip():
            if choices and answer.lower() not in choices:
                raise InputError(f'"{answer}" is no answer for {topic}. Choose from: {listing(choices)}.')
            return Noted(answer.lower() if choices else answer)
        if default:
            return self.assume(topic, default, f'{question} Taken to be "{default}".')
        self.unanswered.append(f"{topic}: {question}")
        return Noted(None, f"TO ANSWER: {question}")

    def assume(self, topic: str, value: Any, why: str) -> Noted:
        self.assumed.append(f"{topic}: {one_line(why)}")
        return Noted(value, f"TO CHECK: {one_line(why)}")


def values_of(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Without the comments, and without what is still blank."""
    bare = {key: one.value if isinstance(one, Noted) else one for key, one in fields.items() if not _is_blank(one)}
    return {key: values_of(value) if isinstance(value, dict) else value for key, value in bare.items()}


def _is_blank(value: Any) -> bool:
    return isinstance(value, Noted) and value.value is None


def yaml_lines(fields: Mapping[str, Any], indent: int) -> str:
    lines = []
    for key, given in fields.items():
        noted = given if isinstance(given, Noted) else Noted(given)
        lines += [f"{' ' * indent}# {noted.comment}"] if noted.comment else []
        opening = f"{' ' * indent}{yaml_value(key)}:"
        if not isinstance(noted.value, dict):
            lines.append(opening if _is_blank(given) else f"{opening} {yaml_value(noted.value)}")
        elif noted.value:
            lines += [opening, yaml_lines(noted.value, indent + 2)]
    return "\n".join(lines)


def yaml_value(value: Any) -> str:
    """JSON is YAML, and needs no thought about which texts are safe unquoted."""
    if isinstance(value, list):
        return f"[{', '.join(map(yaml_value, value))}]"
    plain = isinstance(value, str) and value.isascii() and value.isidentifier()
    if plain and value.lower() not in ("true", "false", "null"):
        return str(value)
    return json.dumps(value, ensure_ascii=not str(value).isprintable())
