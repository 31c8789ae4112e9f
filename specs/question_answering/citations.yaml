# Do the sources that a bot cites support what it says? This bot fails: it makes each kind of citation error.
attrspec: 1
name: citation-audit
use_case: question_answering

records:
  path: cited_answers.jsonl
  fields: {input: question, output: answer}

domains:
  retrieved: {kind: context, field: passages}

# Each part of a sentence may cite a source of its own.
units: clause

attributions:
  cited: {domain: retrieved, evaluator: cited}
  backed: {within: cited, evaluator: entailment}

require:
  - coverage(backed) >= 0.9
  # Citations that do not support their claim, or that name no source.
  - count(cited - backed) == 0
