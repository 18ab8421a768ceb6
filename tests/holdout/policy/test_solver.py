import numpy as np
import pytest

from tests.holdout.policy.oracles import linear_program, trial_of
from upliftstudy.holdout.draws import draws
from upliftstudy.holdout.policy.allocating import allocate_models
from upliftstudy.holdout.policy.path import Path
from upliftstudy.inference.interval import Settings

SETTINGS = Settings("bootstrap", replicates=200)


def problem(seed, rows=60, arms=3, tied=False):
    random = np.random.default_rng(seed)
    scores, costs = random.normal(0.3, 1, (rows, arms)), random.uniform(0.1, 2, (rows, arms))
    if tied:
        scores, costs = scores.round(), np.ceil(costs * 2) / 10
    weight = random.uniform(0.2, 3, rows)
    return trial_of(np.arange(rows) % (arms + 1), random.normal(size=rows), costs, weight), scores


@pytest.mark.parametrize("seed", range(12))
def test_the_path_solves_the_linear_program(seed):
    trial, scores = problem(seed, arms=1 + seed % 5)
    people, path = trial.people, Path(trial.people, scores)
    for budget in (0.01, 0.2, 0.5, 9):
        chosen, stop = (
            people.mass[:, None] * linear_program(scores, people.costs, budget, people.mass),
            path.at_budget(budget),
        )
        assert stop.total(path.gain) == pytest.approx((chosen * people.effects).sum())
        assert stop.total(path.spend) == pytest.approx((chosen * people.costs).sum())
        assert path.shares([stop])[0] == pytest.approx(chosen.sum(axis=0), abs=1e-9)


@pytest.mark.parametrize("seed", range(8))
def test_with_ties_it_reaches_the_programs_best_score_in_any_order_of_rows(seed):
    trial, scores = problem(seed, tied=True)
    people, order = trial.people, np.random.default_rng(0).permutation(len(scores))
    by_score = Path(type(people)(people.arm, scores, people.costs, people.weight, people.unit), scores)
    path, shuffled = Path(people, scores), Path(people.take(order), scores[order])
    for budget in (0.01, 0.05, 0.12, 9):
        best = people.mass @ (linear_program(scores, people.costs, budget, people.mass) * scores).sum(axis=1)
        assert by_score.at_budget(budget).total(by_score.gain) == pytest.approx(best)
        assert shuffled.at_budget(budget).total(shuffled.gain) == pytest.approx(path.at_budget(budget).total(path.gain))


def test_a_step_that_does_not_raise_the_score_is_not_taken():
    trial = trial_of(np.arange(3), np.zeros(3), [1, 2])
    path = Path(trial.people, np.array([[0.0, 0], [1, 1], [-1, -2]]))
    assert path.shares([path.at_budget(9)]).tolist() == [[pytest.approx(1 / 3), 0]]


def test_rates_that_differ_by_rounding_alone_are_tied():
    trial = trial_of(np.arange(4) % 3, np.zeros(4), [0.02, 0.07])
    path = Path(trial.people, np.array([[0.1, 0], [0, 0.35]] * 2))
    assert path.shares([path.at_budget(0.0225)])[0] == pytest.approx([0.25, 0.25])


def test_replicates_match_solving_each_again():
    trial, scores = problem(1, rows=1500)
    people, budget = trial.people, 0.25
    found = allocate_models(trial, {"m": scores}, [budget], None, SETTINGS)
    solved = []
    for counts in draws(trial.units, SETTINGS.replicates, SETTINGS.seed):
        for drawn in counts.of_group.T:
            again = type(people)(people.arm, people.effects, people.costs, people.weight * drawn, people.unit)
            path = Path(again, scores)
            stop = path.at_budget(budget)
            solved.append([stop.total(path.gain), stop.total(path.gain) - path.shares([stop])[0] @ again.mean_effects])
    intervals = found.outcomes["m", budget].figures.gain, found.differences["m", "untargeted", budget].gain
    errors = [np.ptp(one.bounds) / 2 / SETTINGS.quantile(1499) for one in intervals]
    assert errors == pytest.approx(np.std(solved, axis=0, ddof=1), rel=0.04)


def test_baselines_follow_their_definitions():
    trial, scores = problem(2, rows=200)
    people, budget = trial.people, 0.3
    found = allocate_models(trial, {"m": scores, "n": -scores}, [budget], 2.0, SETTINGS)

    def gain(policy):
        return people.mass @ (policy * people.effects).sum(axis=1)

    own = linear_program(scores, people.costs, budget, people.mass)
    baselines = {
        "n": linear_program(-scores, people.costs, budget, people.mass),
        "untargeted": people.mass @ own,
        "only:b": linear_program(np.where([0, 1, 0], scores, -1), people.costs, budget, people.mass),
        "everyone:c": np.array([0, 0, budget / people.mean_costs[2]]),
    }
    for name, policy in baselines.items():
        difference, dearer = found.differences["m", name, budget], people.mass @ ((own - policy) * people.costs).sum(1)
        assert difference.gain.value == pytest.approx(gain(own) - gain(policy))
        assert difference.profit.value == pytest.approx(2 * (gain(own) - gain(policy)) - dearer)
    best = np.eye(4)[np.c_[np.zeros(200), 2 * scores - people.costs].argmax(axis=1)][:, 1:]
    assert found.outcomes["m", None].figures.gain.value == pytest.approx(gain(best))
    assert found.outcomes["m", None].shares == pytest.approx(people.mass @ best)
