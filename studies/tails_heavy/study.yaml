version: 1
description: Our analogue of the paper's sweep of outcome tails, with heavy-tailed noise.
data: {name: tail_sweep, options: {sigma: 1}}
score_columns: [score_1, score_2, score_3, score_4, score_5, score_6, score_7, score_8]
protocol: {repeats: 1}
cache: ../.cache
