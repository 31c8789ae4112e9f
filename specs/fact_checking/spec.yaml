# Checks a newsletter's claims against what an invented town had published when each was made.
attrspec: 1
name: town-newsletter
use_case: fact_checking

records:
  path: claims.csv
  fields: {output: claim, time: published}

domains:
  notices: {kind: external, path: notices.jsonl, trusted: true, as_of: date}

units: sentence

attributions:
  supported:
    domain: notices
    evaluator: entailment
    relevance: {function: bm25, min: 0.1, top: 3}
  refuted:
    domain: notices
    evaluator: contradiction
    relevance: {function: bm25, min: 0.1, top: 3}
  confirmed: supported unless refuted

require:
  - coverage(confirmed) >= 0.4
  - coverage(refuted) <= 0.4
