"""A command imports only what it runs, and still has all that it needs."""

import subprocess
import sys

import pytest

import upliftstudy
from tests.helpers import COMMAND, ROOT


def test_checking_a_table_imports_no_other_command():
    code = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr)); " + COMMAND[-1]
    done = subprocess.run([sys.executable, "-c", code, "check", "specs/f1.yaml"], cwd=ROOT, capture_output=True)
    assert done.returncode == 0
    loaded = done.stderr.decode().split()
    others = [f"upliftstudy.{name}" for name in ("holdout", "predictions", "bench", "report.decisions", "_public")]
    assert "upliftstudy.claims.engine" in loaded
    assert not {*others, "scipy", "matplotlib", "jinja2"} & set(loaded)


def test_the_schema_of_a_fresh_process_has_every_statistic(cli):
    assert subprocess.run([*COMMAND, "schema"], cwd=ROOT, capture_output=True).stdout.decode() == cli("schema").out


def test_the_package_lists_its_names_and_has_no_others():
    assert {"check", "kinds", "metrics", "__version__"} <= set(upliftstudy.__all__) <= set(dir(upliftstudy))
    with pytest.raises(AttributeError, match="has no attribute 'pl'"):
        _ = upliftstudy.pl
