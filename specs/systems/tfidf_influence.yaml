# TF-IDF filtering before influence functions, as in Grosse et al. (2023).
# There the filter saves gradients. Here influence is relative to the strongest source of the whole domain, so the
# filter only narrows the set.
attrspec: 1
name: tfidf-influence
# For `author_compensation` or `gdpr_compliance`, `check` would refuse this filter: it misses paraphrased sources.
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
  influential:
    domain: articles
    evaluator: influence
    relevance: {function: tfidf, top: 3}

require:
  - coverage(influential) >= 0.6
