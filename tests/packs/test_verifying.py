import base64
import json
import re
import stat
import struct
import warnings
import zipfile
from contextlib import chdir
from pathlib import Path

import pytest

import upliftstudy
from tests.helpers import A_OVER_B, GAP, claim, results, write_spec
from tests.packs.zips import members, rehashed, replaced, said, with_json, write_zip
from upliftstudy.packs.archive import MAX_BYTES, MAX_FILES
from upliftstudy.packs.pages import first_difference

SPEC, LOCK, TABLE = "files/spec.yaml", "files/spec.lock.json", "files/results.csv"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """A pre-registered spec, of which one claim fails."""
    with chdir(tmp_path_factory.mktemp("author")):
        claims = [claim(expect={"above": -5}), claim(A_OVER_B, id="far", expect={"above": 50})]
        upliftstudy.register(write_spec(*claims, data={"path": "results.csv"}))
        results().write_csv("results.csv")
        return members(upliftstudy.pack("spec.yaml", "pack.zip").path)


def test_an_honest_pack_verifies_with_its_failed_claim(cli, files):
    done = cli("verify", write_zip(files), "--require-preregistered")
    assert done.status == 0 and "1 of 2 claims holds (2 pre-registered)" in said(done)
    assert json.loads(files[LOCK])["entries"][0]["sha256"] in done.out
    found = upliftstudy.verify("pack.zip")
    assert found and not found.differences and not found.result.passed
    assert [path.name for path in Path().iterdir()] == ["pack.zip"]


def test_the_reviewers_gate_applies_to_a_pack(cli):
    cli("pack", write_spec(), "-o", "pack.zip")
    assert (done := cli("verify", "pack.zip", "--require-preregistered")).status == 1 and "not registered" in done.err


def without(files, name):
    return {key: content for key, content in files.items() if key != name}


def with_figure(files, **values):
    return with_json(files, "report.json", lambda report: report["claims"][1].update(values))


TAMPERING = {
    "a table": (lambda files: files | {TABLE: results(seed=1).write_csv().encode()}, "results.csv", "estimate is"),
    "a cell that no claim reads": (lambda files: replaced(files, TABLE, "policy_risk", "other"), "results.csv"),
    "a bound": (lambda files: replaced(files, SPEC, "above: 50", "above: -50"), "spec.yaml", 'verdict is "fail"'),
    "a comment": (lambda files: files | {SPEC: files[SPEC] + b"# later\n"}, "spec.yaml"),
    "a broken spec": (lambda files: files | {SPEC: b"claims: ["}, "spec.yaml"),
    "a lock's date": (lambda files: replaced(files, LOCK, '"time": "2', '"time": "1'), "spec.lock.json"),
    "a lock's layout": (lambda files: files | {LOCK: files[LOCK] + b"\n"}, "lock.json|README"),
    "no lock": (lambda files: without(files, LOCK), "lock", "registration is"),
    "no table": (lambda files: without(files, TABLE), "results.csv"),
    "a figure": (lambda files: with_figure(files, conf_low=51.0), 'Claim "far": conf_low is 51 in the report'),
    "a verdict": (lambda files: with_figure(files, verdict="pass"), 'Claim "far": verdict is "pass"'),
    "a note": (lambda files: with_figure(files, notes=["Robust."]), "report.json"),
    "a claim": (lambda files: with_json(files, "report.json", lambda one: one["claims"].pop()), "not in the report"),
    "the page": (lambda files: replaced(files, "report.html", "1 of 2", "2 of 2"), "report.html"),
    "the Markdown": (lambda files: replaced(files, "report.md", "**fail**", "**pass**"), "report.md"),
    "the CSV": (lambda files: replaced(files, "report.csv", ",fail,", ",pass,"), "report.csv"),
    "a macro": (lambda files: replaced(files, "macros.tex", "0.", "1."), "macros.tex"),
    "the plot": (lambda files: replaced(files, "forest.svg", 'd="M 0 ', 'd="M 9 '), "forest.svg"),
    "the command": (lambda files: replaced(files, "README.txt", "upliftstudy verify", "sh"), "README.txt"),
    "no page": (lambda files: without(files, "report.html"), "report.html is missing"),
    "another page": (lambda files: files | {"summary.html": b"All claims hold."}, "summary.html"),
    "the release": (lambda files: with_json(files, "pack.json", lambda one: one.update(upliftstudy="9.0")), "9.0"),
}


