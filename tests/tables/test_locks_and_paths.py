import ntpath
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.helpers import posix_only
from upliftstudy import InputError
from upliftstudy.files import relative_path
from upliftstudy.saving import exclusively


def test_a_lock_that_is_removed_after_use_has_one_holder_at_a_time(tmp_path):
    def enter(_):
        with exclusively(tmp_path / "lock", "busy", wait=60):
            (tmp_path / "inside").mkdir()
            time.sleep(0.001)
            (tmp_path / "inside").rmdir()

    with ThreadPoolExecutor(4) as pool:  # Each opens the file for itself, as a process would.
        list(pool.map(enter, range(100)))
    assert not list(tmp_path.iterdir())


@posix_only
def test_a_holder_that_leaves_while_another_opens_the_lock_lets_no_third_in(tmp_path, monkeypatch):
    import fcntl

    lock, flock = tmp_path / "lock", fcntl.flock

    def after_the_last_holder_removed_it(*arguments):
        monkeypatch.setattr(fcntl, "flock", flock)
        lock.unlink()
        flock(*arguments)

    monkeypatch.setattr(fcntl, "flock", after_the_last_holder_removed_it)
    with exclusively(lock, "busy", wait=5), pytest.raises(InputError, match="busy"), exclusively(lock, "busy"):
        pass


def test_a_path_on_another_drive_stays_whole(monkeypatch):
    monkeypatch.setattr("os.path.relpath", ntpath.relpath)
    assert relative_path("D:/runs/t.csv", "C:/specs").endswith("D:/runs/t.csv")
    assert relative_path("C:/runs/t.csv", "C:/runs") == "t.csv"
