import json
from pathlib import Path

import polars as pl
import pytest

import upliftstudy
from tests import helpers
from tests.helpers import A_OVER_B, GAP, results

DATA = {"path": "results.csv"}


def claim(statistic=GAP, **fields):
    """One that passes, though eight units leave the default interval wide."""
    return helpers.claim(statistic, **{"expect": {"above": -0.5}} | fields)


def write_spec(*claims, **fields):
    return helpers.write_spec(*claims or [claim()], **fields)


def standing(cli):
    found = cli("check", "spec.yaml", "--format", "json").json
    return {one["id"]: one["registration"] for one in found["claims"]}, found


def gate(cli):
    return cli("check", "spec.yaml", "--require-registered").status


def test_registering_before_and_after_the_data_exist(cli):
    assert cli("register", write_spec(data=DATA)).status == 0
    results().write_csv("results.csv")
    assert (standing(cli)[0], gate(cli)) == ({"gap": "preregistered"}, 0)
    assert "self-declared" in cli("check", "spec.yaml").out
    write_spec(claim(), claim(id="late"))
    assert (standing(cli)[0], gate(cli)) == ({"gap": "preregistered", "late": "unregistered"}, 1)
    cli("register", "spec.yaml", "--reason", "one more")
    assert (standing(cli)[0], gate(cli)) == ({"gap": "preregistered", "late": "registered"}, 0)


def test_comments_layout_order_and_spelt_out_defaults_do_not_count(cli):
    cli("register", write_spec(claim(where={"model": list("abcd"), "fold": 0}), claim(A_OVER_B, id="b")))
    interval = {"method": "padded", "confidence": 0.95, "replicates": 10000}
    where = {"fold": [0], "model": list("dcba")}
    same = claim(GAP | {"min_models": 4}, where=where, interval=interval, summary="mean", statement="A\n claim.")
    write_spec(
        claim(A_OVER_B, id="b", expect={"above": "-0.50"}), same, title="New", seed=0, data={"path": ["./results.csv"]}
    )
    Path("spec.yaml").write_text("# a comment\n" + Path("spec.yaml").read_text())
    assert set(standing(cli)[0].values()) == {"registered"}


@pytest.mark.parametrize(
    ("claims", "fields", "change"),
    [
        ([claim(expect={"above": -1}, group="g")], {}, "expect.above was -0.5, is -1"),
        ([claim(statement="Other.", group="g")], {}, "statement"),
        ([claim(group="g")], {"seed": 1}, "seed was 0, is 1"),
        ([claim(group="g")], {"metrics": {"auuc": "lower"}}, "metrics.auuc"),
        ([claim(group="g")], {"data": DATA | {"where": {"fold": 0}}}, "data.where"),
        ([claim(group="g"), claim(id="b", group="g")], {}, "members"),
    ],
)
def test_a_change_of_meaning_is_an_amendment(cli, claims, fields, change):
    cli("register", write_spec(claim(group="g")))
    write_spec(*claims, **fields)
    statuses, found = standing(cli)
    assert (statuses["gap"], gate(cli)) == ("amended", 1)
    assert change in found["claims"][0]["details"]["amendments"][0]


def test_registering_again_needs_a_reason_and_never_erases(cli):
    cli("register", write_spec(claim(), claim(id="dropped", statement="Unlucky.")))
    write_spec(claim(expect={"above": -1}))
    assert standing(cli)[1]["specs"][0]["withdrawn"] == [{"id": "dropped", "statement": "Unlucky.", "reason": None}]
    cli("register", "spec.yaml").refuses("--reason")
    cli("register", "spec.yaml", "--reason", "a reviewer asked")
    assert gate(cli) == 0
    for kind in ("text", "markdown", "html", "latex", "csv"):
        assert "Unlucky." in cli("check", "spec.yaml", "--format", kind).out
    assert "expect.above was -0.5, is -1). Reason: a reviewer asked" in standing(cli)[1]["claims"][0]["notes"][0]


def test_a_spec_that_could_never_be_checked_is_not_registered(cli):
    cli("register", write_spec(claim(GAP | {"metric": "my_loss"}), data=DATA)).refuses("my_loss: lower")
    holdout = {"predictions": "later.csv", "treatment": "t", "outcome": "y", "scores": ["a", "bb"]}
    declared = claim(A_OVER_B | {"metric": "uplift_at30"}, unit="row")
    cli("register", write_spec(declared, data=holdout)).refuses("not among data.scores", '"uplift_at_30"')
    assert not Path("spec.lock.json").exists()


