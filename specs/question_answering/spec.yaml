# Do the manuals support what a support bot told its customers?
attrspec: 1
name: support-bot
use_case: question_answering

records:
  path: answers.jsonl
  # The column that contains each field.
  fields: {input: question, output: answer, time: asked}

domains:
  # A page's front matter is its metadata.
  manuals: {kind: external, path: manuals, trusted: true}

# What is attributed: `output`, `sentence` or `clause`.
units: sentence

attributions:
  supported:
    domain: manuals
    # An NLI model scores the claim against the source. A score of at least `cutoff` counts as support.
    evaluator: entailment
    cutoff: 0.5
    # Only the three best keyword matches (BM25) are scored, and newer pages are preferred.
    relevance:
      function: bm25 * (0.8 + 0.2 * recency(source.updated, half_life=365d))
      min: 0.02
      top: 3

# The run passes only if all of these are true.
require:
  - coverage(supported) >= 0.7
