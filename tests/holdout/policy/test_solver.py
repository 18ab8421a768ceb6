from dataclasses import replace

import numpy as np
import pytest

from tests.holdout.policy.oracles import SETTINGS, holdout_of, linear_program, terms_of, trial_of
from upliftstudy.holdout.allocation import allocate_models
from upliftstudy.holdout.draws import draws
from upliftstudy.holdout.policy.path import Path
from upliftstudy.holdout.policy.policies import Appraiser
from upliftstudy.holdout.policy.trial import GAIN, Trial


def problem(seed, rows=60, arms=3, tied=False):
    random = np.random.default_rng(seed)
    scores, costs = random.normal(0.3, 1, (rows, arms)), random.uniform(0.1, 2, (rows, arms))
    if tied:
        scores, costs = scores.round(), np.ceil(costs * 2) / 10
    weight, arm = random.uniform(0.2, 3, rows), np.arange(rows) % (arms + 1)
    holdout = holdout_of(arm, random.normal(size=rows), costs, {"m": scores, "n": -scores}, weight)
    return Trial(holdout, terms_of(costs), SETTINGS), scores


def totals(path, budget):
    """The cost and the gain."""
    return path.totals([path.at_budget(budget)])[:2, 0]


@pytest.mark.parametrize("seed", range(12))
def test_the_path_solves_the_linear_program(seed):
    trial, scores = problem(seed, arms=1 + seed % 5)
    people, path = trial.people, Path.by_return(trial.people, scores)
    for budget in (0.01, 0.2, 0.5, 9):
        chosen = people.mass[:, None] * linear_program(scores, people.summands[0], budget, people.mass)
        assert totals(path, budget) == pytest.approx([(chosen * term).sum() for term in people.summands[:2]])
        assert path.shares([path.at_budget(budget)])[0] == pytest.approx(chosen.sum(axis=0), abs=1e-9)


@pytest.mark.parametrize("seed", range(8))
def test_with_ties_it_reaches_the_programs_best_score_in_any_order_of_rows(seed):
    trial, scores = problem(seed, tied=True)
    people, order = trial.people, np.random.default_rng(0).permutation(len(scores))
    by_score = Path.by_return(replace(people, summands=[people.summands[0], scores]), scores)
    path, shuffled = Path.by_return(people, scores), Path.by_return(people.take(order), scores[order])
    for budget in (0.01, 0.05, 0.12, 9):
        best = people.mass @ (linear_program(scores, people.summands[0], budget, people.mass) * scores).sum(axis=1)
        assert totals(by_score, budget)[1] == pytest.approx(best)
        assert totals(shuffled, budget) == pytest.approx(totals(path, budget))


def test_a_step_that_does_not_raise_the_score_is_not_taken():
    path = Path.by_return(trial_of(np.arange(3), np.zeros(3), [1, 2]).people, np.array([[0.0, 0], [1, 1], [-1, -2]]))
    assert path.shares([path.at_budget(9)]).tolist() == [[pytest.approx(1 / 3), 0]]


def test_rates_that_differ_by_rounding_alone_are_tied():
    trial = trial_of(np.arange(4) % 3, np.zeros(4), [0.02, 0.07])
    path = Path.by_return(trial.people, np.array([[0.1, 0], [0, 0.35]] * 2))
    assert path.shares([path.at_budget(0.0225)])[0] == pytest.approx([0.25, 0.25])


def test_replicates_match_solving_each_again():
    (trial, scores), budget, solved = problem(1, rows=1500), 0.25, []
    for counts in draws(1500, SETTINGS.replicates, SETTINGS.seed):
        for drawn in counts.of_group.T:
            again = replace(trial.people, weight=trial.people.weight * drawn)
            path = Path.by_return(again, scores)
            gain = totals(path, budget)[1]
            solved.append([gain, gain - path.shares([path.at_budget(budget)])[0] @ again.means[1]])
    appraiser = Appraiser(trial)
    (own,) = appraiser.options("m", appraiser.paths("m"), [budget])
    errors = trial.moments([own.policy, own.policy - own.untargeted], GAIN).errors
    assert errors == pytest.approx(np.std(solved, axis=0, ddof=1), rel=0.04)


def test_baselines_follow_their_definitions():
    (trial, scores), budget = problem(2, rows=200), 0.3
    people, (costs, effects) = trial.people, trial.people.summands
    found = allocate_models(trial.holdout, terms_of(costs, [budget], 2.0), SETTINGS)

    def gain(policy):
        return people.mass @ (policy * effects).sum(axis=1)

    own = linear_program(scores, costs, budget, people.mass)
    baselines = {
        "n": linear_program(-scores, costs, budget, people.mass),
        "untargeted": people.mass @ own,
        "only:b": linear_program(np.where([0, 1, 0], scores, -1), costs, budget, people.mass),
        "everyone:c": np.array([0, 0, budget / people.means[0, 2]]),
    }
    for name, policy in baselines.items():
        difference, dearer = found.differences["m", name, budget], people.mass @ ((own - policy) * costs).sum(1)
        assert difference.gain.value == pytest.approx(gain(own) - gain(policy))
        assert difference.worth.value == pytest.approx(2 * (gain(own) - gain(policy)) - dearer)
    best = np.eye(4)[np.c_[np.zeros(200), 2 * scores - costs].argmax(axis=1)][:, 1:]
    assert found.returns["m", None].gain.value == pytest.approx(gain(best))
    assert found.returns["m", None].shares == pytest.approx(people.mass @ best)
