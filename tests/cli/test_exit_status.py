"""No failure ends in a traceback, and each has its own exit status."""

import os

from tests.helpers import claim, posix_only, write_spec
from tests.processes import ended, start


@posix_only
def test_a_closed_pipe_is_quiet(cli):
    reading, writing = os.pipe()
    os.close(reading)
    assert ended(start("check", write_spec(), stdout=writing)) == (141, "")
    os.close(writing)


def test_a_bug_of_ours_exits_3(cli, monkeypatch):
    monkeypatch.delenv("UPLIFTSTUDY_DEBUG", raising=False)
    monkeypatch.setattr("upliftstudy.claims.sources.instances.weigh", lambda *_: 1 / 0)
    done = cli("check", write_spec(claim()))
    assert (done.status, "a bug" in done.err, "Traceback" in done.err) == (3, True, False)
