version: 2
description: The true effect against a perfect response model, in generated binary trials with 50% treated.
data: {name: uplift_or_response, options: {treated_share: 0.5}}
score_columns: [uplift, response]
protocol: {folds: 2, repeats: 1}
nuisances: "off"
at: [30]
cache: ../../.cache
