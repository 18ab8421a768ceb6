"""What is fitted before any estimator: imputation, encoding and the propensity. Each sees training rows only."""

from typing import Any

import numpy as np

from upliftstudy.metrics.sample import Flags, Floats

PROPENSITY_BOUNDS = (0.01, 0.99)
MANY_LEVELS = 100
"""Each level is a column in every model, so a study must ask for a category of more."""


def encode(training: Floats, other: Floats, categorical: tuple[bool, ...]) -> tuple[Floats, Floats]:
    """Fill gaps with the training median and one-hot encode categories, of which a gap is one."""
    from sklearn.compose import make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.preprocessing import OneHotEncoder

    is_category = np.array(categorical)
    encoder = make_column_transformer(
        (SimpleImputer(strategy="median", keep_empty_features=True), ~is_category),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), is_category),
    ).fit(training)
    return np.ascontiguousarray(encoder.transform(training)), np.ascontiguousarray(encoder.transform(other))


def propensity_model() -> Any:
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    return make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))


def fitted_propensity(training: Floats, treated: Flags, other: Floats) -> Floats:
    """The chance of treatment for `other`, not yet clipped."""
    return np.asarray(propensity_model().fit(training, treated).predict_proba(other)[:, 1])
