version: 2
name: ihdp_tuned_qini
description: IHDP realizations 50 to 59, tuned by Qini.
data: {name: ihdp, instances: {first: 50, last: 59}}
models: [s_learner, t_learner, x_learner, r_learner, dr_learner, causal_forest]
tuning: qini
cache: ../../.cache