@pytest.mark.parametrize("hashes", [lambda files: files, rehashed], ids=["as listed", "made to fit"])
@pytest.mark.parametrize("kind", TAMPERING)
def test_tampering_is_named(cli, files, kind, hashes):
    tamper, *patterns = TAMPERING[kind]
    done = cli("verify", write_zip(hashes(tamper(files))), "--format", "json")
    assert done.status == 1 and not done.json["verified"]
    found = " ".join(done.json["differences"])
    assert all(re.search(pattern, found) for pattern in patterns) and "/tmp" not in found, found


def of_release(files, release):
    files = with_json(files, "pack.json", lambda index: index.update(upliftstudy=release))
    return replaced(files, "report.json", f'"upliftstudy": "{upliftstudy.__version__}"', f'"upliftstudy": "{release}"')


def test_a_pack_of_another_release_is_judged_by_its_figures(cli, files):
    files = of_release(files, "9.0.0") | {"report.html": b"Another layout."}
    done = cli("verify", write_zip(rehashed(files)))
    assert done.status == 0 and "pages were compared only" in said(done)
    done = cli("verify", write_zip(rehashed(with_figure(files, conf_low=-7.5))))
    assert done.status == 1
    assert re.search(rf"is -7.5 by upliftstudy 9.0.0, but \S+ by upliftstudy {upliftstudy.__version__}", said(done))


def test_other_libraries_and_rounding_error_are_no_difference(cli, files):
    stored = json.loads(files["pack.json"])["libraries"]
    for name in (name for name in files if not name.startswith("files/")):
        files = files | {name: re.sub(rf"(numpy\W+){re.escape(stored['numpy'])}".encode(), rb"\g<1>1.99", files[name])}
    files = with_json(files, "pack.json", lambda index: index["libraries"].update(matplotlib="3.0"))
    estimate = json.loads(files["report.json"])["claims"][1]["estimate"]
    files = with_figure(files, estimate=estimate * (1 + 1e-13)) | {"forest.svg": b"<svg/>"}
    done = cli("verify", write_zip(rehashed(files)))
    assert done.status == 0 and "Matplotlib 3.0 drew the plots" in said(done), done.out


def test_a_plot_within_a_page_is_compared_too():
    def page(path):
        return b'<img src="data:image/svg+xml;base64,' + base64.b64encode(path) + b'">'

    assert not first_difference(page(b"M 1.5 2 #p0123456789"), page(b"M 1.5 2 #pabcdefabcd"), True)
    assert first_difference(page(b"M 1.5 2"), page(b"M 1.6 2"), True)
    assert not first_difference(page(b"M 1.5 2"), page(b"M 1.6 2"), False)


