version: 2
title: Which selector picks well without the DR-learner?
description: >-
  On tuned IHDP, ranking metrics often pick a DR-learner whose predictions exploded. This repeats the picks of
  selectors.yaml among the other five estimators. It was written after those results were seen, and is not registered.
data:
  path: ../studies/ihdp_tuned_qini/*/results.parquet
claims:
  - id: picks-accuracy
    level: signature
    statement: The pick by each of the six selectors is within 5% of the best model in effect accuracy.
    statistic:
      kind: ratio
      of: {kind: selector_regret, selector: qini, objective: sqrt_pehe}
      over: {kind: selector_value, selector: sqrt_pehe, objective: sqrt_pehe}
    where: {model: {not: [dr_learner]}}
    unit: instance
    expect: {below: 0.05}
    each: {of.selector: [qini, auuc, auuc_gain, rate_qini_dr, dr_loss, r_loss]}
