version: 2
title: The first finding in every analysis and every family
description: >-
  Whether AUUC's lead over Qini depends on a choice of analysis, or on the family of data. The first claim takes the
  two main studies of IHDP, and the second all five, of which two have only ten realizations. The families are the
  three with continuous outcomes, all untuned. This was written after the results of f1.yaml, and is not registered.
data:
  path:
    - ../studies/ihdp_tuned_qini/*/results.parquet
    - ../studies/ihdp/results.parquet
    - ../studies/ihdp_tuned_auuc/results.parquet
    - ../studies/ihdp_xgboost/results.parquet
    - ../studies/ihdp_rerandomized/results.parquet
    - ../studies/acic2016/results.parquet
    - ../studies/revenue_synthetic/results.parquet
claims:
  - id: main-studies
    statement: AUUC leads Qini on IHDP, tuned or not, with or without the unstable learners, in both its variants.
    statistic: &gap {kind: paired_gap, metric: auuc, baseline: qini, reference: sqrt_pehe}
    where: {study: [ihdp, ihdp_tuned_qini]}
    unit: instance
    expect: {above: 0}
    each: &choices
      by: study
      where:
        all models: {}
        no DR: {model: {not: [dr_learner]}}
        no DR or R: {model: {not: [dr_learner, r_learner]}}
      metric: [auuc, auuc_gain]

  - id: every-study
    statement: AUUC leads Qini in all five studies of IHDP, with or without the unstable learners, in both its variants.
    statistic: *gap
    where: {family: ihdp}
    unit: instance
    expect: {above: 0}
    each: *choices

  - id: every-family
    statement: AUUC tracks effect accuracy better than Qini does in each of the three families.
    statistic: *gap
    where: &untuned {study: [ihdp, acic2016, revenue_synthetic]}
    unit: instance
    expect: {above: 0}
    each: {by: family}

  - id: aligned-in-every-family
    statement: AUUC ranks models in line with their effect accuracy in each of the three families.
    statistic: {kind: alignment, metric: auuc, reference: sqrt_pehe}
    where: *untuned
    unit: instance
    expect: {above: 0}
    each: {by: family}
