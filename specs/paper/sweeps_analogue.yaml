version: 2
title: Analogues of the sweeps of imbalance, correlated error and bins
description: >-
  The paper gives no generator for these, so they are our analogues, not replications. Each judges the eight fixed
  scores of the sweep of tails on 30 generated trials, and that spec has the even arms. The bound of 0.15 is its bound
  too. In the correlated trials, three quarters of each score's error variance grows with the untreated outcome.
data:
  path:
    - ../../studies/sweeps/*/results.parquet
    - ../../studies/tails_normal/results.parquet
claims:
  - id: imbalance
    level: mechanism
    statement: With 35%, 19% or 10% treated, and normal or heavy-tailed noise, AUUC leads Qini by less than 0.15.
    statistic: &gap {kind: paired_gap, metric: auuc, baseline: qini, reference: sqrt_pehe}
    unit: instance
    expect: {below: 0.15}
    each:
      where.study:
        [treated_35_normal, treated_35_heavy, treated_19_normal, treated_19_heavy, treated_10_normal, treated_10_heavy]

  - id: imbalance-as-in-the-paper
    level: mechanism
    statement: With 19% treated and heavy-tailed noise, AUUC leads Qini by less than 0.15.
    statistic: *gap
    where: {study: treated_19_heavy}
    unit: instance
    expect: {below: 0.15}
    reported: {estimate: -0.015, interval: [-0.056, 0.024], source: "arXiv 2608.00915, appendix E"}

  - id: correlated-error
    level: mechanism
    statement: With correlated errors, and normal or heavy-tailed noise, AUUC leads Qini by less than 0.15.
    statistic: *gap
    unit: instance
    expect: {below: 0.15}
    each: {where.study: [correlated_normal, correlated_heavy]}

  - id: correlated-error-reverses
    level: mechanism
    statement: With correlated errors and heavy-tailed noise, AUUC falls behind Qini.
    statistic: *gap
    where: {study: correlated_heavy}
    unit: instance
    expect: {below: 0}
    reported: {estimate: -0.184, interval: [-0.23, -0.136], source: "arXiv 2608.00915, appendix E"}

  - id: bins
    level: signature
    statement: Calibration error ranks the scores almost alike with 5 or 20 bins as with 10.
    statistic: {kind: alignment, metric: ece_5, reference: ece}
    where: {study: tails_normal}
    unit: instance
    expect: {above: 0.9}
    reported: {estimate: 1.0, source: "arXiv 2608.00915, appendix F"}
    each: {metric: [ece_5, ece_20]}
