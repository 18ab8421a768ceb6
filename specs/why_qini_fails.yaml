version: 2
title: Why Qini fails
description: >-
  Qini is a centred Qini plus a term that reads no outcome: the average effect, times how early a score puts the people
  who happened to be treated. These claims test whether that term is why Qini misranks models. Alignment is the rank
  correlation, across models, with effect accuracy (sqrt_pehe). Claims whose id begins with "refutable" say what must
  be absent if the account is right.

  Registered before any of its tables existed, but not blind. The IHDP, ACIC and revenue models are refits of known
  ones, whose alignments for qini and auuc_gain were known: 0.05 and 0.72 on tuned IHDP, 0.43 and 0.78 on untuned IHDP,
  0.15 and 0.37 on ACIC, and about 0.4 for both on other draws of revenue. So the order of the three gaps is a
  replication. A pilot script on 30 untuned IHDP realizations gave 0.36 for qini, 0.80 centred and 0.82 for auuc_gain.
  With -4, 4 and 28 added to the effect it gave 0.73, 0.17 and 0.01 for qini, and 0.82, 0.82 and 0.79 for auuc_gain.
  Another pilot, with a generator of its own, gave these for qini at average effects of 0, 4 and 16: 0.94, 0.75 and 0.30
  with half treated; 0.88, 0.56 and 0.17 with 19%; and 0.89, 0.17 and -0.01 with 19% confounded. There auuc_gain stayed
  near 0.94, 0.86 and 0.70. Nothing was known of centred Qini on tuned models, of the term's share, or of puc, and our
  generator had not been scored.
