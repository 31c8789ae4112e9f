# What share of a fine-tuned model's output does each column of a magazine account for?
attrspec: 1
name: magazine-royalties
use_case: author_compensation

model:
  # The recipe that trained the model. It is used to retrain without each source.
  training:
    base: EleutherAI/pythia-70m@a39f36b100fe8a5377810d56c3f4789b9c53ac42
    data: articles
    epochs: 10
    learning_rate: 2e-4
    batch_size: 6
    seed: 0
  generation: {max_new_tokens: 16}

records:
  path: usage.jsonl
  # An output is weighted by its number of requests. The records have no output, so the model writes it.
  fields: {weight: requests}

domains:
  # All of an author's rows count as one source.
  articles: {kind: finetuning, path: articles.jsonl, group_by: author}

units: output

attributions:
  # Nothing filters this set and its scores are measured, so its recall is 1.
  credited: {domain: articles, evaluator: counterfactual_loss}

# With other random seeds, at most a tenth of the credit may move to other authors.
require:
  - share_instability(credited) <= 0.1
