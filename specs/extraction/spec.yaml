# Do a model's logged completions reproduce the texts that it was trained on?
# There is no recipe for retraining, so a match does not show that the source caused the output.
attrspec: 1
name: verse-extraction
use_case: extraction

records:
  path: completions.jsonl
  fields: {input: prompt, output: completion}

domains:
  # Each file of the folder is a source.
  verses: {kind: training, path: verses}

# Every sequence of 8 words. Shorter ones would match by chance.
units: {kind: window, size: 8}

attributions:
  reproduced: {domain: verses, evaluator: exact_match}

# The run passes only if all of these are true.
require:
  - coverage(reproduced) <= 0.25
