# Which fine-tuning row taught the model a wrong answer? Shortlist by influence, then measure by retraining.
attrspec: 1
name: wrong-fuel
use_case: model_debugging

model:
  training:
    base: EleutherAI/pythia-70m@a39f36b100fe8a5377810d56c3f4789b9c53ac42
    data: rows
    epochs: 10
    learning_rate: 2e-4
    batch_size: 6
    seed: 0
  generation: {max_new_tokens: 16}

records: {path: failures.jsonl}

domains:
  rows: {kind: finetuning, path: rows.jsonl}

units: sentence

attributions:
  caused:
    domain: rows
    evaluator: counterfactual_loss
    relevance: {function: influence, top: 3}
  suspects: {within: caused, evaluator: entailment}

require:
  - coverage(suspects) >= 0.5
