"""The tabulars of a LaTeX file, each with its caption and labels."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from upliftstudy.errors import InputError
from upliftstudy.tables.cells.grid import Grid
from upliftstudy.tables.documents.listed import (
    MAX_CELLS,
    MAX_NESTING,
    MAX_TABLES,
    Listed,
    require_small,
    require_within,
)
from upliftstudy.tables.documents.printing import cell_text, unmarked
from upliftstudy.tables.documents.tex_tabular import ENVIRONMENTS, tabular_grid
from upliftstudy.tables.documents.tex_text import printed
from upliftstudy.tables.documents.tex_tokens import Macros, group_at, tree_of

MAX_TABULAR_CHARACTERS = 2_000_000
MAX_CAPTION_CHARACTERS = 5_000
_HOLDERS = (
    "table",
    "table*",
    "sidewaystable",
    "sidewaystable*",
    "wraptable",
    "subtable",
    "minipage",
    "figure",
    "figure*",
)
_UNPRINTED = re.compile(
    r"\\begin\{(comment|verbatim|lstlisting|minted)\}.*?(?:\\end\{\1\}|\Z)|\\iffalse\b.*?(?:\\fi\b|\\else\b|\Z)"
    r"|\\end\{document\}.*|(?P<kept>\\[A-Za-z]+(?P<ends>%[^\n]*)?|\\.)|%[^\n]*\n?[ \t]*",
    re.DOTALL,
)
_ENVIRONMENT = re.compile(r"\\(begin|end)\s?\{([A-Za-z]{1,20}\*?)\}")
_CAPTION = re.compile(r"\\(?:(?:sub|top|table)?caption\*?|captionof\{table\})\s*(?:\[[^\]]{0,500}\])?\s*(?=\{)")
_HEADING = re.compile(r"\\(?:chapter|(?:sub){0,2}section)\*?\s*(?=\{)")
_LABEL = re.compile(r"\\label\s?\{([^{}]{1,200})\}")


@dataclass
class _Environment:
    name: str
    start: int
    parent: "_Environment | None"
    end: int | None = None


def _without_comments(source: str) -> str:
    def kept(found: re.Match[str]) -> str:
        return found["kept"].removesuffix(found["ends"] or "") if found["kept"] else ""

    return _UNPRINTED.sub(kept, unmarked(source).replace("\r\n", "\n"))


def _tabulars(source: str) -> Iterator[_Environment]:
    stack: list[_Environment] = []
    for found in _ENVIRONMENT.finditer(source):
        if found[2] not in ENVIRONMENTS and found[2] not in _HOLDERS:
            continue
        if found[1] == "begin":
            stack.append(_Environment(found[2], found.end(), stack[-1] if stack else None))
            require_within(len(stack), MAX_NESTING, "levels of environments")
            yield from stack[-1:] if found[2] in ENVIRONMENTS else ()
        elif any(opened.name == found[2] for opened in stack):
            # One that a definition opens and never closes must not swallow the rest.
            while (closed := stack.pop()).name != found[2]:
                pass
            closed.end = found.start()


class _Paper:
    def __init__(self, source: str) -> None:
        self.source, self.macros = source, Macros(source)
        self.captions, self.headings = (
            [found.end() for found in kind.finditer(source)] for kind in (_CAPTION, _HEADING)
        )
        self.labels = [(found.start(), found[1]) for found in _LABEL.finditer(source)]

    def words_at(self, places: list[int]) -> str:
        texts = []
        for place in places:
            texts.append(group_at(self.source, place, MAX_CAPTION_CHARACTERS))
            with suppress(InputError):  # A caption that cannot be read is shown as it is written.
                texts[-1] = cell_text(printed(tree_of(self.macros.expanded(texts[-1], place))))
        return " ".join(texts)

    def listed(self, tabular: _Environment) -> Listed:
        """Its caption is that of the innermost float that has one. Where there are several, each is above its own
        tabular if the first is, and else below."""
        caption, labels, holder = [], [], tabular
        while True:
            end = holder.end or len(self.source)
            own = self.captions[bisect_left(self.captions, holder.start) : bisect_left(self.captions, end)]
            if own or not holder.parent:
                break
            holder = holder.parent
        first, last = holder.start, end
        if own:
            above = not re.search(
                r"\\begin\{(tabular|longtable)", self.source[holder.start : own[0]][:MAX_CAPTION_CHARACTERS]
            )
            place = min(max(bisect_left(own, tabular.start) - above, 0), len(own) - 1)
            caption, first, last = (
                [own[place]],
                own[place] if place else first,
                own[place + 1] if own[place + 1 :] else last,
            )
        labels = [
            label for _, label in self.labels[bisect_left(self.labels, (first,)) : bisect_left(self.labels, (last,))]
        ]
        heading = self.headings[: bisect_left(self.headings, tabular.start)][-1:]
        return Listed(
            labels, partial(self.words_at, caption), partial(self.words_at, heading), partial(self.grid, tabular)
        )

    def grid(self, tabular: _Environment) -> Grid:
        body = self.source[tabular.start : tabular.end]
        require_within(len(body), MAX_TABULAR_CHARACTERS, "characters")
        require_small(re.split(r"\\\\|\\tabularnewline|\\cr\b", body), "&")
        require_within(sum(map(int, re.findall(r"\\multicolumn\s?\{(\d{1,9})\}", body))), MAX_CELLS, "cells")
        return tabular_grid(tabular.name, tree_of(self.macros.expanded(body, tabular.start)))


def latex_tables(text: str) -> list[Listed]:
    """A tabular of one column, as in a cell of two lines or a list of authors, is no table."""
    source = _without_comments(text)
    if "&" in source and "\\\\" in source and "\\begin" not in source:  # Rows that a script wrote, to be included.
        source = f"\\begin{{tabular}}{{l}}{source}\n\\end{{tabular}}"
    paper = _Paper(source)
    ampersands = [found.start() for found in re.finditer(r"&|\\input\b", source)]
    tabulars = [
        tabular
        for tabular in list(_tabulars(source))
        if tabular.end and bisect_left(ampersands, tabular.start) < bisect_left(ampersands, tabular.end)
    ]
    require_within(len(tabulars), MAX_TABLES, "tables")
    if not tabulars and re.search(r"\\(input|include)\b", source):
        raise InputError("it holds no table, and files that it includes are not read. Name the one with the table.")
    return [paper.listed(tabular) for tabular in tabulars]
