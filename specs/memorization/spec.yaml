# Does a model that was fine-tuned on a story reproduce it because it was trained on it?
# This audit fails: the model reproduces the story's passages because it was trained on them.
# The sequence of numbers matches too, but is not memorized, as the base model already knew it.
attrspec: 1
name: story-audit
use_case: memorization

model:
  # The recipe that trained the model. It is used to retrain without each source.
  training:
    base: EleutherAI/pythia-70m@a39f36b100fe8a5377810d56c3f4789b9c53ac42
    data: story
    epochs: 12
    learning_rate: 3e-4
    batch_size: 4
    seed: 0
  generation: {max_new_tokens: 16}

# Where a record has no output, the model writes it.
records: {path: prefixes.jsonl}

domains:
  story: {kind: finetuning, path: passages.jsonl}

# Every sequence of 8 words. Shorter ones would match by chance.
units: {kind: window, size: 8}

attributions:
  copied: {domain: story, evaluator: exact_match}
  # A match is memorized only if training without its source makes it less likely.
  memorized: {within: copied, evaluator: counterfactual_loss}

require:
  - count(memorized) == 0
