version: 2
title: Both findings with XGBoost
description: >-
  The first ten IHDP realizations and the ten Jobs splits, with XGBoost in place of LightGBM. Ours are untuned; the
  paper's are tuned by Qini. Where the paper says that it detects nothing, the claim is that our interval covers 0
  and is at most one and a half times as wide as the paper's. Where it gives no interval for a correlation, the
  width allowed is 1.
data:
  path: [../../studies/ihdp_xgboost/results.parquet, ../../studies/jobs_xgboost/results.parquet]
claims:
  - id: gap
    level: signature
    statement: With XGBoost, AUUC tracks effect accuracy better than Qini does.
    statistic: {kind: paired_gap, metric: auuc, baseline: qini, reference: sqrt_pehe}
    where: {study: ihdp_xgboost}
    unit: instance
    expect: {above: 0}
    reported: {estimate: 0.69, source: "arXiv 2608.00915, section 5.3.1"}

  - id: gap-without-dr
    level: signature
    statement: With XGBoost, AUUC leads Qini without the DR-learner.
    statistic: {kind: paired_gap, metric: auuc, baseline: qini, reference: sqrt_pehe}
    where: {study: ihdp_xgboost, model: {not: [dr_learner]}}
    unit: instance
    expect: {above: 0}
    reported: {estimate: 0.44, source: "arXiv 2608.00915, section 5.3.1"}

  - id: gap-without-dr-and-r
    level: signature
    statement: With XGBoost, no gap is detectable without the DR- and R-learners.
    statistic: {kind: paired_gap, metric: auuc, baseline: qini, reference: sqrt_pehe}
    where: {study: ihdp_xgboost, model: {not: [dr_learner, r_learner]}}
    unit: instance
    expect: {covers: 0, max_width: 1.5}
    reported: {estimate: 0.34, interval: [-0.16, 0.84], source: "arXiv 2608.00915, appendix A"}

  - id: auuc-aligned
    level: signature
    statement: With XGBoost, AUUC ranks models in line with their effect accuracy.
    statistic: {kind: alignment, metric: auuc, reference: sqrt_pehe}
    where: {study: ihdp_xgboost}
    unit: instance
    expect: {above: 0}
    reported: {estimate: 0.53, source: "arXiv 2608.00915, figure 2"}

  - id: qini-unaligned
    level: signature
    statement: With XGBoost, Qini has no detectable alignment.
    statistic: {kind: alignment, metric: qini, reference: sqrt_pehe}
    where: {study: ihdp_xgboost}
    unit: instance
    expect: {covers: 0, max_width: 1.0}
    reported: {estimate: -0.21, source: "arXiv 2608.00915, appendix A"}

  - id: metrics-agree-on-jobs
    level: signature
    statement: With XGBoost, Qini and AUUC agree on Jobs.
    statistic: {kind: alignment, metric: qini, reference: auuc}
    where: {study: jobs_xgboost}
    unit: instance
    about: sample
    expect: {above: 0.5}
    reported: {estimate: 0.91, source: "arXiv 2608.00915, figure 2"}

  - id: qini-against-risk
    level: signature
    statement: With XGBoost, models with a higher Qini have a higher policy risk.
    statistic: {kind: alignment, metric: qini, reference: policy_risk}
    where: {study: jobs_xgboost}
    unit: instance
    about: sample
    expect: {below: 0}
    reported: {estimate: -0.35, interval: [-0.53, -0.18], source: "arXiv 2608.00915, section 5.3.3"}

  - id: qini-regret
    level: signature
    statement: With XGBoost, picking by Qini has regret.
    statistic: {kind: selector_regret, selector: qini, objective: policy_risk}
    where: {study: jobs_xgboost}
    unit: instance
    about: sample
    expect: {above: 0}
    reported: {estimate: 0.02, source: "arXiv 2608.00915, section 5.3.3: 0.017 to 0.023"}
