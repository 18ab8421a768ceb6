"""The tables of an HTML page, as arXiv, pandas and people write them."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import takewhile
from typing import Any, TypeAlias

import lxml.etree

from upliftstudy.errors import InputError
from upliftstudy.tables.cells.grid import Grid
from upliftstudy.tables.documents.listed import (
    MAX_CELL_CHARACTERS,
    MAX_CELLS,
    MAX_COLUMNS,
    MAX_NESTING,
    MAX_TABLES,
    Listed,
    PrintedCell,
    grid_of,
    require_within,
)
from upliftstudy.tables.documents.printing import LEVEL, LOWERED, RAISED, SEAM, cell_text, unmarked

Element: TypeAlias = Any

FORMULA = re.compile(r"\$\$?(?=\S)([^$]{1,500})\$\$?(?!\d)|\$([^$]{0,250}[\\^_{][^$]{0,250}|-)\$|\\\((.{1,500}?)\\\)")
"""Two prices, as in $40 ± $3, are no formula."""
_UNSEEN_TAGS = {"script", "style", "template", "annotation", "annotation-xml", "cite", "mphantom", "svg", "button"}
_UNSEEN_CLASSES = {"ltx_note", "ltx_cite", "ltx_phantom", "katex-html", "reference", "footnote-ref", "headerlink"}
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_BLOCKS = {"br", "p", "div", "li", "td", "th", "tr"}
_HEADINGS = {f"h{level}" for level in range(1, 7)}


def _classes(element: Element) -> set[str]:
    return set(element.get("class", "").split())


def _is_unseen(element: Element) -> bool:
    if not isinstance(element.tag, str) or element.tag in _UNSEEN_TAGS or _classes(element) & _UNSEEN_CLASSES:
        return True
    return element.get("hidden") is not None or bool(_HIDDEN.search(element.get("style", "")))


def _of_formula(source: str) -> str:
    from upliftstudy.tables.documents.tex_text import formula

    try:
        return formula(source)
    except InputError:
        return f"\\({source}\\)"


def _words(text: str | None) -> str:
    text = re.sub(r"\[\^\w{1,20}\]", SEAM, unmarked(text or ""))  # Markdown's footnotes.
    return FORMULA.sub(lambda found: _of_formula(found[found.lastindex or 0]), text)


def _printed(element: Element, depth: int = 0) -> str:
    """With the markers of `printing`. A formula that stands twice is read once, from its source."""
    require_within(depth, MAX_NESTING, "levels of elements in a cell")
    if _is_unseen(element):
        return SEAM
    if element.tag == "math":
        sources = [element.get("alttext"), *element.xpath(".//annotation[@encoding='application/x-tex']/text()")]
        if source := next(filter(None, sources), None):
            return _of_formula(unmarked(source))
    children = [_printed(child, depth + 1) for child in element]
    if element.tag in ("msup", "msub") and len(children) == 2:
        return children[0] + (RAISED if element.tag == "msup" else LOWERED) + children[1] + LEVEL
    text = _words(element.text) + "".join(
        own + _words(child.tail) for own, child in zip(children, element, strict=True)
    )
    if element.tag in ("sup", "sub"):
        return (RAISED if element.tag == "sup" else LOWERED) + text + LEVEL
    if element.tag in ("s", "del", "strike"):
        return f"~~{text}~~ (struck out)"
    edge = f" {SEAM}" if element.tag in _BLOCKS or "ltx_td" in _classes(element) else SEAM
    return edge + text + edge


def _text(element: Element | None) -> str:
    if element is None:
        return ""
    require_within(sum(map(len, element.itertext())), MAX_CELL_CHARACTERS, "characters in a cell")
    return cell_text(_printed(element))


def _is_table(element: Element) -> bool:
    """arXiv lays out equations as tables, and draws a scaled table with spans."""
    classes = _classes(element)
    return (element.tag == "table" or "ltx_tabular" in classes) and "ltx_eqn_table" not in classes


def _rows(table: Element) -> Iterator[Element]:
    """A foot stands last, wherever it is written."""
    for child in sorted(table, key=lambda child: child.tag == "tfoot"):
        if not _is_unseen(child):
            if child.tag == "tr" or "ltx_tr" in _classes(child):
                yield child
            elif child.tag != "caption" and not _is_table(child):
                yield from _rows(child)


def _cells(row: Element) -> list[Element]:
    cells = (cell for cell in row if isinstance(cell.tag, str))
    return [cell for cell in cells if cell.tag in ("td", "th") or "ltx_td" in _classes(cell)]


def _span(cell: Element, kind: str) -> int:
    given = cell.get(kind) or "".join(re.findall(rf"ltx_{kind}_(\d+)", cell.get("class", ""))[:1])
    size = int(digits[1][:10]) if (digits := re.match(r"\s*([0-9]+)", given)) else 1
    require_within(size, MAX_COLUMNS if kind == "colspan" else MAX_CELLS, "columns" if kind == "colspan" else "cells")
    return size


def _grid(table: Element) -> Grid:
    require_within(int(table.xpath("count(.//td) + count(.//th)")), MAX_CELLS, "cells")
    rows, placed, busy_until, covered = list(_rows(table)), [], dict[int, int](), 0
    for top, row in enumerate(rows):
        left = 0
        for cell in _cells(row):
            while busy_until.get(left, 0) > top:
                left += 1
            width, height = _span(cell, "colspan") or 1, min(_span(cell, "rowspan") or len(rows), len(rows) - top)
            require_within(left + width, MAX_COLUMNS, "columns")
            require_within(covered := covered + width * height, MAX_CELLS, "cells")
            busy_until |= dict.fromkeys(range(left, left + width), top + height)
            placed.append((top, left, PrintedCell(_text(cell), width, height)))
            left += width
    head = len(list(takewhile(_is_heading, rows)))
    lined = {top for top, row in enumerate(rows) if all("ltx_border_t" in _classes(cell) for cell in _cells(row))}
    return grid_of(placed, len(rows), {head} if 0 < head < len(rows) else lined)


def _is_heading(row: Element) -> bool:
    parent = row.getparent()
    return parent.tag == "thead" or "ltx_thead" in _classes(parent) or all(cell.tag == "th" for cell in _cells(row))


def _caption(table: Element) -> str:
    if found := table.xpath("caption") or table.xpath("ancestor::figure[figcaption][1]/figcaption"):
        return _text(found[0])
    beside = (_text(near) for near in (table.getprevious(), table.getnext()) if near is not None and near.tag == "p")
    return next((text for text in beside if re.match(r"(?i)table\b|: ", text)), "")


def html_tables(text: str) -> list[Listed]:
    parser = lxml.etree.HTMLParser(encoding="utf-8", no_network=True, remove_comments=True, remove_pis=True)
    page = lxml.etree.fromstring(text.encode(errors="replace"), parser) if text.strip() else None
    if any(error.level_name == "FATAL" for error in parser.error_log):  # libxml2 would drop the rest in silence.
        raise InputError(f"it is past a limit of the HTML parser: {parser.error_log.last_error.message.strip()}.")
    tables, heading = [], None
    for element in () if page is None else page.iter("table", "span", *_HEADINGS):
        if element.tag in _HEADINGS:
            heading = element
        elif _is_table(element) and any(len(_cells(row)) > 1 for row in _rows(element)):
            labels = element.xpath("@id | ancestor::figure/@id")
            tables.append(Listed(labels, partial(_caption, element), partial(_text, heading), partial(_grid, element)))
            require_within(len(tables), MAX_TABLES, "tables")
    return tables
