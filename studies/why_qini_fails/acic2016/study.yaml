version: 2
description: The ten ACIC 2016 instances that causallib ships, untuned.
data: {name: acic2016}
models: [s_learner, t_learner, x_learner, r_learner, dr_learner, causal_forest]
cache: ../../.cache
