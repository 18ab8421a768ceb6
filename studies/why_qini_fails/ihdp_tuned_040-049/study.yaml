version: 2
name: ihdp_tuned_qini
description: IHDP realizations 40 to 49, tuned by Qini.
data: {name: ihdp, instances: {first: 40, last: 49}}
models: [s_learner, t_learner, x_learner, r_learner, dr_learner, causal_forest]
tuning: qini
cache: ../../.cache
