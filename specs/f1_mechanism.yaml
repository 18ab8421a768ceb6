version: 2
title: Why does Qini fail on IHDP?
description: >-
  These claims are ours, and test two candidates. One is tuning: the same folds of the same realizations are fitted
  with it and without. The other is confounding, which the paper never removes: we draw treatment and outcomes again
  at random, or keep the data and weight the rows by their fitted propensity. The redrawn data are fitted untuned.
data:
  path:
    - ../studies/ihdp_tuned_qini/*/results.parquet
    - ../studies/ihdp_tuned_auuc/results.parquet
    - ../studies/ihdp/results.parquet
    - ../studies/ihdp_rerandomized/results.parquet
claims:
  - id: tuning-lowers-qini
    level: mechanism
    statement: Tuning by Qini lowers Qini's alignment with effect accuracy.
    statistic:
      kind: difference
      of: {kind: alignment, metric: qini, reference: sqrt_pehe, where: {study: ihdp}}
      minus: {kind: alignment, metric: qini, reference: sqrt_pehe, where: {study: ihdp_tuned_qini}}
    unit: instance
    expect: {above: 0}

  - id: tuning-lowers-auuc
    level: mechanism
    statement: Tuning by Qini lowers AUUC's alignment too.
    statistic:
      kind: difference
      of: {kind: alignment, metric: auuc, reference: sqrt_pehe, where: {study: ihdp}}
      minus: {kind: alignment, metric: auuc, reference: sqrt_pehe, where: {study: ihdp_tuned_qini}}
    unit: instance
    expect: {above: 0}

  - id: tuning-widens-gap
    level: mechanism
    statement: Tuning by Qini widens AUUC's lead over Qini, with or without the DR-learner.
    statistic:
      kind: difference
      of: {kind: paired_gap, metric: auuc, baseline: qini, reference: sqrt_pehe, where: {study: ihdp_tuned_qini}}
      minus: {kind: paired_gap, metric: auuc, baseline: qini, reference: sqrt_pehe, where: {study: ihdp}}
    unit: instance
    expect: {above: 0}
    each:
      where: {all models: {}, no DR: {model: {not: [dr_learner]}}}

  - id: tuning-lowers-qini-without-dr
    level: mechanism
    statement: Without the DR-learner, tuning by Qini still lowers Qini's alignment.
    statistic:
      kind: difference
      of: {kind: alignment, metric: qini, reference: sqrt_pehe, where: {study: ihdp}}
      minus: {kind: alignment, metric: qini, reference: sqrt_pehe, where: {study: ihdp_tuned_qini}}
    where: {model: {not: [dr_learner]}}
    unit: instance
    expect: {above: 0}

  - id: other-tuning-lowers-qini
    level: mechanism
    statement: On the first ten realizations, tuning by AUUC also lowers Qini's alignment.
    statistic:
      kind: difference
      of: {kind: alignment, metric: qini, reference: sqrt_pehe, where: {study: ihdp}}
      minus: {kind: alignment, metric: qini, reference: sqrt_pehe, where: {study: ihdp_tuned_auuc}}
    where:
      instance: [ihdp_000, ihdp_001, ihdp_002, ihdp_003, ihdp_004, ihdp_005, ihdp_006, ihdp_007, ihdp_008, ihdp_009]
    unit: instance
    expect: {above: 0}

  - id: gap-shrinks
    level: mechanism
    statement: AUUC's lead over Qini shrinks when treatment is drawn again at random.
    statistic:
      kind: difference
      of: {kind: paired_gap, metric: auuc, baseline: qini, reference: sqrt_pehe, where: {study: ihdp}}
      minus: {kind: paired_gap, metric: auuc, baseline: qini, reference: sqrt_pehe, where: {study: ihdp_rerandomized}}
    unit: instance
    expect: {above: 0}

  - id: gain-gap-shrinks
    level: mechanism
    statement: Cumulative-gain AUUC's lead over Qini shrinks when treatment is drawn again at random.
    statistic:
      kind: difference
      of: {kind: paired_gap, metric: auuc_gain, baseline: qini, reference: sqrt_pehe, where: {study: ihdp}}
      minus:
        kind: paired_gap
        metric: auuc_gain
        baseline: qini
        reference: sqrt_pehe
        where: {study: ihdp_rerandomized}
    unit: instance
    expect: {above: 0}

  - id: weighting-helps
    level: mechanism
    statement: Tuned or not, propensity-weighted Qini tracks effect accuracy better than plain Qini does.
    statistic: {kind: paired_gap, metric: qini_weighted, baseline: qini, reference: sqrt_pehe}
    unit: instance
    expect: {above: 0}
    each: {where.study: [ihdp, ihdp_tuned_qini]}

  - id: gap-remains
    level: signature
    statement: AUUC still leads Qini when treatment is randomized.
    statistic: {kind: paired_gap, metric: auuc, baseline: qini, reference: sqrt_pehe}
    where: {study: ihdp_rerandomized}
    unit: instance
    expect: {above: 0}
