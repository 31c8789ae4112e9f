# Datamodels (Ilyas et al., 2022): train on random subsets, and fit a linear model from the subset to the outcome.
# The original fits a sparse model to a classifier's margin over many training runs. This fits least squares to the
# unit's loss over so few runs that some unrelated rows score too, though lower than the right one.
attrspec: 1
name: datamodels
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
    # Random halves of the rows, each with its complement.
    evaluator: {kind: counterfactual_loss, method: datamodels, subsets: 12, remove: source}

require:
  - coverage(caused) >= 0.6

waive:
  exhaustive-scan: every row is a feature of the fit
