"""The data sets. A new one is one entry in `DATASETS`, or an `upliftstudy.datasets` entry point."""

from upliftstudy.bench.datasets import causal, generated, marketing

DATASETS = {
    "ihdp": causal.IHDP,
    "jobs": causal.JOBS,
    "acic2016": causal.ACIC,
    "synthetic": generated.SYNTHETIC,
    "revenue_synthetic": generated.REVENUE,
    "tail_sweep": generated.TAIL_SWEEP,
    "effect_sweep": generated.EFFECT_SWEEP,
    "uplift_or_response": generated.UPLIFT_OR_RESPONSE,
    "hillstrom": marketing.HILLSTROM,
    "lenta": marketing.LENTA,
    "x5": marketing.X5,
    "megafon": marketing.MEGAFON,
    "criteo": marketing.CRITEO,
}
