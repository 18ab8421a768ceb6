"""Sheets as people lay them out."""

import zipfile

import pandas as pd
import pytest
import xlsxwriter
from pytest import approx

from tests.tables.test_files import TABLE, checked, figures
from upliftstudy import InputError
from upliftstudy.tables.formats.sheet_layout import SheetLayout, as_shown
from upliftstudy.tables.reading import open_table

FRAME = pd.DataFrame(TABLE.sort("instance").to_dict(as_series=False)).set_index(["instance", "model"])


@pytest.mark.parametrize("start", [0, 3])
def test_a_merged_cell_fills_its_block(start, tmp_path):
    FRAME.to_excel(path := tmp_path / "t.xlsx", startrow=start, startcol=start)
    where = {"instance": {"not": ["d1"]}}
    assert figures(path, where=where) == approx(figures(TABLE, where=where))


def test_where_merges_cannot_be_seen_their_blanks_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("upliftstudy.tables.formats.workbook.layout_of", lambda *_: SheetLayout())
    FRAME.to_excel(path := tmp_path / "t.xlsx")
    with pytest.raises(InputError, match=r"merged cells.*\.xlsx"):
        figures(path)


def test_merged_headings_join_as_pandas_writes_them(tmp_path):
    FRAME.unstack("instance").to_excel(path := tmp_path / "t.xlsx")
    table = open_table(path)
    assert (table.columns[:3], table.height) == (["model", "qini/d0", "qini/d1"], TABLE["model"].n_unique())


def test_a_chart_a_merged_title_and_a_note_are_passed_over(tmp_path, capfd):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        first, sheet, chart = book.add_chartsheet(), book.add_worksheet("runs"), book.add_chart({"type": "bar"})
        chart.add_series({"values": "=runs!$C$3:$C$5"})
        first.set_chart(chart)
        sheet.merge_range(0, 0, 0, TABLE.width - 1, "Results")
        for at, row in enumerate([TABLE.columns, *TABLE.rows(), ["Note: higher is better"]]):
            sheet.write_row(at + 1, 0, row)
    assert figures(path) == approx(figures(TABLE))
    assert "higher is better" in str(checked(path)["notes"])
    assert not capfd.readouterr().err


def test_a_stray_cell_in_the_far_corner_is_refused(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        TABLE.write_excel(book, "runs")
        book.get_worksheet_by_name("runs").write("XFD1048576", "x")
        TABLE.write_excel(book, "clean")
        book.get_worksheet_by_name("clean").write_blank("XFD1048576", None, book.add_format({"bold": True}))
    with pytest.raises(InputError, match=r"row 1,048,576 .* stray"):
        open_table(path)
    assert figures(path, sheet="clean") == approx(figures(TABLE))


def test_an_id_is_read_as_it_is_shown(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(1, 1, ["id", "score"])
        for at, number in enumerate([7, 1234567]):
            sheet.write_row(at + 2, 1, [number, 1], book.add_format({"num_format": "00000"}))
    assert open_table(path, verbatim=["id"]).labels("id").to_list() == ["00007", "1234567"]
    assert as_shown("1207", r'"C"000\-000') == "C001-207"


def open_document(path, *rows):
    spaces = " ".join(f'xmlns:{one}="urn:oasis:names:tc:opendocument:xmlns:{one}:1.0"' for one in ("office", "table"))
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        table = f'<table:table table:name="s">{body}</table:table>'
        book.writestr("content.xml", f"<office:document-content {spaces}>{table}</office:document-content>")
    return path


def test_merges_in_an_open_document(tmp_path):
    def cell(text, more=""):
        return f'<table:table-cell office:value-type="string" office:string-value="{text}" {more}></table:table-cell>'

    blank, merged = "<table:table-cell/>", cell("a", 'table:number-rows-spanned="2"')
    rows = [
        blank,
        blank + cell("k") + cell("x"),
        blank + merged + cell(1),
        f"{blank}<table:covered-table-cell/>{cell(2)}",
    ]
    assert open_table(open_document(tmp_path / "t.ods", *rows)).labels("k").to_list() == ["a", "a"]
