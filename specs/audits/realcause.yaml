version: 2
title: Does predictive fit track causal error in RealCause?
description: >-
  The published results of github.com/bradyneal/realcause: 1,568 estimators on three data sets. The questions are
  ours. Estimators are ranked within a data set and a method, and the data set is the unit, so there are only three.
data:
  path: published:realcause
  columns:
    instance: [dataset, meta-estimator]
    model: [outcome_model, params_outcome_model, prop_score_model, params_prop_score_model]
metrics:
  mean_test_neg_root_mean_squared_error: higher
  mean_test_average_precision: higher
  mean_pehe: lower
  ate_rmse: lower
claims:
  - id: fit-tracks-pehe
    level: signature
    statement: Outcome models that predict better have a lower error in individual effects.
    statistic: {kind: alignment, metric: mean_test_neg_root_mean_squared_error, reference: mean_pehe}
    where: {meta-estimator: [standardization, stratified_standardization]}
    unit: dataset
    expect: {above: 0}

  - id: fit-tracks-ate
    level: signature
    statement: Outcome models that predict better have a lower error in the average effect.
    statistic: {kind: alignment, metric: mean_test_neg_root_mean_squared_error, reference: ate_rmse}
    where: {meta-estimator: [standardization, stratified_standardization]}
    unit: dataset
    expect: {above: 0}

  - id: propensity-fit-tracks-ate
    level: signature
    statement: Propensity models with a higher average precision have a lower error in the average effect.
    statistic: {kind: alignment, metric: mean_test_average_precision, reference: ate_rmse}
    where: {meta-estimator: [ipw, ipw_stabilized, ipw_trimeps.01]}
    unit: dataset
    expect: {above: 0}
