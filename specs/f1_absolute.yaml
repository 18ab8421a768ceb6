version: 2
title: The stronger wording of the first finding
description: >-
  The paper says not only that AUUC beats Qini on IHDP, but that Qini tells nothing there. We check that on all 100
  realizations, tuned by Qini as in the paper, and then untuned. Where the paper says that it detects nothing, the
  claim is that our interval covers 0 and is at most one and a half times as wide as the paper's.
data:
  path:
    - ../studies/ihdp_tuned_qini/*/results.parquet
    - ../studies/ihdp/results.parquet
claims:
  - id: qini-unaligned
    level: signature
    statement: Qini has no detectable alignment with effect accuracy.
    statistic: {kind: alignment, metric: qini, reference: sqrt_pehe}
    where: {study: ihdp_tuned_qini}
    unit: instance
    expect: {covers: 0, max_width: 0.29}
    reported: {estimate: 0.07, interval: [-0.03, 0.16], source: "arXiv 2608.00915, section 5.1"}

  - id: qini-is-a-coin
    level: signature
    statement: Qini orders pairs of models like a coin.
    statistic: {kind: concordance, metric: qini, reference: sqrt_pehe}
    where: {study: ihdp_tuned_qini}
    unit: instance
    expect: {covers: 0.5, max_width: 0.11}
    reported: {estimate: 0.52, interval: [0.49, 0.56], source: "arXiv 2608.00915, section 5.1"}

  - id: qini-unaligned-without
    level: signature
    statement: Without the DR-learner, and without the R-learner too, Qini has no detectable alignment.
    statistic: {kind: alignment, metric: qini, reference: sqrt_pehe}
    where: {study: ihdp_tuned_qini}
    unit: instance
    expect: {covers: 0, max_width: 0.29}
    each:
      where: {no DR: {model: {not: [dr_learner]}}, no DR or R: {model: {not: [dr_learner, r_learner]}}}

  - id: untuned
    level: signature
    where: {study: ihdp}
    unit: instance
    vary:
      qini-unaligned:
        statement: Untuned, Qini has no detectable alignment with effect accuracy.
        statistic: {kind: alignment, metric: qini, reference: sqrt_pehe}
        expect: {covers: 0, max_width: 0.29}
      qini-is-a-coin:
        statement: Untuned, Qini orders pairs of models like a coin.
        statistic: {kind: concordance, metric: qini, reference: sqrt_pehe}
        expect: {covers: 0.5, max_width: 0.11}
