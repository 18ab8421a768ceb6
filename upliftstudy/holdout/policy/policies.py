"""What a model's policies bring, on the holdout and on shared resamples of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from upliftstudy.holdout.bootstrap import changes_of
from upliftstudy.holdout.policy.hull import rounded
from upliftstudy.holdout.policy.mixes import Mixes, mean_over_folds
from upliftstudy.holdout.policy.path import Margin, Path, Stop
from upliftstudy.holdout.policy.trial import COST, GAIN, WORTH, Policy, Trial
from upliftstudy.inference.arrays import Floats

Budget = float | None
"""The mean cost a person, or in `compare` the share treated. With None, a cutoff says where to stop."""

CURVE_POINTS = 100
POINTS_TO_A_BAND = 4
TOP_TENTH = 0.1


@dataclass(frozen=True)
class PolicyOption:
    """A model at a budget."""

    model: str
    budget: Budget
    margin: Margin
    """Its rule for new people."""
    policy: Policy
    untargeted: Policy
    """The same shares of the arms, given at random."""


@dataclass(frozen=True)
class Trace:
    """A model's policy at a hundred budgets."""

    load: Floats
    """What a budget limits."""
    amounts: Floats
    """The cost, the gain and the worth, by budget. The next two are laid out alike."""
    half_widths: Floats
    """Of the pointwise intervals."""
    untargeted: Floats
    shares: Floats
    cutoffs: Floats


