"""Coverage of the intervals over units. Run in full with `python -m tests.simulations.units`."""

import numpy as np

from upliftstudy import load_example, paired_gap
from upliftstudy.inference.dependence import stretched
from upliftstudy.inference.interval import Settings
from upliftstudy.inference.location import mean_interval, median_interval
from upliftstudy.inference.two_samples import correlation_interval, ratio_interval


def coverage(interval, truth, studies):
    """The share of evaluable studies whose interval holds the truth. `interval` draws one study."""
    random = np.random.default_rng(1)
    bounds = [found for _ in range(studies) if (found := interval(random).bounds)]
    return float(np.mean([low <= truth <= high for low, high in bounds]))


def settings(method):
    return Settings(method, replicates=2000)


def ihdp_gaps():
    table = load_example("ihdp")
    gap = paired_gap(table, metric="auuc", baseline="qini", reference="sqrt_pehe", unit="instance")
    return gap.units()["value"].to_numpy()


def of_mean(method, population, units, studies):
    return coverage(lambda r: mean_interval(r.choice(population, units), settings(method)), population.mean(), studies)


def of_median(method, units, studies):
    return coverage(lambda r: median_interval(r.lognormal(size=units), settings(method)), 1, studies)


def of_ratio(method, units, studies):
    def study(random):
        bottom = random.gamma(9, 1 / 9, units)
        return ratio_interval(0.15 * bottom + 0.1 * (random.gamma(4, 0.5, units) - 2), bottom, settings(method))

    return coverage(study, 0.15, studies)


def of_correlation(method, units, studies, pearson=0.5):
    def study(random):
        x, noise = random.standard_normal((2, units))
        return correlation_interval(x, pearson * x + np.sqrt(1 - pearson**2) * noise, settings(method))

    return coverage(study, 6 / np.pi * np.arcsin(pearson / 2), studies)


def of_design_effect(paper, rho, units, studies):
    def study(random):
        values = np.sqrt(rho) * random.standard_normal() + np.sqrt(1 - rho) * random.standard_normal(units)
        return stretched(mean_interval(values, settings("t")), rho, units, paper)

    return coverage(study, 0, studies)


def main(studies=4000):
    gaps, skewed = ihdp_gaps(), np.random.default_rng(0).exponential(size=100_000)
    means = ("studentized", "t", "percentile", "bca")
    cases = {
        "mean of our IHDP gaps": (means, lambda method, n: of_mean(method, gaps, n, studies)),
        "mean of exponential values": (means, lambda method, n: of_mean(method, skewed, n, studies)),
        "median of lognormal values": (("exact", "percentile", "bca"), lambda method, n: of_median(method, n, studies)),
        "ratio": (means, lambda method, n: of_ratio(method, n, studies)),
        "correlation": (("normal", "percentile", "bca"), lambda method, n: of_correlation(method, n, studies)),
        "design effect at rho 0.3": (
            ("corrected", "paper"),
            lambda way, n: of_design_effect(way == "paper", 0.3, n, studies),
        ),
    }
    for name, (methods, run) in cases.items():
        for units in (10, 30):
            print(
                f"{name}, {units} units:",
                ", ".join(f"{method} {run(method, units):.1%}" for method in methods),
                flush=True,
            )


if __name__ == "__main__":
    main()
