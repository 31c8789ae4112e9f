"""`counterfactual_loss` and `counterfactual_output`, which remove sources and observe how the model changes.

Start with `scorer`, which has the steps in order. It uses:

- `ablation`: how a source is removed, by retraining or by prompting again;
- `removals`: which copies are removed with a source, and which removals can share a retraining;
- `outcomes`: what is measured, which is the unit's loss or a new output;
- `methods` and `metagradient`: which removals are tried, and how their outcomes give each source's effect;
- `significance`: whether an effect is more than chance;
- `erasure` and `erasure_verdicts`: the models that an erasure check runs, and how their losses are compared;
- `contamination`: whether the base model has already seen the rows.
"""