@pytest.mark.parametrize("name", ["../out", "files/../../out", "/out", "C:/out", "files\\..\\..\\out", "a/.. /out"])
def test_a_path_that_leaves_the_pack_is_refused(cli, files, name, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    name = f"{tmp_path}{name}" if name.startswith("/") else name
    cli("verify", write_zip(files | {name: b""})).refuses("outside the pack")
    cli("diff", "pack.zip", "pack.zip").refuses("outside the pack")
    assert [path.name for path in tmp_path.iterdir()] == ["pack.zip"]


@pytest.mark.parametrize("path", ["../results.csv", "../../results.csv", "'**/../results.csv'", "{here}/results.csv"])
def test_a_spec_that_reads_outside_the_pack_is_refused(cli, files, path, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    results().write_csv("results.csv")
    files = replaced(files, SPEC, "results.csv", path.format(here=tmp_path))
    cli("verify", write_zip(rehashed(files))).refuses("outside the pack")


def test_an_index_that_names_a_spec_outside_is_refused(cli, files, tmp_path):
    outside = str(tmp_path / write_spec())
    files = with_json(files, "pack.json", lambda index: index.update(specs=[outside]))
    cli("verify", write_zip(files)).refuses("outside the pack")


def test_a_lock_that_names_files_outside_opens_and_lists_none(cli, tmp_path, monkeypatch):
    cli("register", write_spec(data={"path": [f"{tmp_path}/elsewhere/*.csv", "../../elsewhere/*.csv"]}))
    assert "records the absolute path" in said(cli("pack", write_spec(), "-o", "pack.zip"))
    asked = []
    monkeypatch.setattr("upliftstudy.claims.history.matching_files", lambda pattern, _: asked.append(pattern) or [])
    assert cli("verify", "pack.zip").status == 0 and set(asked) == {"results.csv"}


def test_links_twins_and_other_methods_are_refused(cli, files):
    link = zipfile.ZipInfo("files/link.csv")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    cli("verify", write_zip(files | {link: b"results.csv"})).refuses("a link")
    with warnings.catch_warnings(action="ignore"):
        cli("verify", write_zip(files | {zipfile.ZipInfo("report.html"): b""})).refuses('2 files named "report.html"')
    cli("verify", write_zip(files, method=zipfile.ZIP_BZIP2)).refuses("compressed otherwise")
    cli("verify", write_zip(files | {"report.html/a": b""})).refuses("cannot unpack")
    cli("verify", write_zip(files | {"a/" * 60 + "a": b""})).refuses("limit")


def declaring(size):
    """A zip of a million zeros, whose list of files gives them another size."""
    content = bytearray(Path(write_zip({"pack.json": bytes(10**6)})).read_bytes())
    struct.pack_into("<I", content, content.rindex(b"PK\1\2") + 24, size)
    Path("pack.zip").write_bytes(content)
    return "pack.zip"


def test_too_many_files_or_bytes_are_refused_before_any_is_unpacked(cli):
    cli("verify", declaring(MAX_BYTES + 1)).refuses("limit of 1,000 MB")
    cli("verify", declaring(10)).refuses("damaged")
    many = dict.fromkeys(map(str, range(MAX_FILES + 1)), b"")
    cli("verify", write_zip(many, method=zipfile.ZIP_STORED)).refuses("limit of 25,000")
    cli("verify", write_zip({f"{number:060000}": b"" for number in range(140)})).refuses("lists more files")


def test_what_is_no_pack_is_refused_with_the_cause(cli, files):
    cli("verify", "pack.zip").refuses("no file")
    cli("verify", ".").refuses("folder")
    cli("verify", write_spec(claim(GAP))).refuses("no zip")
    cli("verify", write_zip({f"pack/{name}": content for name, content in files.items()})).refuses("zipped again")
    cli("verify", write_zip(files | {"pack.json": b'{"version": 2}'})).refuses("version 2", "newer")
    for text in (b"[", b"[]", b'{"version": 1}', b'{"version": ' + b"9" * 5000 + b"}"):
        cli("verify", write_zip(files | {"pack.json": text})).refuses("damaged")
    whole = Path(write_zip(files)).read_bytes()
    for content in (whole[: len(whole) // 2], whole[:100] + bytes(50) + whole[150:]):
        Path("pack.zip").write_bytes(content)
        cli("verify", "pack.zip").refuses("damaged")


def test_a_missing_extra_is_no_fault_of_the_pack(cli, files, monkeypatch):
    from upliftstudy.extras import require_extra

    monkeypatch.setattr("upliftstudy.extras.find_spec", lambda _: None)
    monkeypatch.setattr("upliftstudy.packs.verifying.evaluate", lambda *_: require_extra("fit", "fitting"))
    cli("verify", write_zip(files)).refuses("upliftstudy[fit]")
