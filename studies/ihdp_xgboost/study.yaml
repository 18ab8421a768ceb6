version: 1
description: The first ten IHDP realizations, with untuned XGBoost.
data: {name: ihdp, instances: 10}
models: [s_learner, t_learner, x_learner, r_learner, dr_learner, causal_forest]
base_learner: xgboost
cache: ../.cache
