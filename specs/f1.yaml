version: 2
title: Qini and effect accuracy on IHDP
description: >-
  A replication of the first finding of UpliftBench (arXiv 2608.00915), on our own run of all 100 IHDP realizations.
  The six estimators are tuned by Qini, as in the paper. The last claims repeat the comparisons without tuning.
  The shift identity and the centring are ours, and were registered in why_qini_fails.yaml.
data:
  path:
    - ../studies/why_qini_fails/ihdp_tuned_*/results.parquet
    - ../studies/ihdp/results.parquet
claims:
  - id: qini-is-weighted-auuc
    level: identity
    statement: The Qini curve is the prefix-mean uplift, weighted by the treated count (Lemma 5.1).
    statistic: {kind: identity, name: qini_is_weighted_auuc}

  - id: score-decomposition
    level: identity
    statement: Qini's score is a weighted AUUC term plus a term for how the arms interleave (Lemma 5.2).
    statistic: {kind: identity, name: score_decomposition}

  - id: affine-invariance
    level: identity
    statement: Rescaling or shifting the outcome changes no ranking of models (Proposition D.1).
    statistic: {kind: identity, name: affine_invariance}

  - id: effect-shift
    level: identity
    statement: Adding a constant to everyone's effect moves Qini by a term that reads no outcome.
    statistic: {kind: identity, name: effect_shift}

  # The counterexample is the paper's (arXiv 2608.00915, appendix D, table 9).
  - id: twelve-units
    level: identity
    statement: One large control outcome makes Qini prefer a near-random model to a near-true one.
    statistic:
      kind: example
      rows:
        treatment: [0, 0, 0, 1, 1, 1, 0, 1, 0, 1, 0, 0]
        outcome: [0, 0, 40, 1, 0, 2, 0, 2, 0, 2, 0, 0]
        effect: [1, 1, 2, 1, 0, 2, 2, 2, 0, 2, 2, 1]
      scores:
        near_random: [0.087, 0.127, 0.753, 0.241, 0.8, 0.094, 0.771, 0.443, 0.804, 0.015, 0.751, 0.411]
        near_true: [1.077, 0.999, 2.026, 0.995, -0.084, 2.056, 2.037, 2.06, -0.053, 2.007, 2.095, 1.11]
      prefers: {qini: near_random, auuc: near_true, sqrt_pehe: near_true}
    reported: {estimate: 0.45, source: "arXiv 2608.00915, appendix D: Qini -1.18 against -1.63"}

  - id: auuc-over-qini
    level: signature
    statement: AUUC tracks effect accuracy better than Qini does.
    statistic: {kind: paired_gap, metric: auuc, baseline: qini, reference: sqrt_pehe}
    where: {study: ihdp_tuned_qini}
    unit: instance
    expect: {above: 0}
    reported: {estimate: 0.49, interval: [0.4, 0.59], source: "arXiv 2608.00915, section 5.1"}

  - id: gap-without-dr
    level: signature
    statement: AUUC still leads Qini without the unstable DR-learner.
    statistic: {kind: paired_gap, metric: auuc, baseline: qini, reference: sqrt_pehe}
    where: {study: ihdp_tuned_qini, model: {not: [dr_learner]}}
    unit: instance
    expect: {above: 0}
    reported: {estimate: 0.28, interval: [0.18, 0.38], source: "arXiv 2608.00915, section 5.3.1"}

  - id: gap-without-dr-and-r
    level: signature
    statement: AUUC still leads Qini without the DR- and R-learners.
    statistic: {kind: paired_gap, metric: auuc, baseline: qini, reference: sqrt_pehe}
    where: {study: ihdp_tuned_qini, model: {not: [dr_learner, r_learner]}}
    unit: instance
    expect: {above: 0}
    reported: {estimate: 0.34, interval: [0.21, 0.46], source: "arXiv 2608.00915, section 5.3.1"}

  - id: uplift-at-30-over-qini
    level: signature
    statement: Uplift in the top 30% tracks effect accuracy better than Qini does.
    statistic: {kind: paired_gap, metric: uplift_at_30, baseline: qini, reference: sqrt_pehe}
    where: {study: ihdp_tuned_qini}
    unit: instance
    expect: {above: 0}
    reported: {estimate: 0.57, source: "arXiv 2608.00915, section 5.3.1: 0.64 minus 0.07"}

  - id: auuc-aligned
    level: signature
    statement: AUUC ranks models in line with their effect accuracy.
    statistic: {kind: alignment, metric: auuc, reference: sqrt_pehe}
    where: {study: ihdp_tuned_qini}
    unit: instance
    expect: {above: 0}
    reported: {estimate: 0.56, interval: [0.49, 0.63], source: "arXiv 2608.00915, appendix A"}

  - id: auuc-orders-pairs
    level: signature
    statement: AUUC orders pairs of models better than a coin does.
    statistic: {kind: concordance, metric: auuc, reference: sqrt_pehe}
    where: {study: ihdp_tuned_qini}
    unit: instance
    expect: {above: 0.5}
    reported: {estimate: 0.73, interval: [0.69, 0.76], source: "arXiv 2608.00915, section 5.1"}

  - id: treated-count-weighting
    level: mechanism
    statement: >-
      Cumulative-gain AUUC, which differs from Qini only in the treated-count weighting, tracks effect accuracy
      better than Qini does.
    statistic: {kind: paired_gap, metric: auuc_gain, baseline: qini, reference: sqrt_pehe}
    where: {study: ihdp_tuned_qini}
    unit: instance
    expect: {above: 0}
    reported: {estimate: 0.73, source: "arXiv 2608.00915, section 5.3.2: 0.73 minus 0.00"}

  - id: centring-restores
    level: mechanism
    statement: Qini tracks effect accuracy better once the term that reads no outcome is taken out.
    statistic: {kind: paired_gap, metric: qini_centered, baseline: qini, reference: sqrt_pehe}
    where: {study: ihdp_tuned_qini}
    unit: instance
    expect: {above: 0}

  - id: untuned
    level: signature
    statistic: {kind: paired_gap, metric: auuc, baseline: qini, reference: sqrt_pehe}
    where: {study: ihdp}
    unit: instance
    expect: {above: 0}
    vary:
      auuc-over-qini:
        statement: Untuned, AUUC tracks effect accuracy better than Qini does.
      gap-without-dr:
        statement: Untuned, AUUC still leads Qini without the DR-learner.
        where: {study: ihdp, model: {not: [dr_learner]}}
      gap-without-dr-and-r:
        statement: Untuned, AUUC still leads Qini without the DR- and R-learners.
        where: {study: ihdp, model: {not: [dr_learner, r_learner]}}
      uplift-at-30-over-qini:
        statement: Untuned, uplift in the top 30% tracks effect accuracy better than Qini does.
        statistic: {kind: paired_gap, metric: uplift_at_30, baseline: qini, reference: sqrt_pehe}
      treated-count-weighting:
        level: mechanism
        statement: Untuned, cumulative-gain AUUC tracks effect accuracy better than Qini does.
        statistic: {kind: paired_gap, metric: auuc_gain, baseline: qini, reference: sqrt_pehe}
