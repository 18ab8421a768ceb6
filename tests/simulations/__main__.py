"""Run every simulated design, store its rates, and write the manual's table of error rates and power."""

import argparse
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor

from tests.simulations import table
from tests.simulations.harness import TRIALS, design_files, timed_rates


def run(files, trials, jobs, containing=""):
    # Each worker keeps to one thread, so that its CPU time is not spent on waiting.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", POLARS_MAX_THREADS="1")
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
        pending = {
            file: [
                (simulation, pool.submit(timed_rates, file, place, trials))
                for place, simulation in enumerate(design_files()[file].SIMULATIONS)
                if containing in simulation.name
            ]
            for file in files
        }
        for file, futures in pending.items():
            results = {}
            for simulation, future in futures:
                result = results[simulation.name] = future.result()
                cost = f"({1000 * result['cpu_seconds'] / trials:.0f} ms a trial)"
                print(*table.rows_of(simulation, result["rates"]), cost, sep="\n", flush=True)
            yield file, results


def main():
    files = list(design_files())
    parser = argparse.ArgumentParser("python -m tests.simulations", description=__doc__)
    parser.add_argument("files", nargs="*", help=f"store only these, and leave the manual alone: {', '.join(files)}")
    parser.add_argument("--table", action="store_true", help="only write the manual's table, from the stored rates")
    parser.add_argument("--try", dest="trials", type=int, help="run so many trials, and store nothing")
    parser.add_argument("--only", default="", help="with --try, only the designs whose names contain this")
    parser.add_argument("--jobs", type=int, default=2, help="the number of processes (default: 2)")
    options = parser.parse_args()
    if unknown := set(options.files) - set(files):
        parser.error(f"no file of designs is named {', '.join(sorted(unknown))}")
    if options.only and not options.trials:
        parser.error("--only needs --try: a file's rates are stored together, so that no design is run again alone")
    if not options.table:
        for file, results in run(options.files or files, options.trials or TRIALS, options.jobs, options.only):
            if not options.trials:
                table.store(file, results)
    if options.table or not (options.files or options.trials):
        table.PAGE.write_text(table.page(), "utf-8")
        if lacking := table.unmeasured():
            parser.exit(1, f"Left out, since their stored rates are not those of their designs: {', '.join(lacking)}\n")


if __name__ == "__main__":
    main()
