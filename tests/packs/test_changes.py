import json
import shutil
from pathlib import Path

import polars as pl
import pytest

import upliftstudy
from tests.helpers import A_OVER_B, GAP, ROOT, claim, results, write_spec
from tests.packs.zips import members, replaced, said, write_zip

ONE = claim(A_OVER_B, id="one", where={"instance": ["d0", "d1", "d2", "d3"]})


def stored(name, *specs):
    Path(name).write_text(upliftstudy.check(list(specs)).render("json"))
    return name


def changes(done):
    return {one["id"]: one["change"] for one in done.json["claims"]}


def test_order_layout_and_the_kind_of_file_change_nothing(cli):
    upliftstudy.pack(write_spec(claim(), ONE), "old.zip")
    stored("new.json", write_spec(ONE, claim(summary="mean"), title="Renamed", name="other.yaml"))
    done = cli("diff", "old.zip", "new.json")
    assert done.status == 0 and "Nothing changed in 2 claims" in done.out
    assert not upliftstudy.diff("new.json", "old.zip")


def test_meaning_is_told_from_result(cli):
    stored("old.json", write_spec(claim(), ONE, claim(id="bound", expect={"above": 5}), claim(id="gone")))
    table = results().with_columns(auuc=pl.when(pl.col("instance") == "d7").then(-pl.col("auuc")).otherwise("auuc"))
    claims = [claim(id="new"), claim(id="bound", expect={"above": -5}), ONE, claim()]
    done = cli("diff", "old.json", stored("new.json", write_spec(*claims, table=table)), "--format", "json")
    assert done.status == 1
    assert changes(done) == {"new": "added", "bound": "meaning", "gap": "result", "gone": "removed"}
    added, bound, gap, gone = done.json["claims"]
    assert added["old"] is None and gone["new"] is None and gap["old"]["estimate"] != gap["new"]["estimate"]
    assert bound["differences"] == ["expect.above was 5, is -5"]
    assert [(one["path"], one["change"]) for one in done.json["tables"]] == [("results.csv", "changed")]
    assert "bound: fail became pass" in cli("diff", "old.json", "new.json").out
    row = upliftstudy.diff("old.json", "new.json").tidy().row(1, named=True)
    assert (row["id"], row["old_verdict"], row["new_verdict"]) == ("bound", "fail", "pass")


@pytest.mark.parametrize(
    ("claimed", "fields", "words"),
    [
        (claim(GAP | {"baseline": "policy_risk"}), {}, "statistic.baseline"),
        (claim(assume=["independent_units"]), {}, "assume"),
        (claim(), {"seed": 1}, "seed was 0, is 1"),
        (claim(), {"data": {"path": "results.csv", "where": {"repeat": [0, 1]}}}, "data.where"),
    ],
)
def test_all_that_a_registration_covers_is_meaning(cli, claimed, fields, words):
    stored("old.json", write_spec())
    (found,) = upliftstudy.diff("old.json", stored("new.json", write_spec(claimed, **fields))).claims
    assert found["change"] == "meaning" and words in " ".join(found["differences"])


def test_a_table_that_changed_counts_even_if_no_figure_moved(cli):
    stored("old.json", write_spec())
    done = cli("diff", "old.json", stored("new.json", write_spec(table=results().with_columns(more=1))))
    assert done.status == 1 and "1 unchanged" in done.out and "results.csv: changed" in done.out


def test_specs_that_share_an_id_are_told_apart(cli):
    stored("old.json", write_spec(name="a.yaml"), write_spec(claim(A_OVER_B), name="b.yaml"))
    assert cli("diff", "old.json", stored("new.json", "b.yaml", "a.yaml")).status == 0
    assert changes(cli("diff", "old.json", stored("new.json", "b.yaml"), "--format", "json")) == {"gap": "removed"}


def test_a_withdrawal_gives_its_reason_and_text_stays_text(cli):
    cli("register", write_spec(claim(), claim(id="gone", statement="<script>*x*")))
    stored("old.json", "spec.yaml")
    cli("register", write_spec(), "--reason", "Asked by a referee")
    stored("new.json", "spec.yaml")
    for page in ("changes.html", "changes.md"):
        assert cli("diff", "old.json", "new.json", "-o", page).status == 1
        assert "Asked by a referee" in Path(page).read_text() and "<script>" not in Path(page).read_text()
    cli("diff", "old.json", "new.json", "-o", "old.json").refuses("is an input")


def test_a_report_of_an_earlier_release_is_compared_by_what_it_holds(cli):
    shutil.copytree(ROOT / "tests/fixtures/version_1", ".", dirs_exist_ok=True)
    assert not upliftstudy.diff("result.json", "result.json")
    ids = [one["id"] for one in json.loads(Path("result.json").read_text())["claims"]]
    done = cli("diff", "result.json", stored("new.json", "spec.yaml", "holdout.yaml"), "--format", "json")
    # The interval of a claim on a holdout now allows for a skewed outcome.
    assert [(claim["id"], claim["change"]) for claim in done.json["claims"]] == [("gate", "result")]
    assert done.json["unchanged"] == len(ids) - 1 and "1.0.0" in done.json["notes"][0]


def test_what_is_no_report_is_refused(cli):
    upliftstudy.pack(write_spec(), "pack.zip")
    for text in ("", "[]", '{"version": 1, "claims": 3}'):
        Path("other.json").write_text(text)
        cli("diff", "pack.zip", "other.json").refuses("other.json is neither a pack nor a report")
    Path("other.json").write_text('{"version": 7}')
    cli("diff", "pack.zip", "other.json").refuses("newer")
    done = cli("diff", "pack.zip", write_zip(replaced(members(), "report.json", "gap", "gop"), "edited.zip"))
    assert done.status == 2 and "upliftstudy verify edited.zip" in said(done)
