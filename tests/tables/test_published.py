"""Other people's tables are found or downloaded, and only ever the published bytes are used."""

import hashlib
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import upliftstudy
from tests.helpers import results, write_spec
from upliftstudy.tables.published import PUBLISHED

DATA = {"path": "published:yablochnikovds"}


@pytest.fixture
def site(cli, tmp_path, monkeypatch):
    """Three tables of our own stand in for the published ones, on a loopback server."""
    (site := tmp_path / "site").mkdir()
    monkeypatch.setenv("UPLIFTSTUDY_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("UPLIFTSTUDY_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as server:
        for (name, file), part in zip(PUBLISHED.items(), [results(), *results(9).iter_slices(90)], strict=True):
            (site / file.name).write_bytes(content := part.write_csv().encode())
            url, checksum = f"http://127.0.0.1:{server.server_port}/{file.name}", hashlib.sha256(content).hexdigest()
            monkeypatch.setitem(PUBLISHED, name, replace(file, url=url, sha256=checksum))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield site
        server.shutdown()


def test_a_table_is_downloaded_once_and_reports_name_no_machine(cli, site, caplog):
    first = cli("check", write_spec(data=DATA), "--format", "json")
    assert (first.json["claims"][0]["n_units"], caplog.text.count("Downloading")) == (9, 3)
    assert "published:yablochnikovds/criteo.csv" in first.out and str(site.parent) not in first.out
    site.rename("gone")
    assert cli("check", "spec.yaml", "--format", "json").out == first.out
    assert upliftstudy.load_example("yablochnikovds").equals(results(9))


@pytest.mark.parametrize("place", ["data/published/yablochnikovds", "data/yablochnikovds", "published/yablochnikovds"])
def test_a_local_copy_needs_no_download(cli, site, place):
    Path(place).parent.mkdir(parents=True)
    site.rename(place)
    assert cli("check", write_spec(data=DATA), "--dry-run").status == 0


def test_other_bytes_are_never_used_and_the_message_says_which_file_to_put_where(cli, site):
    Path("data").mkdir()
    for folder in (site, Path("data")):
        results(seed=1).write_csv(folder / "criteo.csv")
    cli("check", write_spec(data=DATA)).refuses(
        "Get criteo.csv another way", "published/yablochnikovds", "not that file"
    )
    assert not Path("cache").exists()


def test_a_misspelt_name_is_refused(cli, site):
    cli("check", write_spec(data={"path": "published:realcase"})).refuses('Did you mean "published:realcause"')
