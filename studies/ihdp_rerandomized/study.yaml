version: 1
description: IHDP without its confounding. Treatment and outcomes are drawn again.
data: {name: ihdp, transform: rerandomize}
models: [s_learner, t_learner, x_learner, r_learner, dr_learner, causal_forest]
cache: ../.cache
