# Checks a newsletter's claims against what an invented town had published when each was made.
attrspec: 1
name: town-newsletter
use_case: fact_checking

records:
  path: claims.csv
  fields: {output: claim, time: published}

domains:
  # `trusted` vouches for the sources, and `as_of` excludes those dated after the claim.
  notices: {kind: external, path: notices.jsonl, trusted: true, as_of: date}

units: sentence

attributions:
  supported:
    domain: notices
    evaluator: entailment
    relevance: {function: bm25, min: 0.1, top: 3}
  # Without this set, a false claim would look the same as one that no source mentions.
  refuted:
    domain: notices
    evaluator: contradiction
    relevance: {function: bm25, min: 0.1, top: 3}
  # A claim that one source supports and another refutes is disputed, and does not count.
  confirmed: supported unless refuted

# The run passes only if all of these are true.
require:
  - coverage(confirmed) >= 0.4
  - coverage(refuted) <= 0.4
