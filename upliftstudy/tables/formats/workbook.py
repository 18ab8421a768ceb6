"""One sheet of a workbook."""

import zipfile
import zlib
from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING
from xml.etree import ElementTree

import polars as pl

from upliftstudy.errors import InputError, listing, suggestion
from upliftstudy.spec.base import folded
from upliftstudy.tables.cells.grid import Grid, Span, grid_table
from upliftstudy.tables.cells.header import ROWS_SEARCHED
from upliftstudy.tables.formats.sheet_layout import SheetLayout, as_shown, layout_of
from upliftstudy.tables.table import Table, parse_numbers

if TYPE_CHECKING:
    import fastexcel

_DAMAGE = (zipfile.BadZipFile, zlib.error, ElementTree.ParseError, LookupError, NotImplementedError, ValueError)


def read_workbook(data: bytes, name: str, sheet: str | None, header: int | None, verbatim: Collection[str]) -> Table:
    """The named sheet, or else the first visible one that has cells, with a note if there are others."""
    import fastexcel

    try:
        if b"opendocument" in data[:100]:  # Its sheets are all loaded on opening.
            layout_of(data, "", name)
        book = fastexcel.read_excel(data)
        if sheet is not None and sheet not in book.sheet_names:
            raise InputError(f'no sheet "{sheet}" in {name}. {suggestion(sheet, book.sheet_names)}')
        for chosen in [sheet] if sheet else book.sheet_names:
            if not (layout := layout_of(data, chosen, name)).is_chart:
                loaded = book.load_sheet(chosen, header_row=None, skip_rows=0, dtypes="string")
                if loaded.width and (sheet or loaded.visible == "visible"):
                    break
        else:
            which = f'sheet "{sheet}"' if sheet else "every visible sheet"
            raise InputError(f'{which} of {name} is empty, or a chart. Name another with "sheet" (--sheet).')
        grid = _grid(loaded, book.load_sheet(chosen, header_row=None, skip_rows=0, dtypes="float"), layout, verbatim)
    except InputError:
        raise
    except (fastexcel.FastExcelError, *_DAMAGE) as error:
        raise InputError(f"{name} is damaged, or not a workbook: {str(error).partition(chr(10))[0]}") from error
    table = grid_table(grid, name, header, verbatim)
    if sheet is None and (others := [one for one in book.sheet_names if one != chosen]):
        table.notes.insert(
            0, f'Read sheet "{chosen}" of {name}, which also has {listing(others)}. Choose with "sheet" (--sheet).'
        )
    return table if layout.merges is not None else _refusing_blocks(table)


def _grid(
    text: "fastexcel.ExcelSheet", numbers: "fastexcel.ExcelSheet", layout: SheetLayout, verbatim: Collection[str]
) -> Grid:
    # As text, fastexcel rounds numbers to nine decimals.
    columns = [
        exact.cast(pl.String).zip_with((shown.cast(pl.Float64, strict=False) != exact).fill_null(False), shown)
        for shown, exact in zip(text.to_polars(), numbers.to_polars(), strict=True)
    ]
    columns = [column.fill_null("").str.replace_all("\0", "") for column in columns]
    offset, height = text.available_columns()[0].absolute_index, len(columns[0])
    for place, column in enumerate(columns if verbatim and layout.padded else []):
        if set(map(folded, column.head(ROWS_SEARCHED))) & set(map(folded, verbatim)):
            cells = column.to_list()
            for row, at, code in layout.padded:
                if at == place + offset and row < height and cells[row].isdecimal():
                    cells[row] = as_shown(cells[row], code)
            columns[place] = pl.Series(column.name, cells)
    spans = [
        Span(top, left - offset, min(rows, height - top), min(width, len(columns) - left + offset))
        for top, left, rows, width in layout.merges or ()
        if 0 <= top < height and 0 <= left - offset < len(columns) and rows > 0 < width
    ]
    if sum(span.height * span.width for span in spans) > height * len(columns):
        raise ValueError("its merged cells overlap.")
    return Grid(pl.DataFrame(columns), spans, is_sheet=True)


def _refusing_blocks(table: Table) -> Table:
    """Where merges cannot be seen, leading labels that are mostly blank are taken for them."""

    def fetch(column: str) -> pl.Series:
        cells = table.fetch(column)
        sparse = column in table.columns[:2] and 2 * cells.null_count() >= len(cells) and cells[0] is not None
        if sparse and (column == table.columns[0] or parse_numbers(cells)[1].any()):
            raise InputError(
                f'column "{column}" of {table.name} seems to have merged cells, which cannot be read from this '
                "format. Save the workbook as .xlsx."
            )
        return cells

    return replace(table, fetch=fetch)