data:
  path: ../studies/why_qini_fails/*/results.parquet
  derive:
    # By the identity, these are the metrics that the same predictions would earn with a constant added to the effect.
    qini_minus_4: qini - 4 * treated_first
    qini_plus_4: qini + 4 * treated_first
    qini_plus_28: qini + 28 * treated_first
    auuc_gain_minus_4: auuc_gain + 4 * one_arm_first
    auuc_gain_plus_4: auuc_gain - 4 * one_arm_first
    auuc_gain_plus_28: auuc_gain - 28 * one_arm_first
    # The term, and its share of what varies between an instance's models.
    term: qini - qini_centered
    model_term: AVG(term) OVER (PARTITION BY study, instance, model)
    model_rest: AVG(qini_centered) OVER (PARTITION BY study, instance, model)
    term_variance: VARIANCE(model_term) OVER (PARTITION BY study, instance)
    rest_variance: VARIANCE(model_rest) OVER (PARTITION BY study, instance)
    term_share: term_variance / (term_variance + rest_variance)
metrics:
  qini_minus_4: higher
  qini_plus_4: higher
  qini_plus_28: higher
  auuc_gain_minus_4: higher
  auuc_gain_plus_4: higher
  auuc_gain_plus_28: higher
  term: higher
claims:
  - id: effect-shift
    level: identity
    statement: Adding a constant to every treated outcome adds that constant times treated_first to Qini.
    statistic: {kind: identity, name: effect_shift}

  - id: centring-restores
    level: mechanism
    statement: On IHDP, Qini tracks effect accuracy better once the term is taken out.
    statistic: {kind: paired_gap, metric: qini_centered, baseline: qini, reference: sqrt_pehe}
    unit: instance
    expect: {above: 0}
    planned: {units: 100}
    vary: &ihdp
      tuned: {where: {study: ihdp_tuned_qini}}
      tuned-without-dr: {where: {study: ihdp_tuned_qini, model: {not: [dr_learner]}}}
      untuned: {where: {study: ihdp}}
      untuned-without-dr: {where: {study: ihdp, model: {not: [dr_learner]}}}

  - id: refutable-gap-closes
    level: mechanism
    statement: On IHDP, centred Qini tracks effect accuracy as well as cumulative gain does, to within 0.1.
    statistic: {kind: paired_gap, metric: auuc_gain, baseline: qini_centered, reference: sqrt_pehe}
    unit: instance
    expect: {within: [-0.1, 0.1]}
    planned: {units: 100}
    vary: *ihdp

  - id: refutable-term-says-little
    level: signature
    statement: On IHDP, the term alone has an alignment under 0.2.
    statistic: {kind: alignment, metric: term, reference: sqrt_pehe}
    unit: instance
    expect: {below: 0.2}
    planned: {units: 100}
    vary:
      tuned: {where: {study: ihdp_tuned_qini}}
      untuned: {where: {study: ihdp}}

  - id: dose
    level: mechanism
    where: {study: ihdp}
    unit: instance
    expect: {above: 0}
    planned: {units: 100}
    vary:
      minus-4:
        statement: With the untuned predictions fixed, taking 4 off the effect raises Qini's alignment.
        statistic: {kind: paired_gap, metric: qini_minus_4, baseline: qini, reference: sqrt_pehe}
      plus-4:
        statement: With the untuned predictions fixed, adding 4 to the effect lowers Qini's alignment.
        statistic: {kind: paired_gap, metric: qini, baseline: qini_plus_4, reference: sqrt_pehe}
      plus-28:
        statement: Adding 28 lowers Qini's alignment further than adding 4 does.
        statistic: {kind: paired_gap, metric: qini_plus_4, baseline: qini_plus_28, reference: sqrt_pehe}

  - id: refutable-dose-leaves-gain
    level: mechanism
    where: {study: ihdp}
    unit: instance
    expect: {within: [-0.1, 0.1]}
    planned: {units: 100}
    vary:
      minus-4:
        statement: Taking 4 off the effect moves the alignment of cumulative gain by under 0.1.
        statistic: {kind: paired_gap, metric: auuc_gain_minus_4, baseline: auuc_gain, reference: sqrt_pehe}
      plus-4:
        statement: Adding 4 to the effect moves the alignment of cumulative gain by under 0.1.
        statistic: {kind: paired_gap, metric: auuc_gain_plus_4, baseline: auuc_gain, reference: sqrt_pehe}
      plus-28:
        statement: Adding 28 to the effect moves the alignment of cumulative gain by under 0.1.
        statistic: {kind: paired_gap, metric: auuc_gain_plus_28, baseline: auuc_gain, reference: sqrt_pehe}

  - id: sweep-fails
    level: signature
    statement: In generated trials with a large average effect, cumulative gain tracks effect accuracy better than Qini.
    statistic: {kind: paired_gap, metric: auuc_gain, baseline: qini, reference: sqrt_pehe}
    unit: instance
    expect: {above: 0}
    planned: {units: 100}
    vary:
      effect-4-treated-50: {where: {study: effect_4_treated_50}}
      effect-4-treated-19: {where: {study: effect_4_treated_19}}
      effect-4-treated-50-confounded: {where: {study: effect_4_treated_50_confounded}}
      effect-4-treated-19-confounded: {where: {study: effect_4_treated_19_confounded}}
      effect-16-treated-50: {where: {study: effect_16_treated_50}}
      effect-16-treated-19: {where: {study: effect_16_treated_19}}
      effect-16-treated-50-confounded: {where: {study: effect_16_treated_50_confounded}}
      effect-16-treated-19-confounded: {where: {study: effect_16_treated_19_confounded}}

  - id: refutable-no-effect-no-failure
    level: mechanism
    statement: In generated trials with no average effect, cumulative gain leads Qini by under 0.1.
    statistic: {kind: paired_gap, metric: auuc_gain, baseline: qini, reference: sqrt_pehe}
    unit: instance
    expect: {below: 0.1}
    planned: {units: 100}
    vary:
      treated-50: {where: {study: effect_0_treated_50}}
      treated-19: {where: {study: effect_0_treated_19}}
      treated-50-confounded: {where: {study: effect_0_treated_50_confounded}}
      treated-19-confounded: {where: {study: effect_0_treated_19_confounded}}

  - id: sweep-worsens
    level: mechanism
    unit: instance
    expect: {above: 0}
    planned: {units: 100}
    vary:
      larger-effect:
        statement: With 19% treated at random, Qini's alignment is lower at an average effect of 16 than at 4.
        statistic:
          kind: difference
          of: {kind: alignment, metric: qini, reference: sqrt_pehe, where: {study: effect_4_treated_19}}
          minus: {kind: alignment, metric: qini, reference: sqrt_pehe, where: {study: effect_16_treated_19}}
      fewer-treated:
        statement: At an average effect of 4, Qini falls further behind cumulative gain with 19% treated than with half.
        statistic:
          kind: difference
          of: {kind: paired_gap, metric: auuc_gain, baseline: qini, reference: sqrt_pehe, where: {study: effect_4_treated_19}}
          minus: {kind: paired_gap, metric: auuc_gain, baseline: qini, reference: sqrt_pehe, where: {study: effect_4_treated_50}}
      confounding:
        statement: At an average effect of 4 with 19% treated, Qini falls further behind cumulative gain under confounding.
        statistic:
          kind: difference
          of: {kind: paired_gap, metric: auuc_gain, baseline: qini, reference: sqrt_pehe, where: {study: effect_4_treated_19_confounded}}
          minus: {kind: paired_gap, metric: auuc_gain, baseline: qini, reference: sqrt_pehe, where: {study: effect_4_treated_19}}

  # The share is one number for an instance, so any model's rows give it.
  - id: families
    level: signature
    unit: instance
    expect: {above: 0}
    vary:
      share-ihdp-over-acic:
        statement: The term is a larger share of Qini's variation on untuned IHDP than on ACIC.
        statistic:
          kind: contrast
          of: {kind: mean, metric: term_share, model: t_learner, where: {study: ihdp}}
          minus: {kind: mean, metric: term_share, model: t_learner, where: {study: acic2016}}
        planned: {units: 110}
      share-acic-over-revenue:
        statement: The term is a larger share of Qini's variation on ACIC than on generated revenue.
        statistic:
          kind: contrast
          of: {kind: mean, metric: term_share, model: t_learner, where: {study: acic2016}}
          minus: {kind: mean, metric: term_share, model: t_learner, where: {study: revenue_synthetic}}
        planned: {units: 20}
      gap-ihdp-over-acic:
        statement: Cumulative gain leads Qini by more on untuned IHDP than on ACIC.
        statistic:
          kind: contrast
          of: {kind: paired_gap, metric: auuc_gain, baseline: qini, reference: sqrt_pehe, where: {study: ihdp}}
          minus: {kind: paired_gap, metric: auuc_gain, baseline: qini, reference: sqrt_pehe, where: {study: acic2016}}
        planned: {units: 110}
      gap-acic-over-revenue:
        statement: Cumulative gain leads Qini by more on ACIC than on generated revenue.
        statistic:
          kind: contrast
          of: {kind: paired_gap, metric: auuc_gain, baseline: qini, reference: sqrt_pehe, where: {study: acic2016}}
          minus: {kind: paired_gap, metric: auuc_gain, baseline: qini, reference: sqrt_pehe, where: {study: revenue_synthetic}}
        planned: {units: 20}

  - id: share-predicts-gap
    level: mechanism
    statement: Within IHDP, cumulative gain leads Qini by more where the term is a larger share of Qini's variation.
    statistic:
      kind: correlation
      of: {kind: paired_gap, metric: auuc_gain, baseline: qini, reference: sqrt_pehe}
      covariate: term_share
    unit: instance
    expect: {above: 0}
    planned: {units: 100}
    vary:
      tuned: {where: {study: ihdp_tuned_qini}}
      untuned: {where: {study: ihdp}}

  - id: response-model
    level: signature
    unit: instance
    expect: {above: 0}
    planned: {units: 50}
    vary:
      puc-unequal-arms:
        statement: With 85% treated, puc prefers a response model to the true effect.
        statistic: {kind: model_difference, metric: puc, model: response, baseline: uplift}
        where: {study: response_treated_85}
      puc-equal-arms:
        statement: With half treated, puc prefers the true effect to a response model.
        statistic: {kind: model_difference, metric: puc, model: uplift, baseline: response}
        where: {study: response_treated_50}
      gain-unequal-arms:
        statement: With 85% treated, cumulative gain prefers the true effect to a response model.
        statistic: {kind: model_difference, metric: auuc_gain, model: uplift, baseline: response}
        where: {study: response_treated_85}
