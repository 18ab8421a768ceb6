version: 1
description: Ten generated trials with a binary outcome.
data: {name: synthetic}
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
cache: ../.cache
