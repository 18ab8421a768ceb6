"""Files that once gave a wrong result in silence, or were refused for the wrong cause."""

import bz2
import csv
import gzip
import io
import json
import lzma
import random
from pathlib import Path
from urllib.parse import quote

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from pytest import approx

import upliftstudy
from tests.helpers import A_OVER_B, claim, results, spec, write_spec
from upliftstudy import InputError
from upliftstudy.tables.reading import open_table
from upliftstudy.tables.stack import Stack

TABLE = results(4, repeats=1, folds=1).drop("repeat", "fold")
CLEAN = TABLE.write_csv()
HEADER, *BODY = CLEAN.splitlines()


def checked(data, statistic=A_OVER_B, **section):
    declared = claim(statistic, interval={"method": "t"})
    return upliftstudy.check(spec(declared, data=section), data).tidy().row(0, named=True)


def figures(data, statistic=A_OVER_B, **section):
    row = checked(data, statistic, **section)
    return row["estimate"], row["conf_low"], row["n_units"]


def write_table(frame):
    """As R's write.table does by default."""
    header, *body = frame.write_csv(separator=" ", quote_style="non_numeric").splitlines()
    return "\n".join([header, *(f'"{number + 1}" {row}' for number, row in enumerate(body))])


FORMATS = {
    "t.csv.gz": gzip.compress(CLEAN.encode()),
    "t.CSV.BZ2": bz2.compress(CLEAN.encode("utf-16")),
    "t.tsv.xz": lzma.compress(TABLE.write_csv(separator="\t").encode()),
    "t.jsonl": TABLE.write_ndjson().encode(),
    "t.jsonl.gz": gzip.compress(TABLE.write_ndjson().encode()),
    "t.json": TABLE.write_json().encode("utf-8-sig"),
    "python.json": json.dumps([row | {"auuc": float("nan"), "log": {}} for row in TABLE.to_dicts()]).encode(),
    "t.feather": TABLE.write_ipc(None).getvalue(),
    "t.txt": write_table(TABLE).encode(),
    "inches.csv": "\n".join([f"{HEADER},item", *(f'{row},TV 32" LED' for row in BODY)]).encode(),
    "lines.csv": TABLE.with_columns(log=pl.lit('two\n"lines", 1,2')).write_csv().encode(),
}


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_gives_the_clean_result(name, tmp_path):
    (tmp_path / name).write_bytes(FORMATS[name])
    assert figures(tmp_path / name) == approx(figures(TABLE))
    if name != "t.txt":
        assert figures(tmp_path) == approx(figures(TABLE))


def test_folders_of_parquet_are_one_table_with_partitions_as_columns(tmp_path):
    (spark := tmp_path / "spark.parquet").mkdir()
    (spark / "_SUCCESS").touch()
    for number, part in enumerate(TABLE.iter_slices(7)):
        part.write_parquet(spark / f"part-{number}.snappy.parquet")
    assert figures(spark) == approx(figures(TABLE))
    versions = TABLE.with_columns(pl.col("instance").replace({"d0": "3.1", "d1": "3.10", "d2": "a b/c"}))
    hive = tmp_path / "model=outside" / "runs"
    for (instance, model), part in versions.partition_by("instance", "model", as_dict=True, include_key=False).items():
        part.write_parquet(hive / f"instance={quote(instance, safe='')}" / f"model={model}" / "0.parquet", mkdir=True)
    assert figures(hive) == approx(figures(versions))
    assert figures(hive)[::2] == approx(figures(TABLE)[::2])
    assert set(open_table(hive).labels("instance")) == {"3.1", "3.10", "a b/c", "d3"}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "id;x\na;950\nb;1.100", "ambiguous"),
        ("t.tsv", "id\tx\na\t950\nb\t1.100", "ambiguous"),
        ("t.tsv", "id\tx\na\t950\nb\t1,100", "ambiguous"),
        ("t.csv", "id,x,z\na,1,2\nb,3\nc,5,6", "line 3 "),
        ("t.csv", 'Title\n\nid,x,z\n"a\nb",1,2\nc,5,6\nd,7,8\ne,5', "line 8 "),
        ("t.csv", 'id,x\na,1\n"b,2\nc,3', "line 3 .* quote"),
        ("t.json", '{"x": {"0": 1, "1": 2}}', "records"),
        ("t.jsonl", '{"x": 1}\n{"x": ', "line 2 "),
        ("t.json", '{"x": 1}\n{"x": 2}', "extension .jsonl"),
        ("t.json", '[{"x": [1]}]', "holds lists"),
        ("t.csv.gz", "id,x\na,1", "cannot read"),
        ("t.feather", "id,x\na,1", "damaged"),
    ],
)
def test_a_refusal_names_the_cause(name, content, message, tmp_path):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        open_table(tmp_path / name).numbers("x")


