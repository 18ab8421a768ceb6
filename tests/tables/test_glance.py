import polars as pl
import pytest

from upliftstudy.tables import reading


@pytest.mark.parametrize("form", ["csv", "parquet", "ndjson", "pandas", "polars"])
def test_a_glance_shows_the_same_rows_as_the_columns(form, tmp_path, monkeypatch):
    monkeypatch.setattr("upliftstudy.tables.formats.parquet.READ_WHOLE_BELOW", 0)
    size = 200_000 if form == "csv" else 100
    data = frame = pl.select(a=pl.int_range(size)).with_columns(b=pl.format("row {}", "a"))
    if form == "pandas":
        data = pytest.importorskip("pandas").DataFrame(frame.to_dict(as_series=False))
    elif form != "polars":
        getattr(frame, f"write_{form}")(data := tmp_path / f"people.{form}")
    table = reading.open_table(data)
    for start, length in ((0, 5), (size // 3, size // 2), (size - 2, 10)):
        assert table.glance(start, length).cast({"a": pl.Int64}).equals(frame.slice(start, length))
