version: 2
description: Jobs tuned by Qini, fitted on one set of people, selected on a second and judged on each split's test people.
data: {name: jobs}
models:
  - s_learner
  - t_learner
  - x_learner
  - r_learner
  - dr_learner
  - causal_forest
  - class_transformation
  - two_model
  - solo_model
  - uplift_rf_kl
  - uplift_rf_ed
  - uplift_rf_chi
yardsticks: true
tuning: qini
protocol: {kind: disjoint, repeats: 1}
cache: ../.cache
