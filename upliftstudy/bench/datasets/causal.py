"""IHDP, Jobs and ACIC 2016: the data sets with a reference objective."""

from pathlib import Path

import numpy as np
import polars as pl

from upliftstudy.bench.datasets.dataset import Dataset, LoadRequest
from upliftstudy.bench.instance import Instance, numbered_features
from upliftstudy.downloads import RemoteFile
from upliftstudy.metrics.sample import Floats, Sample, flags, numbers

_JOHANSSON = "https://www.fredjo.com/files/"
_CAUSALLIB = "https://raw.githubusercontent.com/BiomedSciAI/causallib/master/causallib/datasets/data/"


def _arrays(path: Path, keys: str, shape: tuple[int, int, int]) -> dict[str, Floats]:
    """Copies of these files differ in their bytes, so they are known by shape and content."""
    with path.open("rb") as file, np.load(file) as archive:
        arrays = {key: archive[key] for key in keys.split()}
    for key, array in arrays.items():
        expected = shape if key == "x" else (shape[0], shape[2])
        if array.shape != expected or not np.isfinite(array).all():
            raise ValueError(f'"{key}" should be finite numbers of shape {expected}; its shape is {array.shape}')
    return arrays


def _load_ihdp(request: LoadRequest) -> list[Instance]:
    arrays = _arrays(request.paths[0], "x t yf mu0 mu1", (672, 25, 100))

    def realization(index: int) -> Instance:
        x, t, y, mu0, mu1 = (array[..., index] for array in arrays.values())
        sample = Sample(flags(t, "t"), y, effect=mu1 - mu0, adjust=mu0)
        return Instance(f"ihdp_{index:03}", numbered_features(x), sample, "confounded")

    return [realization(index) for index in range(request.count)]


def _load_jobs(request: LoadRequest) -> list[Instance]:
    train = _arrays(request.paths[0], "x t yf e I", (2570, 17, 10))
    test = _arrays(request.paths[1], "x t yf e I", (642, 17, 10))

    def split(index: int) -> Instance:
        x, t, y, randomized, person = (np.concatenate([train[key][..., index], test[key][..., index]]) for key in train)
        sample = Sample(flags(t, "t"), y.astype(np.float64), randomized=flags(randomized, "e"))
        set_aside = np.arange(len(sample)) >= len(train["t"])
        return Instance(f"jobs_{index:03}", numbered_features(x), sample, "mixed", person.astype(np.intp), set_aside)

    return [split(index) for index in range(request.count)]


def _load_acic(request: LoadRequest) -> list[Instance]:
    features = pl.read_csv(request.paths[0], infer_schema_length=None, glob=False)

    def instance(index: int) -> Instance:
        table = pl.read_csv(request.paths[index + 1], infer_schema_length=None, glob=False)
        y0, y1, mu0, mu1 = (numbers(table[name], name, len(features)) for name in ("y0", "y1", "mu0", "mu1"))
        treated = flags(table["z"], "z")
        sample = Sample(treated, np.where(treated, y1, y0), effect=mu1 - mu0, adjust=mu0)
        return Instance(f"acic_{index:03}", features, sample, "confounded")

    return [instance(index) for index in range(request.count)]


def _johansson(folder: str, name: str, md5: str | None = None) -> RemoteFile:
    return RemoteFile(folder, name, _JOHANSSON + name, md5)


IHDP = Dataset(
    _load_ihdp,
    "confounded",
    "Hill 2011; Shalit, Johansson and Sontag 2017",
    "no licence stated",
    (_johansson("ihdp", "ihdp_npci_1-100.train.npz"),),
    instances=100,
)
JOBS = Dataset(
    _load_jobs,
    "mixed",
    "LaLonde 1986; Shalit, Johansson and Sontag 2017",
    "no licence stated",
    (
        _johansson("jobs", "jobs_DW_bin.new.10.train.npz", "1e3b231cd2231f9115b04436906e9fa3"),
        _johansson("jobs", "jobs_DW_bin.new.10.test.npz", "325b1aa4a0acb959f9dc6320ca9d6c28"),
    ),
    instances=10,
    dependent=True,
)
ACIC = Dataset(
    _load_acic,
    "confounded",
    "Dorie et al. 2019, as causallib ships it",
    "CDLA-Sharing-1.0",
    tuple(
        RemoteFile("acic2016", name, f"{_CAUSALLIB}acic_challenge_2016/{name}")
        for name in ("x.csv", *(f"zymu_{number}.csv" for number in range(1, 11)))
    ),
    instances=10,
)
