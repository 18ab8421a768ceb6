version: 2
description: All 100 IHDP realizations, untuned.
data: {name: ihdp}
models: [s_learner, t_learner, x_learner, r_learner, dr_learner, causal_forest]
cache: ../../.cache
