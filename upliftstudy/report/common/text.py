"""Paragraphs and tables for the terminal. Every string goes in as `Text`, so none is read as markup."""

import io
import textwrap
from collections.abc import Iterable, Iterator

from rich.console import Console
from rich.text import Text

from upliftstudy.report.common.escaping import one_line

WIDTH = 80


def paragraph(text: str, indent: int = 0, style: str = "", width: int = WIDTH) -> Text:
    margin = " " * indent
    wrapped = textwrap.fill(
        one_line(text), width, initial_indent=margin, subsequent_indent=margin, break_on_hyphens=False
    )
    return Text(wrapped, style)


def columns(header: list[str], rows: list[list[str]], left: int = 1) -> Iterator[Text]:
    """A table whose first `left` columns are text and the rest numbers. Nothing is ever cut short."""
    cells = [[one_line(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for index, row in enumerate(cells):
        padded = (
            cell.ljust(size) if place < left else cell.rjust(size)
            for place, (cell, size) in enumerate(zip(row, widths, strict=True))
        )
        yield Text(("  " + "  ".join(padded)).rstrip(), "" if index else "dim")


def plain_text(lines: Iterable[Text]) -> str:
    return "".join(line.plain + "\n" for line in lines)


def styled_text(lines: Iterable[Text], like: Console) -> str:
    """With colour, if the console that it is meant for has any. Old Windows consoles print the codes as text."""
    if not like.is_terminal or like.legacy_windows:
        return plain_text(lines)
    text = io.StringIO()
    Console(file=text, force_terminal=True, no_color=like.no_color).print(*lines, sep="\n", soft_wrap=True)
    return text.getvalue()
