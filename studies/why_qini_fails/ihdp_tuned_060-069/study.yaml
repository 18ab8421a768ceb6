version: 2
name: ihdp_tuned_qini
description: IHDP realizations 60 to 69, tuned by Qini.
data: {name: ihdp, instances: {first: 60, last: 69}}
models: [s_learner, t_learner, x_learner, r_learner, dr_learner, causal_forest]
tuning: qini
cache: ../../.cache
