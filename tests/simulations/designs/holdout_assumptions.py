"""How often the tests of a holdout's assumptions doubt a sound one, and catch a broken one."""

from functools import partial

from tests.predictions.assumptions.holdouts import NOT_INDEPENDENT, NOT_RANDOMIZED, SOUND, assessed
from tests.simulations.harness import Rate, Simulation

TITLE, ORDER = "Assumptions of a holdout, of 1,000 to 4,000 rows", 50


def doubts(draw, name, random):
    frame, options = draw(random)
    found = assessed(frame, **options).doubts
    return [name in found if name else bool(found)]


def sound(name):
    return Simulation(f"Sound: {name}", partial(doubts, SOUND[name], None), [Rate("any doubt", 0.005)], quick=20)


def broken(name):
    failing, draws = (
        ("randomized", NOT_RANDOMIZED) if name in NOT_RANDOMIZED else ("independent_units", NOT_INDEPENDENT)
    )
    caught = Rate(f"`{failing}` is doubted", 0.8, power=True)
    return Simulation(f"Broken: {name}", partial(doubts, draws[name], failing), [caught])


SIMULATIONS = [
    sound("20 models, 5% in the control"),
    sound("13 other columns, some caused by the treatment"),
    sound("a given propensity from 5 to 95%"),
    sound("two campaigns with one treated share"),
    sound("lognormal weights"),
    sound("40 stores as the clusters, 8 treated"),
    broken("90% of the top scores were mailed, and 10% of the rest"),
    broken("the treated share went from 10 to 50%"),
    broken("two campaigns, 50% and 90% treated"),
    broken("middling scores are treated more"),
    broken("five repetitions stacked"),
    broken("a fifth of the users in both arms"),
]
