"""Identities of the metrics, each as pairs that must be equal: one side from our metric code, one computed apart."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from upliftstudy.metrics.catalog import METRICS, all_metrics, column_of, values_of
from upliftstudy.metrics.definitions import CurveMetric
from upliftstudy.metrics.evaluation import Evaluation
from upliftstudy.metrics.sample import Flags, Floats, Sample

Pairs: TypeAlias = Iterator[tuple[Floats | float, Floats | float]]

TRIALS = 24


def trials(seed: int) -> Iterator[Evaluation]:
    """Every mix of tied or distinct scores, either tie rule, even or uneven arms, and three shapes of outcome."""
    for index in range(TRIALS):
        random = np.random.default_rng([seed, index])
        size = int(random.integers(40, 400))
        treated = random.random(size) < (0.5 if index & 1 else 0.15)
        treated[:2] = True, False
        signal = random.standard_normal(size)
        outcomes = (
            random.random(size) < 0.3,
            signal * treated + random.standard_normal(size),
            random.lognormal(0, 2, size),
        )
        score = np.round(signal + random.standard_normal(size), 0 if index & 2 else 6)
        yield Evaluation(
            score, Sample(treated, outcomes[index % 3].astype(np.float64)), "order" if index & 4 else "average"
        )


def _by_definition(trial: Evaluation) -> tuple[Floats, Flags]:
    """g(k) straight from its formula, 0 while an arm is absent; and where both arms are present."""
    order = np.argsort(-trial.score, kind="stable")
    t, y = trial.sample.treated[order].astype(np.float64), trial.sample.outcome[order]
    block = np.unique(trial.score[order], return_inverse=True)[1] if trial.ties == "average" else np.arange(len(t))
    treated, control, treated_sum, control_sum = (
        np.cumsum((np.bincount(block, column) / np.bincount(block))[block]) for column in (t, 1 - t, t * y, (1 - t) * y)
    )
    both = (treated > 0) & (control > 0)
    return np.where(both, treated_sum - control_sum * treated / np.where(both, control, 1), 0), both


def _area(values: Floats) -> float:
    return float(np.trapezoid(np.concatenate(([0], values)), dx=1 / len(values)))


def _qini_is_weighted_auuc(trial: Evaluation) -> Pairs:
    (g, both), curve = _by_definition(trial), trial.curve()
    metrics = values_of(trial, [column_of("qini"), column_of("auuc")])
    yield g[both], (curve.treated * curve.uplift)[1:][both]
    yield g[both], curve.qini[1:][both]
    yield np.array([_area(g), g[-1]]), np.array([metrics["qini"] + g[-1] / 2, curve.qini[-1]])
    u = g / np.where(both, curve.treated[1:], 1)
    yield np.array([_area(u), u[-1]]), np.array([metrics["auuc"] + u[-1] / 2, curve.average_effect])


def _score_decomposition(trial: Evaluation) -> Pairs:
    (g, both), curve = _by_definition(trial), trial.curve()
    count, u, share = curve.treated[1:], curve.uplift[1:], curve.depth[1:] / curve.size
    decomposed = count * (u - share * u[-1]) + share * u[-1] * (count - count[-1])
    yield (g - share * g[-1])[both], decomposed[both]
    yield np.append(g, column_of("qini").value(trial)), np.append(g, _area(decomposed))


def _effect_shift(trial: Evaluation) -> Pairs:
    def shifted(by: float) -> dict[str, float]:
        outcome = trial.sample.outcome + by * trial.sample.treated
        return values_of(replace(trial, sample=replace(trial.sample, outcome=outcome)), list(map(column_of, names)))

    names = ("qini", "qini_centered", "auuc_gain")
    before = shifted(0)
    slopes = np.array([column_of("treated_first").value(trial), 0, -column_of("one_arm_first").value(trial)])
    for by in (4.0, -0.3, 28.0):
        after = shifted(by)
        yield np.array([before[name] for name in names]) + by * slopes, np.array([after[name] for name in names])
    yield before["qini_centered"], shifted(-float(trial.curve().average_effect))["qini"]


def _ranking_metrics(trial: Evaluation) -> Floats:
    ranking = [metric for metric in METRICS if isinstance(metric, CurveMetric) and metric.family == "ranking"]
    return np.array(
        [metric.compute(trial.curve(), at) for metric in ranking for at in metric.columns((10, 30, 50)).values()]
    )


def _affine_invariance(trial: Evaluation) -> Pairs:
    before = _ranking_metrics(trial)
    for scale, shift in ((10, 0), (1, 100), (0.03, -5)):
        moved = replace(trial, sample=replace(trial.sample, outcome=scale * trial.sample.outcome + shift))
        yield scale * before, _ranking_metrics(moved)


def _rank_invariance(trial: Evaluation) -> Pairs:
    before = _ranking_metrics(trial)
    for score in (trial.score + 7, np.exp(trial.score), np.arcsinh(trial.score) - 3):
        yield before, _ranking_metrics(replace(trial, score=score))
    if trial.sample.binary:
        # Shifted far enough, the policy treats everyone or no one, so the risks must differ by the average effect.
        everyone, no_one = (
            all_metrics(replace(trial, score=trial.score + shift), ())["policy_risk"] for shift in (99, -99)
        )
        treated, outcome = trial.sample.treated, trial.sample.outcome
        yield np.array([no_one - everyone, 1]), np.array([outcome[treated].mean() - outcome[~treated].mean(), 1])


@dataclass(frozen=True)
class Lemma:
    words: str
    pairs: Callable[[Evaluation], Pairs]

    def largest_error(self, seed: int) -> float:
        """Relative to the size of the values. A value that is defined on one side only is an error of 1."""
        errors = []
        for trial in trials(seed):
            for first, second in self.pairs(trial):
                one_sided = np.any(np.isnan(first) != np.isnan(second))
                a, b = np.nan_to_num(first), np.nan_to_num(second)
                errors.append(1.0 if one_sided else np.max(np.abs(a - b)) / (np.max(np.abs([a, b])) or 1))
        return float(max(errors))


IDENTITIES = {
    "qini_is_weighted_auuc": Lemma("g(k) = T(k)·u(k)", _qini_is_weighted_auuc),
    "score_decomposition": Lemma(
        "g(k) − (k/n)·g(n) = T(k)·(u(k) − (k/n)·u(n)) + (k/n)·u(n)·(T(k) − T(n))", _score_decomposition
    ),
    "effect_shift": Lemma(
        "y → y + c·t adds c·treated_first to qini, takes c·one_arm_first from auuc_gain and leaves qini_centered",
        _effect_shift,
    ),
    "affine_invariance": Lemma("y → a·y + b with a > 0 multiplies each ranking metric by a", _affine_invariance),
    "rank_invariance": Lemma(
        "a rising map of the scores changes no ranking metric, while a shift changes policy_risk", _rank_invariance
    ),
}
