"""Timing for the benchmarks. They report ratios within one run, and are not tests."""

import statistics
import subprocess
import sys
import time

from tests.helpers import ROOT


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def medians(*works, rounds):
    """The works take turns, so that a slow spell falls on all of them."""
    times = [[seconds(work) for work in works] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def process(*command):
    def run():
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
        assert done.returncode in (0, 1) and "Traceback" not in done.stderr, done.stderr  # A claim may fail.

    return run


def time_and_memory(*arguments):
    """Seconds and peak gigabytes of one upliftstudy command, on Linux."""
    # VmHWM starts afresh in a new program, whereas getrusage would include this process's own peak.
    code = (
        "import atexit, pathlib, sys, upliftstudy.cli as cli;"
        "atexit.register(lambda: print(pathlib.Path('/proc/self/status').read_text(), file=sys.stderr)); cli.main()"
    )
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stderr
    return time.perf_counter() - start, int(done.stderr.partition("VmHWM:")[2].split()[0]) * 1024 / 1e9
