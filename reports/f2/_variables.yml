# For each claim: its estimate, bounds, interval, n and verdict; if registered, its standing.
claims:
  # Result: 7 of 10 claims hold, 6 in the sample only; 3 inconclusive.
  # Data: ../studies/jobs/results.parquet, 1,260 rows
  "rank-invariance":
    "estimate": "1.67e−16"
    "low": "0.00e+00"
    "high": "1.67e−16"
    "interval": "[0.00e+00, 1.67e−16]"
    "n": "n/a"
    "verdict": "verified numerically"
  "risk-beats-random":
    "estimate": "0.0266"
    "low": "0.0139"
    "high": "0.0386"
    "interval": "[0.0139, 0.0386]"
    "n": "10"
    "verdict": "observed, in this sample only"
  "qini-regret":
    "estimate": "0.0335"
    "low": "0.0092"
    "high": "0.0591"
    "interval": "[0.0092, 0.0591]"
    "n": "10"
    "verdict": "observed, in this sample only"
  "auuc-regret":
    "estimate": "0.0353"
    "low": "0.0111"
    "high": "0.0598"
    "interval": "[0.0111, 0.0598]"
    "n": "10"
    "verdict": "observed, in this sample only"
  "uplift-at-30-regret":
    "estimate": "0.0351"
    "low": "0.0139"
    "high": "0.0580"
    "interval": "[0.0139, 0.0580]"
    "n": "10"
    "verdict": "observed, in this sample only"
  "relative-regret":
    "estimate": "0.175"
    "low": "0.046"
    "high": "0.324"
    "interval": "[0.046, 0.324]"
    "n": "10"
    "verdict": "observed, in this sample only"
  "regret-if-dependent":
    "estimate": "0.0335"
    "low": "−0.0018"
    "high": "0.0707"
    "interval": "[−0.0018, 0.0707]"
    "n": "10"
    "verdict": "inconclusive, in this sample only; vouched for: rho 0.1"
  "regret-if-dependent-paper":
    "estimate": "0.0335"
    "low": "0.0045"
    "high": "0.0626"
    "interval": "[0.0045, 0.0626]"
    "n": "10"
    "verdict": "observed, in this sample only; vouched for: rho 0.1"
  "regret-at-measured-rho":
    "estimate": "0.0335"
    "low": "−0.0039"
    "high": "0.0728"
    "interval": "[−0.0039, 0.0728]"
    "n": "10"
    "verdict": "inconclusive, in this sample only; vouched for: rho 0.12"
  "calibration-lowers-regret":
    "estimate": "0.0045"
    "low": "−0.0245"
    "high": "0.0352"
    "interval": "[−0.0245, 0.0352]"
    "n": "10"
    "verdict": "inconclusive, in this sample only"
