import json
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter
from pytest import approx

import upliftstudy
from tests.helpers import A_OVER_B, GAP, claim, results, spec, trial, write_spec
from upliftstudy import InputError
from upliftstudy.files import sha256
from upliftstudy.tables.reading import open_table

TABLE = results(4, models=["a", "b", "Müller", "d", "é"]).with_columns(qini=pl.col("qini") * 1000)
CLEAN = TABLE.write_csv()
HEADER, *BODY = CLEAN.splitlines()
SAVED = {
    "semicolons and decimal commas": TABLE.write_csv(separator=";", decimal_comma=True).encode(),
    "quoted decimal commas": TABLE.write_csv(decimal_comma=True).encode(),
    "tabs": TABLE.write_csv(separator="\t").encode(),
    "pipes": TABLE.write_csv(separator="|").encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": TABLE.write_csv(separator="\t").encode("utf-16"),
    "Windows-1252": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old Mac line ends": CLEAN.replace("\n", "\r").encode(),
    "title": f"Results, second run\nExported 2026-01-05\n\n{CLEAN}".encode(),
    "padded title": f"Results,,,,,,,\n,,,,,,,\n{CLEAN}".encode(),
    "separator hint": f"sep=;\n{TABLE.write_csv(separator=';')}".encode(),
    "blank rows": "\n".join(["", HEADER, "", *BODY[:5], ",,,,,,,", "  ", *BODY[5:], "", ""]).encode(),
    "upper-case header": "\n".join([HEADER.upper().replace("_", " "), *BODY]).encode(),
    "spaces": CLEAN.replace(",", ", ").encode(),
    "trailing separators": CLEAN.replace("\n", ",\n").encode(),
    "write.csv": "\n".join([f'"",{HEADER},x', *(f'"{n}",{row},NA' for n, row in enumerate(BODY))]).encode(),
    "write.table": "\n".join([HEADER, *(f'"{n}",{row}' for n, row in enumerate(BODY))]).encode(),
}


def figures(data, **section):
    claims = claim(), claim(A_OVER_B | {"baseline": "Müller"}, id="other")
    return upliftstudy.check(spec(*claims, data=section), data).tidy()["estimate", "conf_low", "n_units"].to_numpy()


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them_give_the_clean_result(name, tmp_path):
    (tmp_path / "t.csv").write_bytes(SAVED[name])
    assert figures(tmp_path / "t.csv") == approx(figures(TABLE), rel=1e-12)


