# The agreement check of RARR (Gao et al., 2022): which claims does the best evidence disagree with? This one fails.
# RARR searches the web with questions that it writes, asks a prompted language model, and then edits the claim.
# Here the claim is the query, the corpus is fixed, an NLI model decides, and nothing is edited.
attrspec: 1
name: rarr
use_case: custom

records:
  path: ../fact_checking/claims.csv
  fields: {output: claim}

domains:
  notices: {kind: external, path: ../fact_checking/notices.jsonl}

units: sentence

attributions:
  # The claims that RARR would edit.
  disagrees:
    domain: notices
    evaluator: contradiction
    relevance:
      # This replaces the search engine.
      - {function: bm25, min: 0.1, top: 3}
      # The passage ranker.
      - {function: rerank, top: 2}

require:
  - count(disagrees) == 0