def test_a_withdrawal_alone_fails_the_gate(cli):
    cli("register", write_spec(claim(), claim(id="dropped")))
    assert (cli("check", write_spec()).status, gate(cli)) == (0, 1)


def test_hiding_a_table_that_was_seen_does_not_preregister(cli):
    cli("register", write_spec())
    Path("results.csv").rename("away.csv")
    cli("register", write_spec(claim(id="new"), data=DATA), "--reason", "again")
    Path("away.csv").rename("results.csv")
    assert standing(cli)[0] == {"new": "registered"}


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"table_found": true', '"table_found": false', "edited"),
        ('"version": 2', '"version": 3', "newer"),
        pytest.param('"version": 2', '"version": ' + "9" * 5000, "damaged", id="a version of 5,000 digits"),
        ("]", "", "damaged"),
    ],
)
def test_an_edited_lock_is_refused_and_left_alone(cli, old, new, words):
    cli("register", write_spec())
    edited = Path("spec.lock.json").read_text().replace(old, new)
    Path("spec.lock.json").write_text(edited)
    cli("check", "spec.yaml").refuses(words)
    cli("register", "spec.yaml", "--reason", "repair").refuses(words)
    assert Path("spec.lock.json").read_text() == edited


def strict_gate(cli):
    return cli("check", "spec.yaml", "--require-preregistered")


def preregister(cli, *claims, **fields):
    assert cli("register", write_spec(*claims, **{"data": DATA} | fields)).status == 0
    results().write_csv("results.csv")


def test_withdrawing_a_failed_claim_does_not_clean_the_headline(cli):
    preregister(cli, claim(), claim(id="unlucky", expect={"below": -1}))
    cli("register", write_spec(), "--reason", "out of scope")
    assert (gate(cli), strict_gate(cli).status) == (0, 1)
    assert '"unlucky" is withdrawn' in strict_gate(cli).err
    text = " ".join(cli("check", "spec.yaml").out.split())
    assert "1 of 1 remaining claim holds (1 pre-registered); 1 withdrawn." in text
    assert "Withdrawn: as first registered, 0 of 1 holds." in text
    assert "1 withdrawn" in cli("report", "spec.yaml", "--output", "out").out


