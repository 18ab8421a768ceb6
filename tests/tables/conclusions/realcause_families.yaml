version: 2
title: RealCause on choosing among tuned models
description: The analyses in experiments/uai_analysis.py of github.com/bradyneal/realcause, on each family's best fit.
data:
  path: published:realcause
  derive:
    family: COALESCE(outcome_model, prop_score_model)
    fit: COALESCE(mean_test_neg_root_mean_squared_error, mean_test_average_precision)
    place: ROW_NUMBER() OVER (PARTITION BY dataset, "meta-estimator", family ORDER BY fit DESC NULLS LAST)
  columns: {instance: dataset, model: [meta-estimator, family]}
  where: {place: 1}
metrics: {fit: higher, ate_rmse: lower, mean_pehe: lower}
claims:
  - &outcome
    id: tuned-fit-tracks-ate
    level: signature
    statement: Among tuned outcome models, a better fit goes with a lower error in the average effect.
    statistic: {kind: alignment, metric: fit, reference: ate_rmse}
    where: {meta-estimator: [standardization, stratified_standardization]}
    unit: instance
    expect: {above: 0}
  - <<: *outcome
    id: tuned-fit-tracks-pehe
    statement: Among tuned outcome models, a better fit goes with a lower error in individual effects.
    statistic: {kind: alignment, metric: fit, reference: mean_pehe}
  - <<: *outcome
    id: tuned-pairs
    statement: Of two tuned outcome models, the one that fits better usually has the lower error in the average effect.
    statistic: {kind: concordance, metric: fit, reference: ate_rmse}
    expect: {above: 0.5}
  - <<: *outcome
    id: tuned-propensity-fit-tracks-ate
    statement: Among tuned propensity models, a better fit goes with a lower error in the average effect.
    where: {meta-estimator: [ipw, ipw_trimeps.01]}
