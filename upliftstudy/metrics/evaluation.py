"""One model on one sample: its ranking, and the curves that its metrics share."""

from dataclasses import dataclass, field

import numpy as np

from upliftstudy.metrics.curve import Curve
from upliftstudy.metrics.ranking import Ranking, Ties
from upliftstudy.metrics.sample import Floats, Form, Sample

THRESHOLD_LEVELS = np.linspace(0, 1, 41)


@dataclass
class Evaluation:
    score: Floats
    sample: Sample
    ties: Ties = "average"
    ranking: Ranking = field(init=False)
    _latest: dict[Form, Curve] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self.ranking = Ranking.of(self.score, self.ties)

    @property
    def policy_form(self) -> Form:
        """The curve that holds G: inverse-propensity sums are the weighted curve's, rescaled."""
        return "" if self.sample.propensity is None else "_weighted"

    @property
    def risk_form(self) -> Form:
        return self.policy_form if self.sample.randomized is None else "_randomized"

    def ranking_for(self, form: Form) -> Ranking:
        flagged = self.sample.randomized
        return self.ranking.among(flagged) if form == "_randomized" and flagged is not None else self.ranking

    def curve(self, form: Form = "") -> Curve:
        # Only the latest curve is kept: at ten million rows each takes half a gigabyte.
        if form not in self._latest:
            self._latest.clear()
            self._latest[form] = self.ranking_for(form).curve(self.sample, form)
        return self._latest[form]

    def risks(self, thresholds: Floats) -> Floats:
        """The policy risk of "treat if score ≥ threshold", for each threshold."""
        curve = self.curve(self.risk_form)
        depths = self.ranking_for(self.risk_form).depth_of(thresholds)
        return 1 - curve.policy_value(curve.cut(depths.astype(np.float64)))

    def best_threshold(self) -> float:
        """The score quantile, of 41, with the lowest policy risk on these rows. Ties go to the one nearest 0."""
        thresholds = self.ranking_for(self.risk_form).quantiles(THRESHOLD_LEVELS)
        return float(thresholds[np.lexsort((np.abs(thresholds), np.round(self.risks(thresholds), 12)))[0]])

    def deciles(self, form: Form = "") -> tuple[Floats, Floats, Floats]:
        """Size, mean score and observed uplift (NaN if an arm is absent) of each score decile, from the top.

        A score on an edge joins the lower bin, so ties can leave a bin empty.
        """
        ranking = self.ranking_for(form)
        inner = ranking.depth_of(ranking.quantiles(np.arange(9, 0, -1) / 10), side="right")
        edges = np.concatenate(([0], inner, [len(ranking)]))
        cut = self.curve(form).cut(edges.astype(np.float64))
        sizes = np.diff(cut.depth)
        score_sums = np.array([scores.sum() for scores in np.split(ranking.scores, inner)])
        with np.errstate(divide="ignore", invalid="ignore"):
            treated_mean = np.diff(cut.treated_sum) / np.diff(cut.treated)
            return sizes, score_sums / sizes, treated_mean - np.diff(cut.control_sum) / np.diff(cut.control)
