import numpy as np
import pytest
from scipy.special import bdtr

from tests.simulations import table
from tests.simulations.designs import splits
from tests.simulations.harness import TRIALS, Rate, Simulation, design_files
from upliftstudy import metrics

QUICK = [one for module in design_files().values() for one in module.SIMULATIONS if one.quick]


def shown_to_miss(rate, share, trials):
    """A one-sided binomial test at 0.5%, since a few trials can pass a target by luck."""
    bad, allowed = (1 - share, 1 - rate.target) if rate.power else (share, rate.target)
    count = round(bad * trials)
    return count > 0 and 1 - bdtr(count - 1, trials, allowed) < 0.005


@pytest.mark.slow
@pytest.mark.parametrize("simulation", QUICK, ids=lambda simulation: simulation.name)
def test_defaults_meet_their_targets_and_methods_known_to_fail_do_not(simulation):
    shares = simulation.measure(simulation.quick)
    for rate in simulation.rates:
        if rate.target is not None:
            assert shown_to_miss(rate, shares[rate.name], simulation.quick) == rate.known_to_fail, shares


def test_the_manual_has_every_design_at_equal_trials():
    assert not table.unmeasured(), "run `python -m tests.simulations FILE`"
    assert all(len(table.stored(file)) == len(module.SIMULATIONS) for file, module in design_files().items())
    assert {result["trials"] for file in design_files() for result in table.stored(file).values()} == {TRIALS}
    assert table.page() == table.PAGE.read_text("utf-8"), "run `python -m tests.simulations --table`"


def test_a_rate_is_that_of_the_worst_element_and_a_missed_target_is_marked():
    def trial(random):
        return [random.random() < np.array([0.1, 0.5])] * 2

    simulation = Simulation("coins", trial, [Rate("error", 0.2), Rate("power", 0.05, power=True)])
    shares = simulation.measure(400)
    assert shares == simulation.measure(400) == pytest.approx({"error": 0.5, "power": 0.1}, abs=0.07)
    assert ["missed" in row for row in table.rows_of(simulation, shares)] == [True, False]


def test_ratios_contrasts_and_best_miss_no_more_often_than_their_means():
    for name, result in table.stored("composites").items():
        own, of_means = result["rates"].values()
        # Each is the worst of several rates, so one point is within their noise.
        assert own <= max(of_means, 0.025) + 0.01, name


def test_the_splits_quick_qini_is_the_packages():
    score, t, y = np.random.default_rng(0).random((3, 1, 50))
    t, y = 1.0 * (t > 0.5), 1.0 * (y > 0.5)
    assert splits.qini(score, t, y)[0] == pytest.approx(metrics.qini(score[0], t[0], y[0]))
