version: 2
data:
  path: paper.tex
  wide: {models: [Ours, Baseline], value: auuc}
  columns: {instance: Dataset}
claims:
  - id: ours-leads
    statement: Ours has a higher AUUC than the baseline.
    statistic: {kind: model_difference, metric: auuc, model: Ours, baseline: Baseline}
    unit: instance
    expect: {above: 0}
