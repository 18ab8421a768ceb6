version: 2
name: ihdp_tuned_qini
description: IHDP realizations 20 to 29, tuned by Qini.
data: {name: ihdp, instances: {first: 20, last: 29}}
models: [s_learner, t_learner, x_learner, r_learner, dr_learner, causal_forest]
tuning: qini
cache: ../../.cache