def test_a_workbook_keeps_every_digit_below_a_title(tmp_path):
    table = TABLE.with_columns(pl.col("qini") * 1e-12)
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("B1", "Results")
        for number, row in enumerate([table.columns, *table.rows()]):
            sheet.write_row(number + 2, 1, row)
    assert figures(tmp_path / "t.xlsx") == approx(figures(table), rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('id,x\na,"1,234.5"\nb,"2,000"', [1234.5, 2000]),
        ("id;x\na;1.234,5\nb;2.000", [1234.5, 2000]),
        ("id;x;z\na;1,234;0,5\nb;1 000,5;1", [1.234, 1000.5]),
        ('layers,x\n"64,32",1.250\n"64,32",2.500', [1.25, 2.5]),
        ("n;x\n10 000;1.100\n20 000;1.433", [1.1, 1.433]),
        ("id,x\na,−1\nb,#N/A", [-1, None]),
    ],
)
def test_number_spellings(text, expected, tmp_path):
    (tmp_path / "t.csv").write_text(text, "utf-8")
    assert open_table(tmp_path / "t.csv").numbers("x").to_list() == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", b'id,x\na,"1,234"\nb,"2,000"', "ambiguous"),
        ("t.csv", b"x;z\n1.250;0,5\n2.500;1,5", "ambiguous"),
        ("t.csv", b"id,x\n1,0,9\n2,0,8\n3,0,7", "unquoted decimal comma"),
        ("t.csv", b"id,x,x\na,1,2", "more than one column"),
        ("t.csv", b"id,x\na,1\nb,2\nc,3,4", "does not fit"),
        ("t.csv", b"id,x\n", "no rows"),
        ("t.csv", b"", "empty"),
        ("t.xlsx", b"id,x\na,1", "not a workbook"),
        ("t.parquet", b"PAR1", "damaged"),
    ],
)
def test_unreadable_files_name_the_cause(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        open_table(tmp_path / name).numbers("x")


def test_labels_that_look_like_numbers_stay_as_typed(cli):
    names = {"a": "1.1", "b": "1.10", "d": "64,32"}
    TABLE.with_columns(pl.col("model").replace(names)).write_csv("t.csv")
    for model, label in names.items():
        statistic = {"kind": "mean", "metric": "qini", "model": label}
        path = Path(write_spec(claim(statistic, where={"model": label}), data={"path": "t.csv"}))
        path.write_text(path.read_text().replace(f"'{label}'", label) if "." in label else path.read_text())
        found = cli("check", path, "--format", "json").json["claims"][0]["estimate"]
        assert found == approx(TABLE.filter(model=model)["qini"].mean())


def test_large_parquet_files_are_read_by_column(tmp_path, monkeypatch):
    monkeypatch.setattr("upliftstudy.tables.formats.parquet.READ_WHOLE_BELOW", 0)
    TABLE.write_parquet(tmp_path / "[t].parquet")
    assert figures(tmp_path / "[t].parquet") == approx(figures(TABLE))


def test_lists_globs_and_folders_stack_by_column_name(tmp_path):
    TABLE.filter(repeat=0).drop("policy_risk").write_parquet(tmp_path / "a.parquet")
    TABLE.filter(pl.col("repeat") > 0).select(reversed(TABLE.columns)).rename(str.title).write_csv(tmp_path / "b.csv")
    for data in (tmp_path, tmp_path / "*.*", [tmp_path / "a.parquet", tmp_path / "b.csv"]):
        assert figures(data) == approx(figures(TABLE))


def test_a_folder_with_brackets_in_its_name_means_itself(tmp_path):
    for name, table in (("a[1]", TABLE), ("a1", TABLE.with_columns(-pl.col("qini")))):
        (tmp_path / name / "runs").mkdir(parents=True)
        table.write_csv(tmp_path / name / "runs" / "t.csv")
    assert figures(tmp_path / "a[1]" / "runs" / "*.csv") == approx(figures(TABLE))


def test_a_table_that_no_longer_matches_its_manifest_gets_a_note(tmp_path):
    def noted():
        return any("Changed or damaged" in note for note in upliftstudy.check(spec(), path).tidy()["notes"][0])

    TABLE.write_parquet(path := tmp_path / "results.parquet")
    (tmp_path / "manifest.json").write_text(json.dumps({"results_sha256": sha256(path)}))
    assert not noted()
    TABLE.with_columns(-pl.col("qini")).write_parquet(path)
    assert noted()
    (tmp_path / "manifest.json").write_text('["made by another program"]')
    assert not noted()


def test_long_tables_and_mapped_or_composite_columns():
    long = TABLE.unpivot(index=TABLE.columns[:4], variable_name="what").rename({"model": "method", "repeat": "run"})
    long = long.with_columns(corpus=pl.col("instance").str.head(1), part=pl.col("instance").str.tail(1)).drop(
        "instance"
    )
    columns = {"instance": ["corpus", "part"], "model": "method", "repeat": "run", "metric": "what", "value": "value"}
    assert figures(long, columns=columns) == approx(figures(TABLE))
    assert (
        "taken for an independent instance"
        in upliftstudy.check(spec(data={"columns": columns}), long).tidy()["notes"][0][0]
    )


def test_upliftbenchs_own_layout_needs_no_mapping(tmp_path):
    names = {"instance": "dataset", "repeat": "seed_idx", "fold": "fold_idx", "sqrt_pehe": "pehe"}
    theirs = TABLE.rename(names).with_columns(status=pl.lit("ok"))
    for (dataset, model), part in theirs.partition_by("dataset", "model", as_dict=True).items():
        part.write_parquet(tmp_path / f"{dataset}__{model}.parquet")
    skipped = {"dataset": "d0", "model": "two_model", "seed_idx": -1, "fold_idx": -1, "status": "skipped_binary"}
    pl.DataFrame([skipped]).write_parquet(tmp_path / "d0__two_model.parquet")
    theirs.write_parquet(tmp_path / "master_results.parquet")
    theirs.head(3).write_parquet(tmp_path / "d0__summary.parquet")
    assert figures(tmp_path) == approx(figures(TABLE))
    own_name = upliftstudy.check(spec(claim(GAP | {"reference": "pehe"})), tmp_path).tidy()
    assert own_name["estimate"].item() == approx(figures(TABLE)[0, 0])
    assert 'Of 24 runs, "auuc" is lacking for "two_model" in 18.' in own_name["notes"][0][0]


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (pl.concat([TABLE.with_columns(study=pl.lit(name)) for name in "xy"]), ["several rows", '"study"']),
        (pl.concat([TABLE, TABLE.head(1)]), ["several rows", "data row 1 ", "duplicate"]),
        (TABLE.rename({"instance": "dataset"}), ['no "instance" column', "columns: {instance: NAME}"]),
        (TABLE.with_columns(pl.col("model").replace("b", None)), ["model is missing", "data row 7"]),
        (TABLE.with_columns(stage=pl.lit("test")), ["select or evaluate", '"test"']),
        (TABLE.with_columns(upliftstudy_table=2), ["newer upliftstudy"]),
    ],
)
def test_tables_that_break_the_contract(cli, table, words):
    cli("check", write_spec(table=table)).refuses("spec.yaml:", *words)


