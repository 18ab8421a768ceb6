"""The tables of a Markdown file, by way of the HTML that it would show."""

import re
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

from upliftstudy.tables.documents.html import FORMULA, html_tables
from upliftstudy.tables.documents.listed import MAX_TABLES, Listed, require_small, require_within


def _formula(state: StateInline, silent: bool) -> bool:
    """Markdown would take a formula's underscores for italics, and its \\, for a comma."""
    if state.src[state.pos] not in "$\\" or not (found := FORMULA.match(state.src, state.pos, state.posMax)):
        return False
    if found[3] and "\\" not in found[3]:  # Escaped brackets.
        return False
    if not silent:
        state.push("html_inline", "", 0).content = f'<math alttext="{escape(found[found.lastindex or 0])}"></math>'
    state.pos = found.end()
    return True


def markdown_tables(text: str) -> list[Listed]:
    require_small(rows := [line for line in text.split("\n") if "|" in line], "|")
    require_within(sum("-" in row and not re.search(r"[^-|:\s]", row) for row in rows), MAX_TABLES, "tables")
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.inline.ruler.before("escape", "formula", _formula)
    return html_tables(parser.render(text))
