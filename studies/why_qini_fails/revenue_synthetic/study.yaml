version: 2
description: Ten generated trials with lognormal spend and a multiplicative effect, untuned.
data: {name: revenue_synthetic}
models: [s_learner, t_learner, x_learner, r_learner, dr_learner, causal_forest]
estimator_propensity: fitted
cache: ../../.cache
