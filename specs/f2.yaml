version: 2
title: Ranking metrics and policy risk on Jobs
description: >-
  A replication of the second finding of UpliftBench (arXiv 2608.00915), on our own run of the ten Jobs splits. Our
  twelve estimators are untuned; the paper's are tuned by Qini. The splits share people, and each pick is judged on
  the people who chose it.
data:
  path: ../studies/jobs/results.parquet
claims:
  - id: rank-invariance
    level: identity
    statement: Shifting the scores changes the policy's risk but no ranking metric (Proposition 5.3).
    statistic: {kind: identity, name: rank_invariance}

  - id: risk-beats-random
    level: signature
    statement: Picking a model by policy risk gives a lower risk than picking at random.
    statistic: {kind: selector_gain, selector: policy_risk, objective: policy_risk}
    unit: instance
    about: sample
    expect: {above: 0}
    reported: {estimate: 0.0209, interval: [0.0071, 0.0358], source: "arXiv 2608.00915, section 5.2"}

  - id: qini-regret
    level: signature
    statement: Picking by Qini gives a higher risk than picking by policy risk.
    statistic: {kind: selector_regret, selector: qini, objective: policy_risk}
    unit: instance
    about: sample
    expect: {above: 0}
    reported: {estimate: 0.028, interval: [0.009, 0.046], source: "arXiv 2608.00915, appendix E"}

  - id: auuc-regret
    level: signature
    statement: Picking by AUUC gives a higher risk than picking by policy risk.
    statistic: {kind: selector_regret, selector: auuc, objective: policy_risk}
    unit: instance
    about: sample
    expect: {above: 0}
    reported: {estimate: 0.028, interval: [0.009, 0.046], source: "arXiv 2608.00915, appendix E"}

  - id: uplift-at-30-regret
    level: signature
    statement: Picking by uplift in the top 30% gives a higher risk than picking by policy risk.
    statistic: {kind: selector_regret, selector: uplift_at_30, objective: policy_risk}
    unit: instance
    about: sample
    expect: {above: 0}
    reported: {estimate: 0.026, interval: [0.006, 0.045], source: "arXiv 2608.00915, appendix E"}

  - id: relative-regret
    level: signature
    statement: Qini's regret is a positive share of the risk of the best pick.
    statistic:
      kind: ratio
      of: {kind: selector_regret, selector: qini, objective: policy_risk}
      over: {kind: selector_value, selector: policy_risk, objective: policy_risk}
    unit: instance
    about: sample
    expect: {above: 0}
    reported: {estimate: 0.15, source: "arXiv 2608.00915, section 5.2: 14 to 15%"}

  - id: regret-if-dependent
    level: signature
    statement: Qini's regret stays positive if the splits correlate at 0.1.
    statistic: {kind: design_effect, of: {kind: selector_regret, selector: qini, objective: policy_risk}, rho: 0.1}
    unit: instance
    about: sample
    expect: {above: 0}
    reported: {estimate: 0.028, source: "arXiv 2608.00915, section 5.2: holds up to rho 0.12"}

  - id: regret-if-dependent-paper
    level: signature
    statement: By the paper's own formula and interval, Qini's regret stays positive if the splits correlate at 0.1.
    statistic:
      kind: design_effect
      of: {kind: selector_regret, selector: qini, objective: policy_risk}
      rho: 0.1
      formula: paper
    unit: instance
    about: sample
    interval: {method: normal}
    expect: {above: 0}
    reported: {estimate: 0.028, source: "arXiv 2608.00915, section 5.2: holds up to rho 0.12"}

  # Measured by `python -m tests.simulations.jobs_dependence jobs`.
  - id: regret-at-measured-rho
    level: signature
    statement: Qini's regret stays positive at the measured correlation between splits, 0.12.
    statistic: {kind: design_effect, of: {kind: selector_regret, selector: qini, objective: policy_risk}, rho: 0.12}
    unit: instance
    about: sample
    expect: {above: 0}

  - id: calibration-lowers-regret
    level: mechanism
    statement: Calibrating each model's threshold lowers the regret of picking by Qini.
    statistic:
      kind: difference
      of: {kind: selector_regret, selector: qini, objective: policy_risk}
      minus: {kind: selector_regret, selector: qini, objective: policy_risk_calibrated}
    unit: instance
    about: sample
    expect: {above: 0}
    reported: {estimate: 0.0204, source: "arXiv 2608.00915, appendix A: 0.0253 minus 0.0049"}
