"""Users' models, in a module that workers can import."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass
class Linear:
    """A T-learner by least squares. It notes each fit in `log`, and waits there while the file `gate` exists."""

    log: str | None = None
    gate: str | None = None
    free_fits: int = 0

    def fit(self, X, y, treatment):
        if self.log:
            with Path(self.log).open("a") as file:
                file.write(f"{os.getpid()} {os.getppid()}\n")
        while self.gate and Path(self.gate).exists() and len(fits(self.log)) > self.free_fits:
            time.sleep(0.02)
        design = np.column_stack([np.ones(len(X)), X])
        control, treated = (np.linalg.lstsq(design[treatment == arm], y[treatment == arm])[0] for arm in (0, 1))
        self.slopes = treated - control

    def predict(self, X):
        return self.slopes[0] + X @ self.slopes[1:]


@dataclass
class Faulty:
    how: str

    def fit(self, X, treatment, y):
        if self.how == "raises":
            raise ValueError("no convergence")
        if self.how == "hangs":
            time.sleep(600)
        if self.how == "dies":
            os._exit(1)

    def predict(self, X):
        return np.full(len(X), np.nan)


def gated():
    """An installed estimator that finishes three fits in the working folder, and then waits."""
    return Linear("fits.log", "gate", 3)


def fits(log):
    """The process and its parent, for each fit so far."""
    return [tuple(map(int, line.split())) for line in Path(log).read_text().splitlines()] if Path(log).exists() else []


def installed_data(rows=120):
    from tests.helpers import trial

    return trial(int(rows)), {"treatment": "t", "outcome": "y", "features": ["good", "noise"], "design": "randomized"}


def install(folder):
    """Metadata that makes these importable things an installed package's entry points."""
    about = Path(folder, "extras-1.0.dist-info")
    about.mkdir()
    (about / "METADATA").write_text("Name: extras\nVersion: 1.0\n")
    (about / "entry_points.txt").write_text(
        f"[upliftstudy.estimators]\nlinear = {__name__}:Linear\ngated = {__name__}:gated\n"
        f"[upliftstudy.datasets]\nshop = {__name__}:installed_data\n"
    )
