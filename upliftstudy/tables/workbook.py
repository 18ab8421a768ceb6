"""The first sheet of a workbook."""

import polars as pl

from upliftstudy.errors import InputError
from upliftstudy.tables.decimals import Decimals
from upliftstudy.tables.header import ROWS_SEARCHED, column_names, find_header, tidy_cells


def read_workbook(data: bytes, name: str) -> Decimals:
    import fastexcel

    try:
        book = fastexcel.read_excel(data)
        text = book.load_sheet(0, header_row=None, dtypes="string").to_polars()
        numbers = book.load_sheet(0, header_row=None, dtypes="float").to_polars()
    except fastexcel.FastExcelError as error:
        raise InputError(f"{name} is damaged, or not a workbook: {str(error).splitlines()[0]}") from error
    # As text, fastexcel rounds numbers to nine decimals.
    cells = pl.DataFrame(
        exact.cast(pl.String).zip_with((shown.cast(pl.Float64, strict=False) != exact).fill_null(False), shown)
        for shown, exact in zip(text, numbers, strict=True)
    )
    index, width = find_header(cells.head(ROWS_SEARCHED).rows())
    if not width:
        raise InputError(f"the first sheet of {name} is empty.")
    body = cells.slice(index + 1)
    body.columns = column_names(cells.row(index), width, name)
    return Decimals(tidy_cells(body), "", name)