@pytest.mark.parametrize(
    ("planned", "deviations"),
    [
        ({"units": 4, "instances": 8}, []),
        ({"units": 60}, ["planned 60 units, found 4"]),
        ({"units": 3, "instances": 9}, ["planned 3 units, found 4", "planned 9 instances, found 8"]),
    ],
)
def test_another_size_than_was_planned_fails_both_gates(cli, planned, deviations):
    preregister(cli, claim(unit="pair", planned=planned, expect={"above": -9}))
    results().with_columns(pair=pl.col("instance").str.slice(1).cast(int) // 2).write_csv("results.csv")
    (found,) = standing(cli)[1]["claims"]
    assert (found["verdict"], found["details"]["deviations"]) == ("pass", deviations)
    assert gate(cli) == strict_gate(cli).status == (1 if deviations else 0)
    assert ("[preregistered, off plan]" in cli("check", "spec.yaml").out) == bool(deviations)


def test_a_later_addition_is_counted_apart_and_passes_the_strict_gate(cli):
    preregister(cli)
    cli("register", write_spec(claim(), claim(id="late")), "--reason", "one more")
    found, lock = standing(cli)[1], json.loads(Path("spec.lock.json").read_text())
    assert strict_gate(cli).status == 0
    assert list(found["specs"][0]["counts"]) == ["preregistered", "added_after_data"]
    hashes = [one["details"]["first_registration"]["sha256"] for one in found["claims"]]
    assert hashes == [entry["sha256"] for entry in lock["entries"]]


def test_the_strict_gate_needs_a_registration_that_came_first(cli):
    write_spec()
    assert "is not registered" in strict_gate(cli).err
    cli("register", "spec.yaml")
    assert (gate(cli), strict_gate(cli).status) == (0, 1)
    assert "when its table existed" in strict_gate(cli).err
    cli("check", "spec.yaml", "--dry-run", "--require-preregistered").refuses("--dry-run")


def test_changing_a_claim_back_does_not_undo_the_change(cli):
    preregister(cli)
    for expect in ({"above": -1}, {"above": -0.5}):
        cli("register", write_spec(claim(expect=expect)), "--reason", "a try")
    assert '"gap" was changed' in strict_gate(cli).err


@pytest.mark.parametrize(
    ("first", "fields"),
    [
        ([claim(expect={"above": 9})], {}),
        ([claim(interval={"method": "bca", "replicates": 500})], {"seed": 7}),
        ([claim(group="g"), claim(A_OVER_B, id="other", group="g")], {}),
        ([claim(assume=["independent_units"])], {}),
        ([claim()], {"metrics": {"qini": {"better": "higher", "truth": True}}}),
        ([claim()], {"metrics": {"qini": "lower"}}),
        ([claim()], {"data": DATA | {"derive": {"z": "fold + 1", "a": "2 * z"}, "where": {"a": 2}}}),
    ],
)
def test_a_changed_claim_keeps_the_result_that_it_would_have_had(cli, first, fields):
    preregister(cli, *first, **fields)
    expected = standing(cli)[1]["claims"][0]
    done = cli("check", write_spec(), "--format", "json")
    found = done.json["claims"][0]["details"]["as_first_registered"]
    assert done.status == 0
    for key in ("estimate", "conf_low", "conf_high", "confidence", "method", "n_units", "evidence"):
        assert found[key] == expected[key]


def test_a_claim_that_can_no_longer_be_evaluated_hides_no_other(cli):
    preregister(cli, claim(), claim(GAP | {"metric": "uplift_at_30"}, id="lost"), claim(id="dropped"))
    done = cli("check", write_spec(), "--format", "json")
    lost, dropped = (one["as_first_registered"] for one in done.json["specs"][0]["withdrawn_results"])
    assert (done.status, lost["verdict"], dropped["verdict"]) == (0, None, "pass")
    assert 'no column "uplift_at_30"' in lost["reason"]
    Path("results.csv").rename("moved.csv")
    done = cli("check", write_spec(data={"path": "moved.csv"}))
    assert (done.status, done.out.count("As first registered: it can no longer be evaluated")) == (0, 3)


def test_a_spec_from_python_is_registered_with_the_method_that_it_used(cli):
    table = results(1, repeats=5)
    table.write_csv("folds.csv")
    used = upliftstudy.model_difference(
        "folds.csv", metric="qini", model="a", baseline="b", unit="split", expect={"above": 0}
    )
    (name,) = (one.id for one in used.to_spec("spec.yaml").claims)
    upliftstudy.register("spec.yaml")
    (entry,) = json.loads(Path("spec.lock.json").read_text())["entries"]
    assert entry["claims"][name]["meaning"]["interval"]["method"] == used.method
    Path("spec.yaml").write_text(Path("spec.yaml").read_text().replace("above: 0", "above: -9"))
    first = standing(cli)[1]["claims"][0]["details"]["as_first_registered"]
    assert (first["method"], first["conf_low"]) == (used.method, used.conf_low)


@pytest.mark.parametrize("first", ["secret.csv", "../secret.csv", "link.csv"])
def test_a_table_that_only_the_lock_names_shows_no_cell(cli, first, monkeypatch):
    Path("stranger").mkdir()
    monkeypatch.chdir("stranger")
    regret = {"kind": "selector_regret", "selector": "qini", "objective": "policy_risk"}
    claims = claim(A_OVER_B, id="names"), claim(GAP | {"metric": "uplift_at_30"}, id="header"), claim(regret)
    cli("register", write_spec(*claims, data={"path": first}))
    secret = results().with_columns(pl.col("model", "instance") + "SECRET", SECRET=1)
    for name in ("secret.csv", "../secret.csv"):
        secret.write_csv(name)
    Path("link.csv").symlink_to("../secret.csv")
    write_spec()
    for kind in ("text", "json", "html", "markdown", "latex", "csv"):
        done = cli("check", "spec.yaml", "--format", kind)
        assert done.status < 2 and "SECRET" not in done.out + done.err
    # An author who swaps one table for another beside it still has the first verdict shown.
    verdict = standing(cli)[1]["claims"][0]["details"]["as_first_registered"]["verdict"]
    assert (verdict is not None) == (first == "secret.csv")
