version: 2
title: Agreement among metrics on binary outcomes
description: >-
  Jobs is tuned by Qini, as in the paper. Of its four marketing trials we have only Hillstrom, so that claim is over
  its splits. Agreement here means a rank correlation above 0.5. Where the paper says that it detects nothing, the
  claim is that our interval covers 0 and is at most one and a half times as wide as the paper's.
data:
  path:
    - ../../studies/jobs_tuned_qini/results.parquet
    - ../../studies/synthetic/results.parquet
    - ../../studies/hillstrom/results.parquet
claims:
  - id: qini-auuc-jobs
    level: signature
    statement: On Jobs, Qini and AUUC agree.
    statistic: {kind: alignment, metric: qini, reference: auuc}
    where: {study: jobs_tuned_qini}
    unit: instance
    about: sample
    expect: {above: 0.5}
    reported: {estimate: 0.9, source: "arXiv 2608.00915, section 5.2"}

  - id: qini-uplift-at-30-jobs
    level: signature
    statement: On Jobs, Qini and uplift in the top 30% agree.
    statistic: {kind: alignment, metric: qini, reference: uplift_at_30}
    where: {study: jobs_tuned_qini}
    unit: instance
    about: sample
    expect: {above: 0.5}
    reported: {estimate: 0.85, source: "arXiv 2608.00915, figure 1b: 0.8 to 0.9, all binary instances"}

  - id: qini-auuc-synthetic
    level: signature
    statement: On generated binary trials, Qini and AUUC agree.
    statistic: {kind: alignment, metric: qini, reference: auuc}
    where: {study: synthetic}
    unit: instance
    expect: {above: 0.5}
    reported: {estimate: 0.85, source: "arXiv 2608.00915, figure 1b: 0.8 to 0.9, all binary instances"}

  - id: qini-auuc-marketing
    level: signature
    statement: On a marketing trial, Qini and AUUC agree.
    statistic: {kind: alignment, metric: qini, reference: auuc}
    where: {study: hillstrom}
    unit: split
    expect: {above: 0.5}
    reported: {estimate: 0.72, source: "arXiv 2608.00915, section 5.2"}

  - id: qini-against-risk
    level: signature
    statement: On Jobs, Qini has no detectable alignment with low policy risk.
    statistic: {kind: alignment, metric: qini, reference: policy_risk}
    where: {study: jobs_tuned_qini}
    unit: instance
    about: sample
    expect: {covers: 0, max_width: 0.68}
    reported: {estimate: -0.22, interval: [-0.43, 0.02], source: "arXiv 2608.00915, appendix E"}

  - id: auuc-against-risk
    level: signature
    statement: On Jobs, models with a higher AUUC have a higher policy risk.
    statistic: {kind: alignment, metric: auuc, reference: policy_risk}
    where: {study: jobs_tuned_qini}
    unit: instance
    about: sample
    expect: {below: 0}
    reported: {estimate: -0.24, interval: [-0.44, -0.02], source: "arXiv 2608.00915, appendix E"}

  - id: uplift-at-30-against-risk
    level: signature
    statement: On Jobs, models with more uplift in the top 30% have a higher policy risk.
    statistic: {kind: alignment, metric: uplift_at_30, reference: policy_risk}
    where: {study: jobs_tuned_qini}
    unit: instance
    about: sample
    expect: {below: 0}
    reported: {estimate: -0.3, interval: [-0.51, -0.05], source: "arXiv 2608.00915, appendix E"}
