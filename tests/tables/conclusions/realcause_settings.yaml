version: 2
title: RealCause on choosing hyperparameters
description: The analyses in experiments/uai_analysis.py of github.com/bradyneal/realcause, within each family of models.
data:
  path: published:realcause
  derive:
    family: COALESCE(outcome_model, prop_score_model)
    settings: COALESCE(params_outcome_model, params_prop_score_model)
    fit: COALESCE(mean_test_neg_root_mean_squared_error, mean_test_average_precision)
  columns: {instance: [dataset, meta-estimator, family], model: settings}
metrics: {fit: higher, ate_rmse: lower, mean_pehe: lower}
claims:
  - &outcome
    id: fit-tracks-ate
    level: signature
    statement: Among an outcome model's settings, a better fit goes with a lower error in the average effect.
    statistic: {kind: alignment, metric: fit, reference: ate_rmse}
    where: {meta-estimator: [standardization, stratified_standardization]}
    unit: instance
    summary: median
    expect: {above: 0}
  - <<: *outcome
    id: fit-tracks-pehe
    statement: Among an outcome model's settings, a better fit goes with a lower error in individual effects.
    statistic: {kind: alignment, metric: fit, reference: mean_pehe}
  - <<: *outcome
    id: better-fit-is-better
    statement: Of two settings, the one that fits better usually has the lower error in the average effect.
    statistic: {kind: concordance, metric: fit, reference: ate_rmse}
    expect: {above: 0.5}
  - <<: *outcome
    id: propensity-fit-tracks-ate
    statement: Among a propensity model's settings, a better fit goes with a lower error in the average effect.
    where: {meta-estimator: [ipw, ipw_trimeps.01]}
