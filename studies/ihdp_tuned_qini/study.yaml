version: 1
description: The first ten IHDP realizations, tuned by Qini.
data: {name: ihdp, instances: 10}
models: [s_learner, t_learner, x_learner, r_learner, dr_learner, causal_forest]
tuning: qini
cache: ../.cache
