version: 2
title: Calibration of scores and of thresholds
description: >-
  Calibration error is identified only under randomization, so its claims use our randomized binary instances: ten
  generated trials and Hillstrom. The threshold claims use Jobs tuned by Qini. Where the paper says that it detects
  nothing, the claim is that our interval covers 0 and is at most one and a half times as wide as the paper's.
data:
  path:
    - ../../studies/synthetic/results.parquet
    - ../../studies/hillstrom/results.parquet
    - ../../studies/jobs_tuned_qini/results.parquet
claims:
  - id: qini-and-ece-agree
    level: signature
    statement: Where treatment is randomized, models with a higher Qini are better calibrated.
    statistic: {kind: alignment, metric: qini, reference: ece}
    where: {study: [synthetic, hillstrom]}
    unit: instance
    expect: {above: 0}
    reported: {estimate: 0.43, interval: [0.07, 0.8], source: "arXiv 2608.00915, appendix C"}

  - id: ece-cost-is-small
    level: signature
    statement: Picking by Qini costs a median of less than 0.05 in calibration error.
    statistic: {kind: selector_regret, selector: qini, objective: ece, pick: same}
    where: {study: [synthetic, hillstrom]}
    unit: instance
    summary: median
    expect: {below: 0.05}
    reported: {estimate: 0.007, interval: [0.004, 0.282], source: "arXiv 2608.00915, appendix C"}

  - id: calibrated-regret
    level: signature
    statement: With calibrated thresholds, picking by Qini has no detectable regret.
    statistic: {kind: selector_regret, selector: qini, objective: policy_risk_calibrated}
    where: {study: jobs_tuned_qini}
    unit: instance
    about: sample
    expect: {covers: 0, max_width: 0.042}
    reported: {estimate: 0.0049, interval: [-0.0082, 0.0198], source: "arXiv 2608.00915, appendix A"}

  - id: calibration-removes-most
    level: mechanism
    statement: Calibrating thresholds removes most of the regret of picking by Qini.
    statistic:
      kind: ratio
      of:
        kind: difference
        of: {kind: selector_regret, selector: qini, objective: policy_risk}
        minus: {kind: selector_regret, selector: qini, objective: policy_risk_calibrated}
      over: {kind: selector_regret, selector: qini, objective: policy_risk}
    where: {study: jobs_tuned_qini}
    unit: instance
    about: sample
    expect: {above: 0.5}
    reported: {estimate: 0.81, source: "arXiv 2608.00915, section 5.2"}