@pytest.mark.parametrize("reset", [False, True])
@pytest.mark.parametrize("keys", [["model"], ["instance", "model"]])
def test_a_header_of_several_rows_is_refused(keys, reset, tmp_path):
    summary = (
        pd.DataFrame(TABLE.to_dict(as_series=False)).groupby(keys).agg({"qini": ["mean", "max"], "auuc": ["mean"]})
    )
    summary = summary.reset_index() if reset else summary
    summary.to_csv(tmp_path / "t.csv", index=not reset)
    for source in (tmp_path / "t.csv", summary):
        with pytest.raises(InputError, match="header of several rows"):
            open_table(source)


def test_a_packed_file_is_limited_by_its_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr("upliftstudy.tables.reading.MAX_TEXT_BYTES", len(CLEAN) - 1)
    (tmp_path / "t.csv.gz").write_bytes(FORMATS["t.csv.gz"])
    with pytest.raises(InputError, match="limit"):
        open_table(tmp_path / "t.csv.gz")


@pytest.mark.parametrize("seed", range(30))
def test_cells_survive_any_quoting_and_any_block_size(seed, tmp_path, monkeypatch):
    draw = random.Random(seed)
    monkeypatch.setattr("upliftstudy.files.BLOCK_CHARACTERS", draw.choice([1, 40, 300, 10**6]))
    pieces = ["a", "é", '"', ",", ";", "\n", "x y", "1", "\t", "|"]
    cells = ["<" + "".join(draw.choices(pieces, k=draw.choice([0, 0, 0, 4]))) + ">" for _ in range(90)]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=draw.choice(",;\t"), quoting=draw.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]))
    writer.writerows([("id", "text", "x"), *((f"r{at}", cell, at) for at, cell in enumerate(cells))])
    (tmp_path / "t.csv").write_text(text.getvalue(), "utf-8", newline="")
    table = open_table(tmp_path / "t.csv")
    assert (table.labels("text").to_list(), table.numbers("x").to_list()) == (cells, list(range(90)))


@pytest.mark.parametrize("respell", [lambda id: f"{id}.0", lambda id: f"00{id}"])
def test_one_id_in_two_spellings_is_one_instance(respell, tmp_path):
    table = TABLE.with_columns(pl.col("instance").str.tail(1))
    table.filter(model="a").write_csv(tmp_path / "a.csv")
    others = table.filter(pl.col("model") != "a")
    others.with_columns(instance=pl.Series(map(respell, others["instance"]))).write_csv(tmp_path / "b.csv")
    assert figures(tmp_path) == approx(figures(TABLE))


def test_labels_that_look_the_same_are_the_same():
    forms = {"a": "Zoë 1", "b": "Zoe\u0308\u00a01"}
    typed = pl.when(instance="d0").then(pl.col("model").replace_strict(forms, default=forms["a"])).otherwise("instance")
    assert figures(TABLE.with_columns(instance=typed)) == approx(figures(TABLE))
    renamed = TABLE.with_columns(pl.col("model").replace("a", forms["b"]))
    assert figures(renamed, A_OVER_B | {"model": forms["a"]}) == approx(figures(TABLE))


