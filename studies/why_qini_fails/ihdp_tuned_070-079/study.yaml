version: 2
name: ihdp_tuned_qini
description: IHDP realizations 70 to 79, tuned by Qini.
data: {name: ihdp, instances: {first: 70, last: 79}}
models: [s_learner, t_learner, x_learner, r_learner, dr_learner, causal_forest]
tuning: qini
cache: ../../.cache
