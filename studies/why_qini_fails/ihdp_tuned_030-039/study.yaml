version: 2
name: ihdp_tuned_qini
description: IHDP realizations 30 to 39, tuned by Qini.
data: {name: ihdp, instances: {first: 30, last: 39}}
models: [s_learner, t_learner, x_learner, r_learner, dr_learner, causal_forest]
tuning: qini
cache: ../../.cache
