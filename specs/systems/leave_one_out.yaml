# Leave-one-out retraining: a row's effect is how much the loss rises when the model is trained without it.
# Unlike the plain difference, an effect within the noise of retraining scores 0. Each entry also has the raw `effect`.
attrspec: 1
name: leave-one-out
use_case: custom

model:
  training:
    base: EleutherAI/pythia-70m@a39f36b100fe8a5377810d56c3f4789b9c53ac42
    data: articles
    epochs: 10
    learning_rate: 2e-4
    batch_size: 6
    seed: 0
  generation: {max_new_tokens: 16}

records: {path: ../author_compensation/usage.jsonl}

domains:
  articles: {kind: finetuning, path: ../author_compensation/articles.jsonl}

units: output

attributions:
  caused:
    domain: articles
    # Each row is left out on its own, even if it has duplicates. Add `runs: 5, against: average` to average over seeds.
    evaluator: {kind: counterfactual_loss, method: leave_out, remove: source}

require:
  - coverage(caused) >= 0.6

waive:
  exhaustive-scan: leaving out every row is the method
