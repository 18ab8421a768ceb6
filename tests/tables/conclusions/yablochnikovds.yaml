version: 2
title: The conclusions of uplift-bench on repeated splits
description: From the README of github.com/yablochnikovds/uplift-bench.
data:
  path: published:yablochnikovds
  derive:
    uses_propensity: model IN ('x_learner', 'r_learner', 'dr_learner')
    cross_fits: model IN ('r_learner', 'dr_learner')
    # Each member stands for the mean of its group.
    by_propensity: AVG(qini) OVER (PARTITION BY dataset, seed, uses_propensity)
    by_cross_fitting: AVG(qini) OVER (PARTITION BY dataset, seed, cross_fits)
  columns: {instance: dataset, repeat: seed}
metrics: {by_propensity: higher, by_cross_fitting: higher}
claims:
  - &hillstrom
    id: forest-wins-hillstrom
    level: signature
    statement: The causal forest has the highest Qini on Hillstrom.
    statistic: {kind: best, metric: qini, model: causal_forest}
    where: {dataset: hillstrom}
    unit: split
    interval: {test_share: 0.15}
    expect: {above: 0}
  - <<: *hillstrom
    id: top-close-on-hillstrom
    statement: On Hillstrom the runner-up does not differ significantly from the leader.
    statistic: {kind: model_difference, metric: qini, model: causal_forest, baseline: t_learner}
    expect: {covers: 0, max_width: 0.1}
  - <<: *hillstrom
    id: forest-beats-random
    statement: On Hillstrom the causal forest's Qini is above 0.
    statistic: {kind: mean, metric: qini, model: causal_forest}
  - <<: *hillstrom
    id: propensity-no-help
    statement: On a trial the learners that use a propensity have no advantage.
    statistic: {kind: model_difference, metric: by_propensity, model: x_learner, baseline: s_learner}
    expect: {below: 0.01}
  - <<: *hillstrom
    id: class-transformation-wins-synthetic
    statement: The class transformation has the highest Qini on the confounded data.
    statistic: {kind: best, metric: qini, model: class_transformation}
    where: {dataset: synthetic}
  - <<: *hillstrom
    id: cross-fitting-trails
    statement: On the confounded data the cross-fitted learners do worse than the rest.
    statistic: {kind: model_difference, metric: by_cross_fitting, model: r_learner, baseline: s_learner}
    where: {dataset: synthetic}
    expect: {below: 0}
