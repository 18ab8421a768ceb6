import json
from dataclasses import dataclass

import pytest

import upliftstudy.kinds  # noqa: F401  Tests of specs need the statistics registered.
from upliftstudy.cli import main


@dataclass
class Done:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=pytest.fail)

    def refuses(self, *words):
        assert self.status == 2, self.err
        assert not [word for word in words if word not in self.err], self.err
        assert not self.out


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run a command in this process, from an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Done(stop.value.code, *capsys.readouterr())

    return run
