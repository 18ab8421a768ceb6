version: 2
title: The conclusions of uplift-bench on its one split of Criteo
description: From the README of github.com/yablochnikovds/uplift-bench.
data:
  path: published:yablochnikovds/criteo.csv
  summaries: {spread: interval, columns: {qini: [qini_ci_lower, qini_ci_upper]}}
claims:
  - &criteo
    id: s-wins-criteo
    level: signature
    statement: The S-learner has the highest Qini on Criteo.
    statistic: {kind: best, metric: qini, model: s_learner}
    unit: published
    expect: {above: 0}
  - <<: *criteo
    id: top-close-on-criteo
    statement: On Criteo the runner-up does not differ significantly from the leader.
    statistic: {kind: model_difference, metric: qini, model: s_learner, baseline: r_learner}
    expect: {covers: 0, max_width: 0.1}
