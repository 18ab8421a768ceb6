# For each claim: its estimate, bounds, interval, n and verdict; if registered, its standing.
claims:
  # Result: 18 of 18 claims hold.
  # Data: ../studies/why_qini_fails/{ihdp_tuned_000-009, ..., ihdp_tuned_090-099}/results.parquet, 5,400 rows in 10 files
  # Data: ../studies/ihdp/results.parquet, 5,400 rows
  # Filter 1: study is ihdp_tuned_qini (10,800 rows before, 5,400 after)
  # Filter 2: study is ihdp (10,800 rows before, 5,400 after)
  # Filter of auuc-over-qini, uplift-at-30-over-qini, auuc-aligned, auuc-orders-pairs, treated-count-weighting, centring-restores: number 1 (5,400 rows)
  # Filter of gap-without-dr: model is not dr_learner and study is ihdp_tuned_qini (10,800 rows before, 4,500 after)
  # Filter of gap-without-dr-and-r: model is not dr_learner, r_learner and study is ihdp_tuned_qini (10,800 rows before, 3,600 after)
  # Filter of untuned/auuc-over-qini, untuned/uplift-at-30-over-qini, untuned/treated-count-weighting: number 2 (5,400 rows)
  # Filter of untuned/gap-without-dr: model is not dr_learner and study is ihdp (10,800 rows before, 4,500 after)
  # Filter of untuned/gap-without-dr-and-r: model is not dr_learner, r_learner and study is ihdp (10,800 rows before, 3,600 after)
  "qini-is-weighted-auuc":
    "estimate": "2.14e−14"
    "low": "0.00e+00"
    "high": "2.14e−14"
    "interval": "[0.00e+00, 2.14e−14]"
    "n": "n/a"
    "verdict": "verified numerically"
  "score-decomposition":
    "estimate": "1.12e−13"
    "low": "0.00e+00"
    "high": "1.12e−13"
    "interval": "[0.00e+00, 1.12e−13]"
    "n": "n/a"
    "verdict": "verified numerically"
  "affine-invariance":
    "estimate": "1.87e−11"
    "low": "0.00e+00"
    "high": "1.87e−11"
    "interval": "[0.00e+00, 1.87e−11]"
    "n": "n/a"
    "verdict": "verified numerically"
  "effect-shift":
    "estimate": "3.38e−13"
    "low": "0.00e+00"
    "high": "3.38e−13"
    "interval": "[0.00e+00, 3.38e−13]"
    "n": "n/a"
    "verdict": "verified numerically"
  "twelve-units":
    "estimate": "0.444"
    "low": "0.444"
    "high": "0.444"
    "interval": "[0.444, 0.444]"
    "n": "n/a"
    "verdict": "verified numerically"
  "auuc-over-qini":
    "estimate": "0.562"
    "low": "0.455"
    "high": "0.666"
    "interval": "[0.455, 0.666]"
    "n": "100"
    "verdict": "observed, at this unit and n"
  "gap-without-dr":
    "estimate": "0.311"
    "low": "0.178"
    "high": "0.431"
    "interval": "[0.178, 0.431]"
    "n": "100"
    "verdict": "observed, at this unit and n"
  "gap-without-dr-and-r":
    "estimate": "0.384"
    "low": "0.234"
    "high": "0.530"
    "interval": "[0.234, 0.530]"
    "n": "100"
    "verdict": "observed, at this unit and n"
  "uplift-at-30-over-qini":
    "estimate": "0.565"
    "low": "0.440"
    "high": "0.687"
    "interval": "[0.440, 0.687]"
    "n": "100"
    "verdict": "observed, at this unit and n"
  "auuc-aligned":
    "estimate": "0.614"
    "low": "0.533"
    "high": "0.674"
    "interval": "[0.533, 0.674]"
    "n": "100"
    "verdict": "observed, at this unit and n"
  "auuc-orders-pairs":
    "estimate": "0.747"
    "low": "0.710"
    "high": "0.777"
    "interval": "[0.710, 0.777]"
    "n": "100"
    "verdict": "observed, at this unit and n"
  "treated-count-weighting":
    "estimate": "0.671"
    "low": "0.547"
    "high": "0.787"
    "interval": "[0.547, 0.787]"
    "n": "100"
    "verdict": "consistent with the data"
  "centring-restores":
    "estimate": "0.521"
    "low": "0.415"
    "high": "0.630"
    "interval": "[0.415, 0.630]"
    "n": "100"
    "verdict": "consistent with the data"
  "untuned-auuc-over-qini":
    "estimate": "0.295"
    "low": "0.190"
    "high": "0.397"
    "interval": "[0.190, 0.397]"
    "n": "100"
    "verdict": "observed, at this unit and n"
  "untuned-gap-without-dr":
    "estimate": "0.270"
    "low": "0.145"
    "high": "0.394"
    "interval": "[0.145, 0.394]"
    "n": "100"
    "verdict": "observed, at this unit and n"
  "untuned-gap-without-dr-and-r":
    "estimate": "0.380"
    "low": "0.237"
    "high": "0.522"
    "interval": "[0.237, 0.522]"
    "n": "100"
    "verdict": "observed, at this unit and n"
  "untuned-uplift-at-30-over-qini":
    "estimate": "0.291"
    "low": "0.178"
    "high": "0.408"
    "interval": "[0.178, 0.408]"
    "n": "100"
    "verdict": "observed, at this unit and n"
  "untuned-treated-count-weighting":
    "estimate": "0.355"
    "low": "0.236"
    "high": "0.470"
    "interval": "[0.236, 0.470]"
    "n": "100"
    "verdict": "consistent with the data"
