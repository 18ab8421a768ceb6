import hashlib
import shutil
from pathlib import Path

import polars as pl
import pytest

import upliftstudy
from tests.helpers import A_OVER_B, ROOT, claim, posix_only, results, trial, write_spec
from tests.packs.zips import members, rehashed, said, write_zip
from upliftstudy.downloads import RemoteFile
from upliftstudy.spec.model import yaml_text
from upliftstudy.tables.published import PUBLISHED

HOLDOUT = {"predictions": "people.csv", "treatment": "t", "outcome": "y", "scores": ["good", "noise"]}
ON_PEOPLE = claim(A_OVER_B | {"model": "good", "baseline": "noise"}, unit="row", interval={"replicates": 100})


def sources(path="pack.zip"):
    return sorted(name.removeprefix("files/") for name in members(path) if name.startswith("files/"))


def packed(cli, *arguments):
    done = cli("pack", *(arguments or ["spec.yaml"]), "-o", "pack.zip")
    assert done.status == 0, done.err
    assert cli("verify", "pack.zip").status == 0
    return done


def test_the_same_inputs_give_the_same_bytes_anywhere_and_no_absolute_path(cli, tmp_path, monkeypatch):
    Path("first").mkdir()
    monkeypatch.chdir("first")
    cli("register", write_spec(claim(each={"statistic.metric": ["auuc", "policy_risk"]})))
    shutil.copytree(".", tmp_path / "second/moved", copy_function=shutil.copyfile)
    out = packed(cli).out
    second = upliftstudy.pack(tmp_path / "second/moved/spec.yaml", tmp_path / "other.zip")
    assert Path("pack.zip").read_bytes() == second.path.read_bytes()
    assert hashlib.sha256(second.path.read_bytes()).hexdigest() == second.sha256 and second.sha256 in out
    assert not [name for name, content in members().items() if b"/tmp" in content or bytes(tmp_path) in content]
    assert all(name in out for name in second.files) and {*second.files} == {*members()}


def test_a_reviewer_finds_the_report_and_the_command(cli):
    write_spec(claim(expect={"above": 5}))
    assert "0 of 1 claim holds" in packed(cli, "spec.yaml", "--stress").out
    pages = members()
    assert all(b"upliftstudy verify" in pages[name] for name in ("README.txt", "report.html", "report.md"))
    assert b"Stress" in pages["report.html"]
    assert "upliftstudy verify" not in upliftstudy.check("spec.yaml").render("html")


def test_it_holds_only_what_the_specs_read(cli):
    for folder in ("specs", "runs/a", "runs/b.parquet/part=1", "runs/.cache"):
        Path(folder).mkdir(parents=True)
    results().filter(instance="d0").write_csv("runs/a/one.csv")
    results().filter(pl.col("instance") != "d0").write_parquet("runs/b.parquet/part=1/0.parquet")
    for name in ("specs/notes.txt", "runs/a/log.json", "runs/a/study.yaml", "runs/b.parquet/_notes", "runs/.cache/x"):
        Path(name).write_text("secret")
    write_spec(name="specs/one.yaml", data={"path": ["../runs/a", "../runs/*.parquet"]})
    write_spec(name="two.yaml")
    packed(cli, "specs/one.yaml", "two.yaml")
    tables = ["results.csv", "runs/a/one.csv", "runs/b.parquet/part=1/0.parquet"]
    assert sources() == [*tables, "specs/one.yaml", "two.yaml"]


def test_identities_need_no_table(cli):
    identity = claim({"kind": "identity", "name": "rank_invariance"}, level="identity", unit=None, expect=None)
    write_spec(identity)
    packed(cli)
    assert sources() == ["spec.yaml"]


def test_a_study_goes_in_with_its_manifest_but_not_its_data_or_its_machines_paths(cli, tmp_path):
    shutil.copytree(ROOT / "tests/fixtures/version_2", ".", dirs_exist_ok=True)
    data = {"path": str(tmp_path / "trial.csv"), "treatment": "t", "outcome": "y", "features": ["x"]}
    Path("study.yaml").write_text(yaml_text({"version": 2, "data": data, "cache": str(tmp_path / "cells")}))
    write_spec(data={"path": "results.parquet"}, name="new.yaml")
    results().write_parquet("results.parquet")
    assert "written afresh" in said(packed(cli, "new.yaml"))
    assert sources() == ["manifest.json", "new.yaml", "results.parquet", "study.yaml"]
    assert bytes(tmp_path) not in members()["files/study.yaml"] and b"trial.csv" in members()["files/study.yaml"]


