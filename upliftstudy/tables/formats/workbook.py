"""One sheet of a workbook."""

from collections.abc import Collection

import polars as pl

from upliftstudy.errors import InputError, listing, suggestion
from upliftstudy.tables.cells.header import ROWS_SEARCHED, find_header
from upliftstudy.tables.cells.text import text_table
from upliftstudy.tables.table import Table


def read_workbook(data: bytes, name: str, sheet: str | None, verbatim: Collection[str]) -> Table:
    """The named sheet, or else the first visible one, with a note if there are others."""
    import fastexcel

    try:
        book = fastexcel.read_excel(data)
        if sheet is not None and sheet not in book.sheet_names:
            raise InputError(f'no sheet "{sheet}" in {name}. {suggestion(sheet, book.sheet_names)}')
        visible = (one for one in book.sheet_names if book.load_sheet(one, n_rows=0).visible == "visible")
        chosen = sheet or next(visible, book.sheet_names[0])
        text = book.load_sheet(chosen, header_row=None, dtypes="string").to_polars()
        numbers = book.load_sheet(chosen, header_row=None, dtypes="float").to_polars()
    except fastexcel.FastExcelError as error:
        raise InputError(f"{name} is damaged, or not a workbook: {str(error).splitlines()[0]}") from error
    # As text, fastexcel rounds numbers to nine decimals.
    cells = pl.DataFrame(
        exact.cast(pl.String).zip_with((shown.cast(pl.Float64, strict=False) != exact).fill_null(False), shown)
        for shown, exact in zip(text, numbers, strict=True)
    )
    cells = cells.select(pl.all().fill_null("").str.replace_all("\0", ""))
    if cells.is_empty():
        raise InputError(f'sheet "{chosen}" of {name} is empty. Name another with "sheet" (--sheet).')
    index = find_header(dict(enumerate(cells.head(ROWS_SEARCHED).rows())), name)
    body = cells.slice(index + 1).filter(~pl.all_horizontal(pl.all().str.strip_chars().is_in(["", "NA"])))
    table = text_table(name, cells.row(index), [body], "", verbatim)
    if sheet is None and (others := [one for one in book.sheet_names if one != chosen]):
        table.notes.append(
            f'Read sheet "{chosen}" of {name}, which also has {listing(others)}. Choose with "sheet" (--sheet).'
        )
    return table
