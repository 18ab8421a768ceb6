version: 2
title: Policy value at a budget, as selector and as objective
description: >-
  The paper's two claims about budgets, on the ten Jobs splits tuned by Qini. Where the paper says that it detects
  nothing, the claim is that our interval covers 0 and is at most one and a half times as wide as the paper's.
data:
  path: ../../studies/jobs_tuned_qini/results.parquet
claims:
  - id: selector-at-10
    level: signature
    statement: Picking by policy value at 10% gives a higher policy risk than picking by policy risk.
    statistic: {kind: selector_regret, selector: policy_value_at_10, objective: policy_risk}
    unit: instance
    about: sample
    expect: {above: 0}
    reported: {estimate: 0.029, interval: [0.009, 0.051], source: "arXiv 2608.00915, appendix E"}

  - id: selector-at-20
    level: signature
    statement: Picking by policy value at 20% gives a higher policy risk than picking by policy risk.
    statistic: {kind: selector_regret, selector: policy_value_at_20, objective: policy_risk}
    unit: instance
    about: sample
    expect: {above: 0}
    reported: {estimate: 0.029, interval: [0.012, 0.045], source: "arXiv 2608.00915, appendix E"}

  - id: selector-at-30
    level: signature
    statement: Picking by policy value at 30% gives a higher policy risk than picking by policy risk.
    statistic: {kind: selector_regret, selector: policy_value_at_30, objective: policy_risk}
    unit: instance
    about: sample
    expect: {above: 0}
    reported: {estimate: 0.026, interval: [0.008, 0.044], source: "arXiv 2608.00915, appendix E"}

  - id: selector-at-50
    level: signature
    statement: Picking by policy value at 50% gives a higher policy risk than picking by policy risk.
    statistic: {kind: selector_regret, selector: policy_value_at_50, objective: policy_risk}
    unit: instance
    about: sample
    expect: {above: 0}
    reported: {estimate: 0.027, interval: [0.007, 0.048], source: "arXiv 2608.00915, appendix E"}

  - id: selector-by-area
    level: signature
    statement: Picking by the area under the policy-value curve gives a higher policy risk than picking by policy risk.
    statistic: {kind: selector_regret, selector: policy_value_area, objective: policy_risk}
    unit: instance
    about: sample
    expect: {above: 0}
    reported: {estimate: 0.024, interval: [0.009, 0.038], source: "arXiv 2608.00915, appendix E"}

  - id: objective-regret
    level: signature
    statement: With policy value at 30% as the objective, picking by Qini has no detectable regret.
    statistic: {kind: selector_regret, selector: qini, objective: policy_value_at_30}
    unit: instance
    about: sample
    expect: {covers: 0, max_width: 0.009}
    reported: {estimate: -0.002, interval: [-0.004, 0.002], source: "arXiv 2608.00915, appendix E"}

  - id: objective-gain
    level: signature
    statement: With policy value at 30% as the objective, picking by Qini beats picking at random.
    statistic: {kind: selector_gain, selector: qini, objective: policy_value_at_30}
    unit: instance
    about: sample
    expect: {above: 0}
    reported: {estimate: 0.007, interval: [0.006, 0.009], source: "arXiv 2608.00915, appendix E"}