def test_the_first_visible_sheet_is_read_and_named_and_another_can_be_chosen(tmp_path):
    sheets = {"old": -TABLE["qini"], "final": TABLE["qini"], "doubled": 2 * TABLE["qini"]}
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        for name, values in sheets.items():
            TABLE.with_columns(values).write_excel(book, name)
        book.get_worksheet_by_name("final").activate()
        book.get_worksheet_by_name("old").hide()
    lead, row = figures(TABLE)[0], checked(path)
    assert row["estimate"] == approx(lead)
    assert any('sheet "final"' in note and '"doubled"' in note for note in row["notes"])
    assert [figures(path, sheet=name)[0] for name in ("old", "doubled")] == approx([-lead, 2 * lead])
    with pytest.raises(InputError, match='Did you mean "final"'):
        figures(path, sheet="finale")
    with pytest.raises(InputError, match=r'no column "elsewhere".*also has "old"'):
        figures(path, A_OVER_B, columns={"model": "elsewhere"})


@pytest.mark.parametrize("words", [("yes", "no"), ("T", "F"), ("TRUE", ""), ("1.0", "0.0")])
def test_worded_flags(words):
    statistic = {"kind": "concordance", "metric": "qini", "reference": "auuc"}
    flagged = TABLE.with_columns(yardstick=pl.col("model").replace_strict({"e": words[0]}, default=words[1]))
    assert figures(flagged, statistic) == approx(figures(TABLE.filter(pl.col("model") != "e"), statistic))
    assert figures(flagged, statistic) != approx(figures(TABLE, statistic))
    with pytest.raises(InputError, match=r"true or false.*maybe"):
        figures(flagged.with_columns(pl.col("yardstick").replace(words[0], "maybe")), statistic)


def test_a_trackers_statuses_count_and_others_can_be_named(cli):
    def with_status(usual):
        return TABLE.with_columns(Status=pl.col("instance").replace_strict({"d0": "FAILED"}, default=usual))

    finished = figures(TABLE.filter(pl.col("instance") != "d0"))
    assert figures(with_status("FINISHED")) == approx(finished)
    assert figures(with_status("Screen"), ok="screen") == approx(finished)
    assert figures(with_status("screen"), columns={"status": None}) == approx(figures(TABLE))
    cli("check", write_spec(table=with_status("screen"))).refuses('"screen"', "ok: [", "status: null")


def test_pandas_own_writers_give_the_clean_result(tmp_path):
    frame = pd.DataFrame(TABLE.to_dict(as_series=False))
    frame.to_csv(tmp_path / "index.csv")
    frame.set_index(["instance", "model"]).to_csv(tmp_path / "keys.csv", sep=";", decimal=",")
    frame.to_json(tmp_path / "records.json", orient="records", double_precision=15)
    for file in tmp_path.iterdir():
        assert figures(file) == approx(figures(TABLE)), file


@pytest.mark.parametrize(("other", "expected"), [("0.950", [1.1, 2.25, 0.95]), ("950", None)])
def test_digit_groups_are_doubted_across_stacked_files(tmp_path, other, expected):
    (tmp_path / "a.csv").write_text("id;x\na;1.100\nb;2.250")
    (tmp_path / "b.csv").write_text(f"id;x\nc;{other}")
    stack = Stack([open_table(tmp_path / name) for name in ("a.csv", "b.csv")])
    if expected:
        assert stack.numbers("x").to_list() == expected
    else:
        with pytest.raises(InputError, match=r'a\.csv is ambiguous: "1\.100"'):
            stack.numbers("x")


@pytest.mark.parametrize(
    "text", ["model,qini\na,0.09 [0.06, 0.12]\nb,0.1 [0.07, 0.13]\n", "model;qini\na;0,09 (-0,06; 0,12)\n"]
)
def test_an_interval_that_the_separator_cuts_is_named(cli, text):
    Path("table.csv").write_text(text)
    cli("init", "table.csv").refuses("line 2", "cuts in two")