def test_people_go_in_only_when_asked(cli):
    trial(300).write_csv("people.csv")
    write_spec(ON_PEOPLE, data=HOLDOUT)
    cli("pack", "spec.yaml", "-o", "pack.zip").refuses("people.csv", "--with-people")
    assert not Path("pack.zip").exists()
    packed(cli, "spec.yaml", "--with-people")
    assert sources() == ["people.csv", "spec.yaml"]


@pytest.mark.parametrize("is_a_table", [True, False])
def test_a_file_that_only_the_lock_names_goes_in_if_a_first_result_rests_on_it(cli, is_a_table):
    cli("register", write_spec(data={"path": "first.csv"}))
    Path("first.csv").write_text(results(seed=1).write_csv() if is_a_table else "user,password\nann,secret\n")
    write_spec()
    packed(cli)
    assert ("first.csv" in sources()) == is_a_table
    first = cli("check", "spec.yaml", "--format", "json").json["claims"][0]["details"]["as_first_registered"]
    again = cli("verify", "pack.zip", "--format", "json").json["result"]["claims"][0]["details"]["as_first_registered"]
    assert first == again and (first["verdict"] is not None) == is_a_table


def test_people_that_only_the_lock_names_are_people_too(cli):
    trial(300).write_csv("people.csv")
    cli("register", write_spec(ON_PEOPLE, data=HOLDOUT))
    cli("pack", write_spec(), "-o", "pack.zip").refuses("people.csv", "--with-people")


def test_a_published_table_goes_in_and_is_never_fetched_to_verify(cli, monkeypatch):
    Path("data/published/mine").mkdir(parents=True)
    Path("data/published/mine/a.csv").write_bytes(content := results().write_csv().encode())
    file = RemoteFile("published/mine", "a.csv", "unused", sha256=hashlib.sha256(content).hexdigest())
    monkeypatch.setitem(PUBLISHED, "published:mine/a.csv", file)
    monkeypatch.setenv("UPLIFTSTUDY_DATA", "data")
    cli("pack", write_spec(data={"path": "published:mine"}), "-o", "pack.zip")
    monkeypatch.setattr(RemoteFile, "fetch", lambda _: pytest.fail("looked outside the pack"))
    assert cli("verify", "pack.zip").status == 0
    write_zip(rehashed({name: content for name, content in members().items() if not name.endswith("a.csv")}))
    assert (done := cli("verify", "pack.zip")).status == 1 and "no true copy" in said(done)


def test_refusals_write_nothing(cli, tmp_path, monkeypatch):
    cli("pack", write_spec(), "-o", "results.csv").refuses(".zip")
    write_spec(data={"path": str(tmp_path / "results.csv")}, name="absolute.yaml")
    cli("pack", "absolute.yaml", "-o", "pack.zip").refuses("absolute path", "relative")
    monkeypatch.setattr("upliftstudy.packs.archive.MAX_BYTES", 1000)
    cli("pack", "spec.yaml", "-o", "pack.zip").refuses("limit")
    with pytest.raises(upliftstudy.InputError, match="path of a spec"):
        upliftstudy.pack({"claims": []}, "pack.zip")
    assert not Path("pack.zip").exists()


@posix_only
def test_a_pack_never_replaces_an_input(cli):
    write_spec()
    Path("pack.zip").symlink_to("results.csv")
    cli("pack", "spec.yaml", "-o", "pack.zip").refuses("is an input")


def test_a_copy_that_reads_otherwise_than_the_original_is_refused(cli, monkeypatch):
    Path("runs.parquet").mkdir()
    for number, part in enumerate(results().partition_by("instance")):
        part.write_parquet(f"runs.parquet/{number}.parquet")
    monkeypatch.setattr("upliftstudy.packs.contents.parquet_parts", lambda folder: sorted(folder.iterdir())[1:])
    cli("pack", write_spec(data={"path": "runs.parquet"}), "-o", "pack.zip").refuses('would not read "runs.parquet"')
