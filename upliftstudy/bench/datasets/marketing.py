"""Public marketing trials: randomized, with no ground truth."""

import csv
import gzip
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

from upliftstudy.bench.datasets.dataset import Dataset, LoadRequest
from upliftstudy.bench.datasets.transforms import capped
from upliftstudy.bench.instance import Instance
from upliftstudy.downloads import RemoteFile
from upliftstudy.errors import InputError, suggestion
from upliftstudy.metrics.sample import Sample, flags, numbers

PAPER_CAP = 10_000
X5_HISTORY_ENDS = date(2019, 3, 18)
_SKLIFT = "https://sklift.s3.eu-west-2.amazonaws.com/"
_HILLSTROM = "Kevin_Hillstrom_MineThatData_E-MailAnalytics_DataMiningChallenge_2008.03.20.csv"


def _scan(path: Path, others: type[pl.DataType], **types: type[pl.DataType]) -> pl.LazyFrame:
    """Every type is stated, since guessing them reads the whole file into memory."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
        names = next(csv.reader([file.readline()]))
    schema = {name: types.get(name, others) for name in names}
    return pl.scan_csv(path, schema=schema, null_values=["NA", "NaN", "nan"], glob=False)


def _trial(
    name: str, features: pl.DataFrame, arms: pl.Series, outcome: pl.Series, propensity: float | None = None
) -> list[Instance]:
    treated = flags(arms, "the treatment")
    # Where the design's own rate is not published, the whole trial's treated share stands for it.
    known = np.full(len(treated), propensity or treated.mean())
    return [Instance(name, features, Sample(treated, numbers(outcome, outcome.name), known), "randomized")]


def _coded(arms: pl.Series, control: str, *treated: str) -> pl.Series:
    return arms.replace_strict({control: 0} | dict.fromkeys(treated, 1))


def _outcome(request: LoadRequest, known: list[str]) -> str:
    outcome = str(request.options["outcome"])
    if outcome not in known:
        raise InputError(f'data.options.outcome: no outcome "{outcome}". {suggestion(outcome, known)}')
    return outcome


def _load_hillstrom(request: LoadRequest) -> list[Instance]:
    texts = dict.fromkeys(["history_segment", "zip_code", "channel", "segment"], pl.String)
    table = _scan(request.paths[0], pl.Int64, history=pl.Float64, spend=pl.Float64, **texts).collect()
    outcomes = ["visit", "conversion", "spend"]
    arms = _coded(table["segment"], "No E-Mail", "Mens E-Mail", "Womens E-Mail")
    return _trial("hillstrom", table.drop("segment", *outcomes), arms, table[_outcome(request, outcomes)], 2 / 3)


def _load_lenta(request: LoadRequest) -> list[Instance]:
    table = _scan(request.paths[0], pl.Float64, group=pl.String, gender=pl.String).collect()
    arms = _coded(table["group"], "control", "test")
    return _trial("lenta", table.drop("group", "response_att"), arms, table["response_att"])


def _load_x5(request: LoadRequest) -> list[Instance]:
    trial, clients = (
        _scan(request.paths[0], pl.Int64, client_id=pl.String),
        _scan(request.paths[1], pl.String, age=pl.Int64),
    )
    table = trial.join(clients, on="client_id", how="left", validate="m:1", maintain_order="left").collect()
    issued, redeemed = (pl.col(name).str.to_datetime() for name in ("first_issue_date", "first_redeem_date"))
    # A later redemption may be the campaign's doing. When it was sent, that client had not yet redeemed.
    redeemed = pl.when(redeemed.dt.date() <= X5_HISTORY_ENDS).then(redeemed)
    days = (moment.dt.epoch("s") / 86_400 for moment in (issued, redeemed))
    return _trial("x5", table.select(*days, "age", "gender"), table["treatment_flg"], table["target"])


def _load_megafon(request: LoadRequest) -> list[Instance]:
    table = _scan(request.paths[0], pl.Float64, treatment_group=pl.String).collect()
    arms = _coded(table["treatment_group"], "control", "treatment")
    return _trial("megafon", table.select(f"X_{number}" for number in range(1, 51)), arms, table["conversion"])


def _load_criteo(request: LoadRequest) -> list[Instance]:
    """In two passes, so that the features are held only for the rows within the cap."""
    table = _scan(request.paths[0], pl.Float64, treatment=pl.Int8, visit=pl.Int8, conversion=pl.Int8).with_row_index()
    people = table.select("index", "treatment", _outcome(request, ["visit", "conversion"])).collect(engine="streaming")
    (whole,) = _trial("criteo", people.select("index"), *people.drop("index"))
    kept = capped(whole, request.cap or PAPER_CAP, request.seed)
    del whole, people
    # `exposure` follows from the treatment, so it is no feature.
    rows = table.filter(pl.col("index").is_in(kept.features["index"].implode()))
    return [replace(kept, features=rows.select(f"f{number}" for number in range(12)).collect(engine="streaming"))]


def _from_sklift(
    load: Callable[[LoadRequest], list[Instance]], folder: str, source: str, files: dict[str, str]
) -> Dataset:
    located = tuple(RemoteFile(folder, name, _SKLIFT + name, md5) for name, md5 in files.items())
    return Dataset(load, "randomized", f"{source}, via scikit-uplift", "the publisher's", located, cap=PAPER_CAP)


HILLSTROM = Dataset(
    _load_hillstrom,
    "randomized",
    "Kevin Hillstrom, MineThatData, 2008",
    "no licence stated",
    (
        RemoteFile(
            "hillstrom", _HILLSTROM, "http://www.minethatdata.com/" + _HILLSTROM, "0af45f3c7ee495ed5654b398b1aab809"
        ),
    ),
    options={"outcome": "visit"},
)
LENTA = _from_sklift(_load_lenta, "lenta", "Lenta", {"lenta_dataset.csv.gz": "6ab28ff0989ed8b8647f530e2e86452f"})
X5 = _from_sklift(
    _load_x5,
    "x5",
    "X5 Retail Group",
    {"uplift_train.csv.gz": "2720bbb659daa9e0989b2777b6a42d19", "clients.csv.gz": "b9cdeb2806b732771de03e819b3354c5"},
)
MEGAFON = _from_sklift(
    _load_megafon, "megafon", "MegaFon", {"megafon_dataset.csv.gz": "ee8d45a343d4d2cf90bb756c93959ecd"}
)
CRITEO = Dataset(
    _load_criteo,
    "randomized",
    "Diemert et al. 2018, version 2.1",
    "research use only",
    (
        RemoteFile(
            "criteo",
            "criteo.csv.gz",
            "https://criteo-bucket.s3.eu-central-1.amazonaws.com/criteo.csv.gz",
            "d2236769ef69e9be52556110102911ec",
        ),
    ),
    cap=PAPER_CAP,
    options={"outcome": "visit"},
)
