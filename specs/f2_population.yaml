version: 2
title: The second finding on tuned models and other people
description: >-
  The twelve Jobs models, tuned by Qini as in the paper, are fitted on one set of people, picked on a second and judged
  on a third. The ten splits still share people, so each claim allows for the correlation that was measured for its own
  statistic. This spec was written after that measurement, which also showed both estimates, so it is not pre-registered.
data:
  path: ../studies/jobs_tuned_disjoint/results.parquet
claims:
  # Both figures for rho come from `python -m tests.simulations.jobs_dependence jobs_tuned_disjoint`.
  - id: qini-regret
    statement: On other people, picking by Qini gives a higher policy risk than picking by policy risk.
    statistic: {kind: design_effect, of: {kind: selector_regret, selector: qini, objective: policy_risk}, rho: 0.027}
    unit: instance
    expect: {above: 0}

  - id: risk-beats-random
    statement: On other people, picking by policy risk gives a lower risk than picking at random.
    statistic: {kind: design_effect, of: {kind: selector_gain, selector: policy_risk, objective: policy_risk}, rho: 0.027}
    unit: instance
    expect: {above: 0}
