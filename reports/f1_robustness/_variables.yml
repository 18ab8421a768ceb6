# For each claim: its estimate, bounds, interval, n and verdict; if registered, its standing.
claims:
  # Result: 1 of 4 claims holds; 3 inconclusive.
  # Data: ../studies/ihdp_tuned_qini/{000-009, ..., 090-099}/results.parquet, 5,400 rows in 10 files
  # Data: ../studies/{ihdp, ..., revenue_synthetic}/results.parquet, 12,960 rows in 6 files
  # Filter 1: in \"revenue_synthetic\", family is revenue_synthetic and study is acic2016, ihdp, revenue_synthetic (18,360 rows before, 540 after)
  # Filter of main-studies: in \"ihdp/no DR/auuc\", model is not dr_learner and study is ihdp (18,360 rows before, 4,500 after)
  # Filter of every-study: in \"ihdp_xgboost/no DR or R/auuc\", family is ihdp and model is not dr_learner, r_learner and study is ihdp_xgboost (18,360 rows before, 360 after)
  # Filter of every-family, aligned-in-every-family: number 1 (540 rows)
  "main-studies":
    "estimate": "0.270"
    "low": "0.145"
    "high": "0.394"
    "interval": "[0.145, 0.394]"
    "n": "100"
    "verdict": "observed, at this unit and n"
    "held": "12"
    "combinations": "12"
    "weakest": "ihdp/no DR/auuc"
  "every-study":
    "estimate": "0.060"
    "low": "−0.545"
    "high": "0.733"
    "interval": "[−0.545, 0.733]"
    "n": "10"
    "verdict": "inconclusive"
    "held": "20"
    "combinations": "30"
    "weakest": "ihdp_xgboost/no DR or R/auuc"
  "every-family":
    "estimate": "−0.080"
    "low": "−0.496"
    "high": "0.314"
    "interval": "[−0.496, 0.314]"
    "pooled": "0.161 [−0.306, 0.627]"
    "n": "10"
    "verdict": "inconclusive"
    "held": "1"
    "combinations": "3"
    "weakest": "revenue_synthetic"
  "aligned-in-every-family":
    "estimate": "0.114"
    "low": "−0.236"
    "high": "0.512"
    "interval": "[−0.236, 0.512]"
    "pooled": "0.43 [−0.34, 1.00]"
    "n": "10"
    "verdict": "inconclusive"
    "held": "1"
    "combinations": "3"
    "weakest": "revenue_synthetic"