def test_a_truncated_parquet_file_is_refused(cli):
    TABLE.write_parquet("t.parquet")
    Path("t.parquet").write_bytes(Path("t.parquet").read_bytes()[:-100])
    cli("check", write_spec(data={"path": "t.parquet"})).refuses("t.parquet is damaged")


def test_single_precision_is_compared_as_it_was_typed():
    table = pl.concat([TABLE.with_columns(lr=0.1), TABLE.with_columns(lr=0.3)]).cast({"lr": pl.Float32})
    assert figures(table, where={"lr": {"max": 0.1}}) == approx(figures(TABLE))
    assert figures(table, derive={"slow": "lr <= 0.1"}, where={"slow": True}) == approx(figures(TABLE))


def test_a_label_with_underscores_is_text(cli):
    TABLE.with_columns(pl.col("instance").replace({"d0": "1_11", "d1": "11_1", "d2": "111"})).write_csv("t.csv")
    path = Path(write_spec(data={"path": "t.csv", "where": {"instance": {"not": ["LABEL"]}}}))
    path.write_text(path.read_text().replace("LABEL", "1_11"))
    assert cli("check", path, "--format", "json").json["claims"][0]["n_units"] == 3


def test_a_state_is_a_status_only_if_it_holds_statuses():
    pruned = TABLE.with_columns(-pl.col("qini"), pl.col("repeat") + 9, state=pl.lit("PRUNED"))
    assert figures(pl.concat([TABLE.with_columns(state=pl.lit("COMPLETE")), pruned])) == approx(figures(TABLE))
    assert figures(TABLE.with_columns(state=pl.col("instance").replace("d0", "Texas"))) == approx(figures(TABLE))


def test_na_among_words_is_a_name(cli):
    TABLE.with_columns(pl.col("instance").replace("d0", "NA")).write_csv("t.csv")
    assert figures("t.csv")[:, [0, 2]] == approx(figures(TABLE)[:, [0, 2]])
    assert figures("t.csv", where={"instance": {"not": ["NA"]}})[0, 2] == 3
    trial(400).with_columns(region=pl.Series(["NA", "EU"] * 200)).write_csv("h.csv")
    assert (
        "NA" in cli("compare", "h.csv", "--treatment", "t", "--outcome", "y", "--score", "good", "--by", "region").out
    )
