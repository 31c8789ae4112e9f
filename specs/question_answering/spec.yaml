# Do the manuals back what a support bot told its customers?
attrspec: 1
name: support-bot
use_case: question_answering

records:
  path: answers.jsonl
  fields: {input: question, output: answer, time: asked}

domains:
  # A page's front matter is its metadata.
  manuals: {kind: external, path: manuals, trusted: true}

units: sentence

attributions:
  supported:
    domain: manuals
    evaluator: entailment
    cutoff: 0.5
    relevance:
      function: bm25 * (0.8 + 0.2 * recency(source.updated, half_life=365d))
      min: 0.02
      top: 3

require:
  - coverage(supported) >= 0.7
