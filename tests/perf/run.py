"""`run` beside a plain loop, on ten IHDP realizations. Run with `OMP_NUM_THREADS=1 python -m tests.perf.run`."""

import time

import numpy as np

from upliftstudy.bench.running import Runner

MODELS = ["s_learner", "t_learner", "x_learner", "r_learner", "dr_learner", "causal_forest"]


def main():
    study = {"data": {"name": "ihdp", "instances": 10}, "models": MODELS}
    # A first small run brings the libraries into the disk cache, so that no timed run pays for that.
    Runner(study | {"data": {"name": "ihdp", "instances": 1}, "protocol": {"repeats": 1}}).run(1)
    times, fitting = {}, {}
    for jobs in (2, 1):
        start = time.perf_counter()
        outcomes = Runner(study).run(jobs).outcomes
        times[jobs] = time.perf_counter() - start
        fitting[jobs] = sum(cell.seconds for cells in outcomes.values() for cell in cells.values()) / jobs
    # Our times include the workers' imports, and scoring. The loop's includes its imports, but it scores nothing.
    start = time.perf_counter()
    from tests.perf.plain_loop import plain_fold

    plain = {split: plain_fold(split.for_worker()) for split in outcomes}
    loop = time.perf_counter() - start
    worst = max(
        np.abs(plain[split][model] - cells[model].scores).max() for split, cells in outcomes.items() for model in MODELS
    )
    print(f"plain loop {loop:.0f} s; largest difference in a prediction {worst:.1g}")
    print(f"one worker {times[1]:.0f} s, {loop / times[1]:.2f} times as fast")
    print(f"two workers {times[2]:.0f} s, {times[1] / times[2]:.2f} times as fast again")
    for jobs in (1, 2):
        rest = times[jobs] - fitting[jobs]
        print(f"jobs={jobs}: each worker fits for {fitting[jobs]:.0f} s; the rest takes {rest:.1f} s")


if __name__ == "__main__":
    main()
