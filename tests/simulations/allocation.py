"""Error rates and coverage of `allocate`. Run in full with `python -m tests.simulations.allocation`."""

import sys
from dataclasses import dataclass

import numpy as np

from tests.holdout.policy.oracles import trial_of
from upliftstudy.holdout.policy.allocating import allocate_models
from upliftstudy.holdout.policy.path import Path
from upliftstudy.holdout.policy.trial import Participants
from upliftstudy.inference.interval import Settings

COSTS = np.array([1.0, 2.0])


@dataclass(frozen=True)
class World:
    """A control and two arms. Model "good" sees who responds to which, through noise; "useless" sees nothing."""

    rows: int = 3000
    base: float = 0.3
    effect: float = 0.1
    """The first arm's average effect. The second's is half as large again."""
    budget: float = 0.4
    shares: tuple = (1 / 3, 1 / 3, 1 / 3)
    cluster_size: int = 1
    levels: int = 0
    continuous: bool = False
    weighted: bool = False

    def draw(self, random, rows):
        cluster = np.arange(rows) // self.cluster_size

        def traits(columns):
            return (random.random((cluster[-1] + 1, columns))[cluster] + random.random((rows, columns))) / 2

        need, sizes = traits(2), np.array([1, 1.5])
        effects = self.effect * sizes * 2 * need
        scores = {"good": (need + traits(2) / 2) * sizes / 1.5, "useless": traits(2) * sizes}
        if self.levels:
            scores = {name: np.ceil(score * self.levels) for name, score in scores.items()}
        arm = random.choice(3, cluster[-1] + 1, p=self.shares)[cluster]
        mean = self.base * (0.4 + 1.2 * traits(1)[:, 0]) + np.c_[np.zeros(rows), effects][np.arange(rows), arm]
        outcome = mean * random.exponential(size=rows) if self.continuous else (random.random(rows) < mean) * 1.0
        weight = random.lognormal(0, 0.7, rows) if self.weighted else np.ones(rows)
        return arm, outcome, weight, cluster, scores, effects

    def truth(self):
        """Four figures in a very large population, from its true effects."""
        arm, _, weight, cluster, scores, effects = self.draw(np.random.default_rng(7), 1_000_000)
        people = Participants(arm, effects, np.broadcast_to(COSTS, effects.shape), weight, cluster)
        good, useless = (Path(people, score) for score in scores.values())
        gain, rival = (path.at_budget(self.budget).total(path.gain) for path in (good, useless))
        untargeted = good.shares([good.at_budget(self.budget)])[0] @ people.mean_effects
        return gain, gain - rival, gain - untargeted, gain - self.budget / COSTS[1] * people.mean_effects[1]

    def rates(self, studies):
        """How often useless scores beat `untargeted`, how often they are shipped, and how often four intervals miss."""
        random, truth, found = np.random.default_rng(2), self.truth(), []
        for seed in range(studies):
            arm, outcome, weight, cluster, scores, _ = self.draw(random, self.rows)
            trial, settings = trial_of(arm, outcome, COSTS, weight, cluster), Settings("bootstrap", 0.95, 200, seed)
            result = allocate_models(trial, scores, [self.budget], None, settings)
            figures = [result.outcomes["good", self.budget].figures] + [
                result.differences["good", baseline, self.budget]
                for baseline in ("useless", "untargeted", "everyone:b")
            ]
            missed = [
                not one.gain.bounds[0] <= true <= one.gain.bounds[1] for one, true in zip(figures, truth, strict=True)
            ]
            beats = result.differences["useless", "untargeted", self.budget].gain.bounds[0] > 0
            found.append([beats, result.verdict.action == "ship" and result.verdict.leader.name == "useless", *missed])
        return np.mean(found, axis=0)


WORLDS = {
    "plain": World(),
    "150 clusters": World(cluster_size=20),
    "45 clusters": World(rows=2700, cluster_size=60),
    "three score values": World(levels=3),
    "2% events": World(rows=6000, base=0.016, effect=0.006),
    "4% events, 10% control, small budget": World(8000, 0.04, 0.005, budget=0.1, shares=(0.1, 0.45, 0.45)),
    "2% events in 150 clusters": World(rows=6000, base=0.016, effect=0.006, cluster_size=40),
    "continuous": World(continuous=True),
    "weighted": World(weighted=True),
}


def wrong_verdicts(studies, effect, models, budgets):
    """How often each action is taken when every model is useless."""
    random, world, actions = np.random.default_rng(3), World(effect=effect), []
    for seed in range(studies):
        arm, outcome, *_ = world.draw(random, world.rows)
        scores = {f"m{index}": random.random((world.rows, 2)) * COSTS for index in range(models)}
        settings = Settings("bootstrap", 0.95, 200, seed)
        actions.append(allocate_models(trial_of(arm, outcome, COSTS), scores, budgets, None, settings).verdict.action)
    return {action: actions.count(action) / studies for action in ("ship", "treat_all", "treat_none", "undecided")}


def out_of_fold(studies, rows=3000, folds=3):
    """Linear T-learners, trained on the other folds, where no one differs: how often the lead's interval misses 0."""
    random, beats, fold = np.random.default_rng(4), [], np.arange(rows) % folds
    for seed in range(studies):
        x, arm = np.c_[np.ones(rows), random.normal(size=(rows, 2))], random.integers(3, size=rows)
        outcome, scores = 0.2 * arm + random.normal(size=rows), np.empty((rows, 2))
        for own in range(folds):
            trained = [(fold != own) & (arm == one) for one in range(3)]
            slopes = np.transpose([np.linalg.lstsq(x[kept], outcome[kept])[0] for kept in trained])
            scores[fold == own] = x[fold == own] @ (slopes[:, 1:] - slopes[:, :1])
        trial, settings = trial_of(arm, outcome, COSTS, fold=fold), Settings("bootstrap", 0.95, 200, seed)
        found = allocate_models(trial, {"m": scores}, [0.4], None, settings)
        low, high = found.differences["m", "untargeted", 0.4].gain.bounds
        beats.append([low > 0, not low <= 0 <= high])
    return np.mean(beats, axis=0)


def main(studies=1000):
    print("world | useless beats untargeted | is shipped | misses: gain | model | untargeted | everyone")
    for name, world in WORLDS.items():
        print(name, *(f"| {rate:.1%}" for rate in world.rates(studies)), flush=True)
    print("out of fold: beats untargeted {:.1%}, misses {:.1%}".format(*out_of_fold(studies)), flush=True)
    print("no effect, 5 useless models, 2 budgets:", wrong_verdicts(studies, 0, 5, [0.2, 0.6]), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
