version: 2
name: ihdp_tuned_qini
description: IHDP realizations 10 to 19, tuned by Qini.
data: {name: ihdp, instances: {first: 10, last: 19}}
models: [s_learner, t_learner, x_learner, r_learner, dr_learner, causal_forest]
tuning: qini
cache: ../../.cache
