version: 2
title: An analogue of the controlled sweep of outcome tails
description: >-
  The paper's figure 3 gives no generator and no figures to quote, so this is our analogue, not a replication. Eight
  fixed scores of graded quality are judged on 30 generated trials, in which only the outcome's noise changes.
  Skewing the noise also raises its variance, so one arm scales the variance back.
data:
  path:
    - ../../studies/tails_normal/results.parquet
    - ../../studies/tails_skewed/results.parquet
    - ../../studies/tails_heavy/results.parquet
    - ../../studies/tails_heavy_matched/results.parquet
claims:
  - id: qini-degrades
    level: mechanism
    statement: Heavy-tailed noise lowers Qini's alignment with effect accuracy, even at the same variance.
    statistic:
      kind: difference
      of: {kind: alignment, metric: qini, reference: sqrt_pehe, where: {study: tails_normal}}
      minus: {kind: alignment, metric: qini, reference: sqrt_pehe}
    unit: instance
    expect: {above: 0}
    each: &tails {minus.where.study: [tails_heavy, tails_heavy_matched]}

  - id: auuc-degrades
    level: mechanism
    statement: Heavy-tailed noise lowers AUUC's alignment with effect accuracy, even at the same variance.
    statistic:
      kind: difference
      of: {kind: alignment, metric: auuc, reference: sqrt_pehe, where: {study: tails_normal}}
      minus: {kind: alignment, metric: auuc, reference: sqrt_pehe}
    unit: instance
    expect: {above: 0}
    each: *tails

  - id: together
    level: signature
    statement: With normal, skewed or heavy-tailed noise, the alignments of AUUC and Qini are within 0.15 of each other.
    statistic: {kind: paired_gap, metric: auuc, baseline: qini, reference: sqrt_pehe}
    unit: instance
    expect: {within: [-0.15, 0.15]}
    each: {where.study: [tails_normal, tails_skewed, tails_heavy]}
