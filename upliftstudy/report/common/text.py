"""Paragraphs and tables for the terminal. Every string goes in as `Text`, so none is read as markup."""

import io
from collections.abc import Iterable, Iterator

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from upliftstudy.report.common.escaping import one_line

WIDTH = 80
_MEASURER = Console(file=io.StringIO(), width=WIDTH)


def wrapped(text: str, width: int) -> list[str]:
    """Lines of at most `width` cells of a terminal, where a Chinese character takes two and an accent none."""
    text = one_line(text)
    return [text] if cell_len(text) <= width else [line.plain.rstrip() for line in Text(text).wrap(_MEASURER, width)]


def paragraph(text: str, indent: int = 0, style: str = "", width: int = WIDTH) -> Text:
    return Text("\n".join(" " * indent + line for line in wrapped(text, width - indent) if line), style)


def columns(header: list[str], rows: list[list[str]], left: int = 1) -> Iterator[Text]:
    """A table whose first `left` columns are text and the rest numbers. Nothing is ever cut short."""
    cells = [[one_line(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for index, row in enumerate(cells):
        gaps = [" " * (size - cell_len(cell)) for cell, size in zip(row, widths, strict=True)]
        padded = (cell + gaps[place] if place < left else gaps[place] + cell for place, cell in enumerate(row))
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
