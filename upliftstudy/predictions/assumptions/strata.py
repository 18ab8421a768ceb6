"""Parts of a holdout that were run apart, such as campaigns or weeks, and so may have had their own chances.

Pooled, a part with more treated people and more sales makes the treatment look good, whatever the scores. A column that
the treatment caused would show the same, and no data can tell the two apart. So only those named like a part of the
design are read.
"""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from upliftstudy.metrics.sample import Floats
from upliftstudy.predictions.predictions import Predictions
from upliftstudy.spec.base import folded

_PART = "campaign|wave|batch|cohort|phase|strat(um|a)|block|experiment|trial|study|site|region|country|market|segment"
_TIME = "period|quarter|month|week|day|date"
_OF_ASSIGNING = "send|sent|assign(ed|ment)?|enrol(l?ed|l?ment)?|entry|campaign|experiment|test"
_NAMED_LIKE_A_STRATUM = re.compile(rf"(({_OF_ASSIGNING})_)?({_PART}|{_TIME})(_?(id|name|no|number))?")


def strata_of(holdout: Predictions) -> Iterator[tuple[pl.Series, Floats]]:
    """Each such column, and each row's place among its values."""
    if (people := holdout.people) is None:
        return
    roles = {people.table.find(name) for name in (holdout.labels.treatment, holdout.labels.outcome) if name}
    for name in people.table.columns:
        if name in roles or not _NAMED_LIKE_A_STRATUM.fullmatch(folded(name)):
            continue
        column = people.kept(people.table.fetch(name)).alias(name)
        if column.dtype.is_nested() or column.dtype == pl.Object or column.null_count():
            continue  # A gap may mean that something did not happen, as with the date of a purchase.
        places = column.rank("dense").to_numpy().astype(np.intp)
        treated, rows = np.bincount(places, holdout.sample.treated), np.bincount(places)
        # A value that only one arm has, such as a campaign of "none", is a recoding of the treatment.
        if rows[(treated > 0) & (treated < rows)].sum() >= 0.95 * len(places):
            yield column, places.astype(np.float64)
