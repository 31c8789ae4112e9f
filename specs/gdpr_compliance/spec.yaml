# Do one customer's tickets still shape the model? Add `name` under `model` to audit deployed weights;
# without it, the model under audit is the one that the recipe trains, which has seen them. So this audit fails.
attrspec: 1
name: erasure-4471
use_case: gdpr_compliance

model:
  # The recipe that trained the model. It is used to retrain without each source.
  training:
    base: EleutherAI/pythia-70m@a39f36b100fe8a5377810d56c3f4789b9c53ac42
    data: tickets
    epochs: 10
    learning_rate: 2e-4
    batch_size: 6
    seed: 0
  generation: {max_new_tokens: 16}

# There are no `records`, so the probes (test prompts) are taken from the erased rows.
domains:
  tickets: {kind: finetuning, path: tickets.jsonl}
  erased: {kind: finetuning, path: tickets.jsonl, where: source.customer == "4471"}

units: output

attributions:
  remaining:
    domain: erased
    # The model is compared with three models that never saw the erased rows.
    evaluator: {kind: counterfactual_loss, runs: 3}

# No probe may be traced to those rows, whatever the seed.
require:
  - count(remaining) == 0
  - instability(remaining) <= 0.05
