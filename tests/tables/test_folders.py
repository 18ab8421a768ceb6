"""Folders and packed files: what is there is read, or refused with the true cause."""

import json
import zipfile

import polars as pl
import pytest
from pytest import approx

from tests.tables.test_files import CLEAN, TABLE, checked, figures
from upliftstudy import InputError
from upliftstudy.tables.reading import open_table


def zipped(path, **files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def test_streams_archives_and_parquet_under_other_names(tmp_path):
    TABLE.write_ipc_stream(tmp_path / "stream.arrow")
    for name in ("t.parquet.gzip", "t.parquet.gz", "t.parquet.snappy", "t.parq"):
        TABLE.write_parquet(tmp_path / name)
    zipped(tmp_path / "t.csv.zip", **{"t.csv": CLEAN, "__MACOSX/._t.csv": "\0"})
    zipped(tmp_path / "t.zip", **{"in/t.json": TABLE.write_json()})
    for file in tmp_path.iterdir():
        assert figures(file) == approx(figures(TABLE)), file


@pytest.mark.parametrize(
    ("name", "cause"), [("t.pdf", r"PDF.*\.tex"), ("t.pkl", "pickle"), ("t.csv.zst", "packed as"), ("t.zip", "zip")]
)
def test_a_format_that_is_not_read_is_named(name, cause, tmp_path):
    (tmp_path / name).write_text(CLEAN)
    with pytest.raises(InputError, match=cause):
        open_table(tmp_path / name)


def test_an_archive_of_several_files_lists_them(tmp_path):
    with pytest.raises(InputError, match='one file, but holds "a", "b"'):
        open_table(zipped(tmp_path / "t.csv.zip", a=CLEAN, b=CLEAN))


@pytest.mark.parametrize("note", ["Note: higher is better", "\nAll runs\nof March", "Source: us,,,", "* tuned, twice"])
def test_a_note_under_the_table_is_passed_over_and_said(note, tmp_path):
    (path := tmp_path / "t.csv").write_text(f"{CLEAN}{note}\n")
    assert figures(path) == approx(figures(TABLE))
    assert any("Passed over" in one for one in checked(path)["notes"])


@pytest.mark.parametrize("end", ["d4", "Note: more below\nd4,a,1,1", "data set;my model;0.5;0.5"])
def test_a_broken_row_is_no_note(end, tmp_path):
    (path := tmp_path / "t.csv").write_text(CLEAN + end)
    with pytest.raises(InputError, match="1 field"):
        open_table(path)


def partitioned(folder):
    for (model,), part in TABLE.partition_by("model", as_dict=True, include_key=False).items():
        part.write_parquet(folder / f"model={model}" / f"{model}.parquet", mkdir=True)
    return folder


@pytest.mark.parametrize("loose", ["preview.parquet", "preview.csv"])
def test_partitions_beside_a_loose_file_are_ambiguous(loose, tmp_path):
    TABLE.write_parquet(partitioned(tmp_path) / loose)
    with pytest.raises(InputError, match=f"ambiguous.*{loose}"):
        figures(tmp_path)


@pytest.mark.parametrize("whole_below", [0, 10**9])
def test_parts_may_differ_in_their_columns_and_types(whole_below, tmp_path, monkeypatch):
    monkeypatch.setattr("upliftstudy.tables.formats.parquet.READ_WHOLE_BELOW", whole_below)
    monkeypatch.setattr("upliftstudy.tables.formats.parquet._SCANS_AT_ONCE", 2)
    for at, part in enumerate([{"x": [1]}, {"x": [2]}, {"y": ["a"], "x": [0.5]}, {"x": [None]}]):
        pl.DataFrame(part).write_parquet(tmp_path / "a b" / ".." / "t" / f"k={at}" / "0.parquet", mkdir=True)
    table = open_table(tmp_path / "a b" / ".." / "t")
    assert table.glance(1, 3).select("k", "x", "y").rows() == [("1", 2, None), ("2", 0.5, "a"), ("3", None, None)]
    assert table.numbers("x").to_list() == [1, 2, 0.5, None]


@pytest.mark.parametrize("pattern", ["", "*/*.parquet"])
def test_a_delta_table_is_read_only_if_nothing_was_replaced(pattern, tmp_path):
    (log := partitioned(tmp_path) / "_delta_log").mkdir()
    added = (json.dumps({"add": {"path": f"model={model}/{model}.parquet"}}) for model in TABLE["model"].unique())
    (log / f"{0:020}.json").write_text("\n".join(added))
    assert figures(tmp_path) == approx(figures(TABLE))
    (log / f"{1:020}.json").write_text(json.dumps({"remove": {"path": "model=a/a.parquet"}}))
    with pytest.raises(InputError, match="Delta"):
        figures(tmp_path / pattern)


def test_names_like_upliftbenchs_digests_are_read_in_other_layouts(tmp_path):
    names = ["master_card__d0", "master_d1", "d2__summary", "shop__d3"]
    for name, part in zip(names, TABLE.partition_by("instance"), strict=True):
        part.write_parquet(tmp_path / f"{name}.parquet")
    assert figures(tmp_path / "*.parquet") == approx(figures(TABLE))
