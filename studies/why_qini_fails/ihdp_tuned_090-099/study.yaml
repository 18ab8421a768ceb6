version: 2
name: ihdp_tuned_qini
description: IHDP realizations 90 to 99, tuned by Qini.
data: {name: ihdp, instances: {first: 90, last: 99}}
models: [s_learner, t_learner, x_learner, r_learner, dr_learner, causal_forest]
tuning: qini
cache: ../../.cache
