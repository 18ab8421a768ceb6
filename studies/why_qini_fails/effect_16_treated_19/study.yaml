version: 2
description: Generated trials with an average effect of 16 and 19% treated, at random.
data: {name: effect_sweep, options: {average_effect: 16, treated_share: 0.19, confounding: 0}}
score_columns: [score_1, score_2, score_3, score_4, score_5, score_6]
protocol: {folds: 2, repeats: 1}
nuisances: "off"
at: [30]
cache: ../../.cache
