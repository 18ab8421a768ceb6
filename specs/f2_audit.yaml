version: 2
title: Questions that the second finding leaves open
description: >-
  These claims are ours, and each is worded as the second finding would need it to come out. Most Jobs controls are
  not from the experiment, and the paper judges each pick on the people who chose it. The disjoint study fits,
  selects and judges on three separate sets of people, but its ten splits still share people with each other.
  Models are untuned unless a claim says otherwise.
data:
  path:
    - ../studies/jobs/results.parquet
    - ../studies/jobs_tuned_qini/results.parquet
    - ../studies/jobs_disjoint/results.parquet
    - ../studies/jobs_placebo/results.parquet
    - ../studies/jobs_tuned_placebo/results.parquet
claims:
  - id: regret-on-randomized-rows
    level: signature
    statement: Picking by Qini still has regret when Qini uses only the randomized rows.
    statistic: {kind: selector_regret, selector: qini_randomized, objective: policy_risk}
    where: {study: jobs}
    unit: instance
    about: sample
    expect: {above: 0}

  - id: regret-with-weights
    level: signature
    statement: Picking by Qini still has regret when Qini weights rows by their propensity.
    statistic: {kind: selector_regret, selector: qini_weighted, objective: policy_risk}
    where: {study: jobs}
    unit: instance
    about: sample
    expect: {above: 0}

  - id: tuned
    level: signature
    where: {study: jobs_tuned_qini}
    unit: instance
    about: sample
    expect: {above: 0}
    vary:
      regret-on-randomized-rows:
        statement: With tuned models, picking by Qini still has regret when Qini uses only the randomized rows.
        statistic: {kind: selector_regret, selector: qini_randomized, objective: policy_risk}
      regret-with-weights:
        statement: With tuned models, picking by Qini still has regret when Qini weights rows by their propensity.
        statistic: {kind: selector_regret, selector: qini_weighted, objective: policy_risk}
      # Both figures for rho come from `python -m tests.simulations.jobs_dependence jobs_tuned_qini`.
      regret-at-measured-rho:
        statement: With tuned models, Qini's regret stays positive at the measured correlation between splits, 0.19.
        statistic: {kind: design_effect, of: {kind: selector_regret, selector: qini, objective: policy_risk}, rho: 0.19}
      regret-at-measured-covariance:
        statement: With tuned models, Qini's regret stays positive at the correlation that the splits' covariance implies, 0.32.
        statistic: {kind: design_effect, of: {kind: selector_regret, selector: qini, objective: policy_risk}, rho: 0.32}

  - id: risk-wins-on-other-people
    level: signature
    statement: Picking by policy risk beats picking at random when judged on other people.
    statistic: {kind: selector_gain, selector: policy_risk, objective: policy_risk}
    where: {study: jobs_disjoint}
    unit: instance
    expect: {above: 0}

  - id: regret-on-other-people
    level: signature
    statement: Picking by Qini has regret when judged on other people.
    statistic: {kind: selector_regret, selector: qini, objective: policy_risk}
    where: {study: jobs_disjoint}
    unit: instance
    expect: {above: 0}

  - id: calibration-on-other-people
    level: mechanism
    statement: Calibrating thresholds lowers the regret of picking by Qini when judged on other people.
    statistic:
      kind: difference
      of: {kind: selector_regret, selector: qini, objective: policy_risk}
      minus: {kind: selector_regret, selector: qini, objective: policy_risk_calibrated}
    where: {study: jobs_disjoint}
    unit: instance
    expect: {above: 0}

  # The width allowed is one and a half times that of the paper's interval for the real gain.
  - id: placebo-gains-nothing
    level: signature
    statement: With treatment shuffled, the paper's rotation finds no gain from picking by policy risk.
    statistic: {kind: selector_gain, selector: policy_risk, objective: policy_risk}
    where: {study: jobs_placebo}
    unit: instance
    about: sample
    expect: {covers: 0, max_width: 0.043}

  - id: gain-exceeds-placebo
    level: signature
    statement: The gain from picking by policy risk exceeds what the same rotation finds with treatment shuffled.
    statistic:
      kind: difference
      of: {kind: selector_gain, selector: policy_risk, objective: policy_risk, where: {study: jobs}}
      minus: {kind: selector_gain, selector: policy_risk, objective: policy_risk, where: {study: jobs_placebo}}
    unit: instance
    about: sample
    expect: {above: 0}

  # The tuned placebo has two repeats to the real study's three, so each of its picks rests on one repeat.
  - id: tuned-placebo-gains-nothing
    level: signature
    statement: With tuned models and treatment shuffled, the rotation finds no gain from picking by policy risk.
    statistic: {kind: selector_gain, selector: policy_risk, objective: policy_risk}
    where: {study: jobs_tuned_placebo}
    unit: instance
    about: sample
    expect: {covers: 0, max_width: 0.043}

  - id: tuned-gain-exceeds-placebo
    level: signature
    statement: With tuned models, the gain from picking by policy risk exceeds that with treatment shuffled.
    statistic:
      kind: difference
      of: {kind: selector_gain, selector: policy_risk, objective: policy_risk, where: {study: jobs_tuned_qini}}
      minus: {kind: selector_gain, selector: policy_risk, objective: policy_risk, where: {study: jobs_tuned_placebo}}
    unit: instance
    about: sample
    expect: {above: 0}

  - id: risk-pick-beats-everyone
    level: signature
    statement: On other people, the model picked by policy risk has a lower risk than treating everyone.
    statistic:
      kind: difference
      of: {kind: mean, metric: policy_risk, model: treat_all}
      minus: {kind: selector_value, selector: policy_risk, objective: policy_risk}
    where: {study: jobs_disjoint}
    unit: instance
    group: yardsticks
    expect: {above: 0}

  - id: risk-pick-beats-no-one
    level: signature
    statement: On other people, the model picked by policy risk has a lower risk than treating no one.
    statistic:
      kind: difference
      of: {kind: mean, metric: policy_risk, model: treat_none}
      minus: {kind: selector_value, selector: policy_risk, objective: policy_risk}
    where: {study: jobs_disjoint}
    unit: instance
    group: yardsticks
    expect: {above: 0}

  - id: qini-pick-beats-everyone
    level: signature
    statement: On other people, the model picked by Qini has a lower risk than treating everyone.
    statistic:
      kind: difference
      of: {kind: mean, metric: policy_risk, model: treat_all}
      minus: {kind: selector_value, selector: qini, objective: policy_risk}
    where: {study: jobs_disjoint}
    unit: instance
    group: yardsticks
    expect: {above: 0}

  - id: qini-pick-beats-no-one
    level: signature
    statement: On other people, the model picked by Qini has a lower risk than treating no one.
    statistic:
      kind: difference
      of: {kind: mean, metric: policy_risk, model: treat_none}
      minus: {kind: selector_value, selector: qini, objective: policy_risk}
    where: {study: jobs_disjoint}
    unit: instance
    group: yardsticks
    expect: {above: 0}
