"""Opening a table for `init`, and showing its first rows as they were understood."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from upliftstudy.api.starter.asking import Interview
from upliftstudy.errors import InputError
from upliftstudy.report.common.text import columns, plain_text
from upliftstudy.tables.cells.headings import looks_numeric
from upliftstudy.tables.locating import locate
from upliftstudy.tables.reading import DOCUMENTS, Choice, open_table
from upliftstudy.tables.stack import Stack
from upliftstudy.tables.table import Table

ROWS_SHOWN, METRICS_SHOWN, CHARACTERS_SHOWN = 5, 4, 24


def opened(pattern: str, interview: Interview) -> tuple[list[Table], dict[str, Any]]:
    """The tables, and the fields of `data` that open them so."""
    names, given = locate([pattern], Path()), interview.given
    header = int(text) if (text := given.get("header")) else None
    choice = Choice(given.get("sheet"), header, _table_of(Path(names[0]), interview))
    fields: dict[str, Any] = {name: value for name, value in vars(choice).items() if value is not None}
    if header is None and _has_no_header(names[0], choice):
        choice = Choice(choice.sheet, 0, choice.table)
        fields["header"] = interview.assume("header", 0, "The first row is taken for data, since it is like the rest.")
    return [open_table(name, sheet=choice) for name in names], fields


def _table_of(path: Path, interview: Interview) -> int | str | None:
    """A label is kept where there is one, since numbers shift as a paper grows."""
    if (kind := DOCUMENTS.get(path.suffix.lower())) is None or not path.exists():
        return interview.given.get("table")
    from upliftstudy.tables.documents.reading import chosen_number, listed, tables_in

    tables, answer = tables_in(path, str(path), kind), interview.given.get("table")
    if not answer and len(tables) > 1:
        answer = interview.prompt("table", f"Which table of {path}?{listed(tables, range(1, len(tables) + 1))}", "")
    number = chosen_number(tables, answer or None, str(path))
    own = [label for label in tables[number - 1].labels if sum(label in table.labels for table in tables) == 1]
    return own[0] if own else number if len(tables) > 1 else None


def _has_no_header(name: str, choice: Choice) -> bool:
    """A first row of data has a result among its cells, or a label that comes again below it."""
    if Path(name).suffix.lower() not in (".csv", ".tsv", ".txt"):
        return False
    with suppress(InputError):
        rows = open_table(name, sheet=Choice(choice.sheet, 0)).glance(0, 200).fill_null("")
        first, figures = rows.row(0), [cell for cell in rows.row(0) if looks_numeric(cell) and "." in cell]
        again = any(cell and cell in column[1:] for cell, column in zip(first, rows, strict=True))
        return bool(figures) and (again or any(len(cell.partition(".")[2]) > 2 for cell in figures))
    return False


def first_rows(stack: Stack, roles: Mapping[str, Sequence[str]], metrics: Sequence[str]) -> str:
    shown = {column: role for role, own in roles.items() for column in own}
    shown |= {column: "metric" for column in metrics[:METRICS_SHOWN] if stack.find(column)}

    def cells(column: str) -> Iterator[str]:
        yield column
        yield from stack.labels(column, keep_na=True).head(ROWS_SHOWN).fill_null("")

    rows = [[cell[:CHARACTERS_SHOWN] for cell in row] for row in zip(*map(cells, shown), strict=True)]
    origin = stack.tables[0].printed_as or stack.name
    return f"Read {origin}, as {stack.height:,} rows:\n{plain_text(columns([*shown.values()], rows, len(shown)))}\n"
