version: 2
name: ihdp_tuned_qini
description: IHDP realizations 0 to 9, tuned by Qini.
data: {name: ihdp, instances: {first: 0, last: 9}}
models: [s_learner, t_learner, x_learner, r_learner, dr_learner, causal_forest]
tuning: qini
cache: ../../.cache
