version: 2
description: Jobs tuned by Qini, with treatment shuffled among the randomized people, so that no policy is better than another.
data: {name: jobs, transform: shuffle_treatment}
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
protocol: {repeats: 2}
cache: ../.cache
