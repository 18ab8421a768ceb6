version: 2
title: The selector ladder on Jobs
description: >-
  From the oracle down to the ranking metrics, on the ten Jobs splits tuned by Qini, as in the paper. Where the
  paper says that it detects nothing, the claim is that our interval covers 0 and is at most one and a half times as
  wide as the paper's.
data:
  path: ../../studies/jobs_tuned_qini/results.parquet
claims:
  - id: oracle-gain
    level: signature
    statement: Picking by policy risk on the very rows that judge beats picking at random.
    statistic: {kind: selector_gain, selector: policy_risk, objective: policy_risk, pick: same}
    unit: instance
    about: sample
    expect: {above: 0}
    reported: {estimate: 0.045, source: "arXiv 2608.00915, appendix E"}

  - id: risk-gain
    level: signature
    statement: Picking by policy risk on the other repeats beats picking at random.
    statistic: {kind: selector_gain, selector: policy_risk, objective: policy_risk}
    unit: instance
    about: sample
    expect: {above: 0}
    reported: {estimate: 0.0209, interval: [0.0071, 0.0358], source: "arXiv 2608.00915, section 5.2"}

  - id: qini-gain
    level: signature
    statement: Picking by Qini is not detectably different from picking at random.
    statistic: {kind: selector_gain, selector: qini, objective: policy_risk}
    unit: instance
    about: sample
    expect: {covers: 0, max_width: 0.04}
    reported: {estimate: -0.007, interval: [-0.0195, 0.0073], source: "arXiv 2608.00915, appendix E"}

  - id: auuc-gain
    level: signature
    statement: Picking by AUUC is not detectably different from picking at random.
    statistic: {kind: selector_gain, selector: auuc, objective: policy_risk}
    unit: instance
    about: sample
    expect: {covers: 0, max_width: 0.04}
    reported: {estimate: -0.007, interval: [-0.0195, 0.0073], source: "arXiv 2608.00915, appendix E"}

  - id: uplift-at-30-gain
    level: signature
    statement: Picking by uplift in the top 30% is not detectably different from picking at random.
    statistic: {kind: selector_gain, selector: uplift_at_30, objective: policy_risk}
    unit: instance
    about: sample
    expect: {covers: 0, max_width: 0.042}
    reported: {estimate: -0.005, interval: [-0.0183, 0.0097], source: "arXiv 2608.00915, appendix E"}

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

  - id: regret-mostly-positive
    level: signature
    statement: Qini's regret is positive in most splits.
    statistic: {kind: selector_regret, selector: qini, objective: policy_risk}
    unit: instance
    about: sample
    summary: share_positive
    expect: {above: 0.5}
    reported: {estimate: 0.8, source: "arXiv 2608.00915, appendix E"}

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
