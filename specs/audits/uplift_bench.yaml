version: 2
title: Splits or data sets as the unit
description: >-
  The published results of github.com/yablochnikovds/uplift-bench: seven models on three data sets. On two of them,
  three seeds each judge another 15% of the same sample. The questions are ours, not its author's. Each is asked of
  those two populations, with their splits as units, and of data sets like these, of which there are three.
data:
  path: published:yablochnikovds
  columns: {instance: dataset, repeat: seed}
claims:
  - id: qini-and-uplift-at-10
    level: signature
    statement: Qini and uplift in the top 10% rank the models alike.
    statistic: {kind: alignment, metric: qini, reference: uplift_at_10}
    vary: &units
      hillstrom: {unit: split, interval: {test_share: 0.15}, where: {dataset: hillstrom}}
      synthetic: {unit: split, interval: {test_share: 0.15}, where: {dataset: synthetic}}
      data-sets: {unit: instance}
    expect: {above: 0}

  - id: qini-and-auuc
    level: signature
    statement: Qini and AUUC rank the models alike.
    statistic: {kind: alignment, metric: qini, reference: auuc}
    vary: *units
    expect: {above: 0}

  - id: s-over-t
    level: signature
    statement: The S-learner has a higher Qini than the T-learner.
    statistic: {kind: model_difference, metric: qini, model: s_learner, baseline: t_learner}
    vary: *units
    expect: {above: 0}

  - id: winner
    level: signature
    statement: The model that leads its table has the highest Qini.
    statistic: {kind: best, metric: qini, model: causal_forest}
    unit: split
    interval: {test_share: 0.15}
    vary:
      hillstrom: {where: {dataset: hillstrom}}
      synthetic: {statistic: {kind: best, metric: qini, model: class_transformation}, where: {dataset: synthetic}}
    expect: {above: 0}