class Appraiser:
    """Values policies on the same draws, one model at a time, so that memory holds one model's paths."""

    def __init__(self, trial: Trial) -> None:
        self.trial, self.mixes = trial, Mixes(trial)

    def _scores(self, model: str) -> Floats:
        """People × arms. In an allocation, a value that differs by person is part of what a move brings."""
        holdout = self.trial.holdout
        scores, values = holdout.scores[model].reshape(len(holdout.sample), -1), holdout.other.values
        return scores if values is None or self.trial.terms.by_score else scores * values[:, None]

    def paths(self, model: str, only: int | None = None, pooled: bool = False) -> list[Path]:
        """One for each fold, or one for all that are `pooled`."""
        trial, scores = self.trial, self._scores(model)
        folds = [(slice(None), trial.people)] if pooled else trial.folds
        if not trial.terms.by_score:
            return [Path.by_return(people, scores[rows], only) for rows, people in folds]
        by_heads, ties = not trial.terms.allocates, trial.holdout.ties != "order"
        return [Path.by_score(people, scores[rows], by_heads, ties) for rows, people in folds]

    def pooled(self, model: str, paths: list[Path]) -> Path:
        """New people are scored by one model, so their rule comes from all the folds together."""
        return paths[0] if len(paths) == 1 else self.paths(model, pooled=True)[0]

    def _margin(self, path: Path, budget: Budget) -> Margin:
        terms = self.trial.terms
        if budget is not None:
            return path.score_margin(budget) if terms.by_score else path.rate_margin(budget)
        if terms.cutoff is None:  # Take each step that pays for itself.
            return Margin.at(float(rounded(np.array([1 / terms.unit_value]))[0]), 0.0)
        return Margin.at(terms.cutoff if terms.by_score else float(rounded(np.array([terms.cutoff]))[0]), 1.0)

    def stops(self, paths: list[Path], budgets: Sequence[Budget]) -> list[list[Stop]]:
        """By path, then by budget."""
        return [
            [
                path.at_margin(self._margin(path, None)) if budget is None else path.at_budget(budget)
                for budget in budgets
            ]
            for path in paths
        ]

    def options(self, model: str, paths: list[Path], budgets: Sequence[Budget]) -> list[PolicyOption]:
        pooled, found = self.pooled(model, paths), self.with_untargeted(paths, self.stops(paths, budgets))
        return [
            PolicyOption(model, budget, self._margin(pooled, budget), *pair)
            for budget, pair in zip(budgets, found, strict=True)
        ]

    def _resampled(self, paths: list[Path], stops: list[list[Stop]], shares: bool = False) -> list[Floats]:
        bootstrap = self.trial.bootstrap
        return [
            bootstrap.run(path.resampler(bootstrap.rows, own, shares=shares), drawn)
            for path, own, drawn in zip(paths, stops, self.mixes.drawn_by_batch, strict=True)
        ]

    def _exact(self, paths: list[Path], stops: list[list[Stop]], undefined: float = np.nan) -> tuple[Floats, Floats]:
        """Amounts × stops, averaged over the folds, and the shares as folds × stops × arms."""
        amounts = [self.trial.amounts(path.totals(own), undefined) for path, own in zip(paths, stops, strict=True)]
        return np.mean(amounts, axis=0), np.array([path.shares(own) for path, own in zip(paths, stops, strict=True)])

    def _changes(self, amounts: list[Floats]) -> Floats:
        return mean_over_folds(list(map(changes_of, amounts)), self.mixes.drawn)

    def policies(self, paths: list[Path], stops: list[list[Stop]], totals: list[Floats] | None = None) -> list[Policy]:
        exact, shares = self._exact(paths, stops)
        changes = self._changes(list(map(self.trial.amounts, totals or self._resampled(paths, stops))))
        policies = []
        for place, by_fold in enumerate(zip(*stops, strict=True)):
            exposure = np.empty(len(self.trial.people.arm), np.float16)
            for path, stop in zip(paths, by_fold, strict=True):
                exposure[path.people.place] = path.exposure(stop)
            policies.append(Policy(exact[:, place], changes[:, place], shares[:, place].mean(axis=0), exposure))
        return policies

    def with_untargeted(self, paths: list[Path], stops: list[list[Stop]]) -> list[tuple[Policy, Policy]]:
        """At each stop, the policy, and the same shares given at random."""
        totals, arms = self._resampled(paths, stops, shares=True), len(self.trial.arms)
        # Σ share × what the arm brings to everyone. In a replicate, both move.
        at_random = [
            np.einsum("ksr,akr->asr", own[-arms:], everyone)
            for own, everyone in zip(totals, self.mixes.everyone, strict=True)
        ]
        exact, changes = self._untargeted(self._exact(paths, stops)[1]), self._changes(at_random)
        return [
            (own, Policy(exact[:, at], changes[:, at], own.shares, self.trial.exposure_at_random(own.shares)))
            for at, own in enumerate(self.policies(paths, stops, totals))
        ]

    def _untargeted(self, shares: Floats) -> Floats:
        """From folds × stops × arms to amounts × stops."""
        everyone = np.array([amounts[..., 0] for amounts in self.mixes.everyone])
        return np.asarray(np.einsum("fsk,fak->as", shares, everyone) / len(shares))

    def top_tenth(self, model: str) -> Policy:
        """The tenth of the people whom the model expects to be most worth treating, each with their best arm."""
        terms, scores = self.trial.terms, self._scores(model)
        if terms.priced and not terms.by_score:
            scores = terms.unit_value * scores - self.trial.people.summands[0]
        paths = []
        for rows, people in self.trial.folds:
            counted = replace(people, summands=[*people.summands, np.broadcast_to(1.0, people.summands[0].shape)])
            paths.append(Path.by_score(counted, scores[rows], by_heads=True))
        return self.policies(paths, self.stops(paths, [TOP_TENTH]))[0]

    def trace(self, model: str, paths: list[Path], budgets: Sequence[Budget]) -> Trace:
        """It passes through the policies at the `budgets`. Its band is found at fewer points, and has no floor."""
        trial, pooled, end = self.trial, self.pooled(model, paths), max(path.load[-1] for path in paths)
        even, asked = np.linspace(0, end, CURVE_POINTS + 1), self.stops(paths, budgets)
        marks = np.mean([path.load_at(stops) for path, stops in zip(paths, asked, strict=True)], axis=0)
        points, banded = np.union1d(even, marks), np.union1d(even[::POINTS_TO_A_BAND], marks)
        points = points[np.diff(points, prepend=-np.inf) > 1e-9 * end]
        resampled = [
            trial.amounts(trial.bootstrap.run(path.resampler(trial.bootstrap.rows, stops, around=[1]), drawn), 0)
            for path, stops, drawn in zip(
                paths, self.stops(paths, banded.tolist()), self.mixes.drawn_by_batch, strict=True
            )
        ]
        changes, critical = self._changes(resampled), trial.settings.quantile(trial.bootstrap.degrees)
        errors = [
            trial.doubted(trial.bootstrap.moments(np.zeros(len(banded)), changes[amount])).errors
            for amount in (COST, GAIN, WORTH)
        ]
        stops = self.stops(paths, points.tolist())
        amounts, shares = self._exact(paths, stops, 0)
        return Trace(
            np.mean([path.load_at(own) for path, own in zip(paths, stops, strict=True)], axis=0),
            amounts,
            critical * np.sqrt([np.interp(points, banded, error**2) for error in errors]),
            self._untargeted(shares),
            shares.mean(axis=0),
            np.array([self._margin(pooled, point).cutoff for point in points]),
        )
