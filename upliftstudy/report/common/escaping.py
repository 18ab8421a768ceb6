"""Users' text stays text: one function for each format that gives characters a meaning."""

import json
import re
import unicodedata
from typing import Any

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKDOWN = re.compile(r"[\\`*\[\]<>|#&~$!{}]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=\d)[.)](?= |$)|:(?=//)")
_LATEX = {
    **{character: "\\" + character for character in "#$%&_{}"},
    **{character: "{" + character + "}" for character in "[]*"},  # After \\ these would be read as its options.
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': "{''}",
    "\ufffd": "?",
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)),  # TeX has no names for Greek that looks Latin.
}
_LATEX_SYMBOLS = {
    "−": "-", "·": r"\cdot", "×": r"\times", "±": r"\pm", "≥": r"\geq", "≤": r"\leq", "≈": r"\approx", "≠": r"\neq",
    "→": r"\to", "√": r"\surd", "∞": r"\infty", "λ": r"\lambda", "Λ": r"\Lambda", "ς": r"\varsigma",
}  # fmt: skip


def printable(text: str) -> str:
    """Without the control characters that a terminal would obey."""
    return _CONTROL.sub("\ufffd", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def markdown(text: str) -> str:
    return _MARKDOWN.sub(lambda match: "\\" + match[0], one_line(text))


def fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{printable(text).rstrip()}\n{fence}"


def markdown_table(header: list[str], rows: list[list[str]]) -> str:
    """From cells that are already Markdown."""
    return "\n".join("| " + " | ".join(row) + " |" for row in (header, ["---"] * len(header), *rows))


def latex(text: str) -> str:
    return "".join(map(_latex_character, one_line(text))).replace("--", "-{}-")


def _latex_character(character: str) -> str:
    if character in _LATEX_SYMBOLS:
        return rf"\ensuremath{{{_LATEX_SYMBOLS[character]}}}"
    if character not in _LATEX and ("α" <= character <= "ω" or character in "ΓΔΘΞΠΣΥΦΨΩ"):
        name = unicodedata.name(character).split()[-1]
        return rf"\ensuremath{{\{name.capitalize() if character.isupper() else name.lower()}}}"
    return _LATEX.get(character, character)


def json_text(record: dict[str, Any]) -> str:
    return json.dumps(record, indent=2, allow_nan=False) + "\n"
