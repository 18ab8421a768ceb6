version: 2
name: ihdp_tuned_qini
description: IHDP realizations 80 to 89, tuned by Qini.
data: {name: ihdp, instances: {first: 80, last: 89}}
models: [s_learner, t_learner, x_learner, r_learner, dr_learner, causal_forest]
tuning: qini
cache: ../../.cache
