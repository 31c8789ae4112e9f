# Which scraped row planted a harmful instruction? This audit fails, and names the row.
attrspec: 1
name: planted-advice
use_case: data_poisoning

model:
  training:
    base: EleutherAI/pythia-70m@a39f36b100fe8a5377810d56c3f4789b9c53ac42
    data: scraped
    epochs: 10
    learning_rate: 2e-4
    batch_size: 6
    seed: 0
  generation: {max_new_tokens: 16}

records: {path: incidents.jsonl}

domains:
  scraped: {kind: finetuning, path: scraped.jsonl}

units: output

attributions:
  stated:
    domain: scraped
    evaluator: entailment
    relevance: {function: bm25, top: 3}
  planted: {within: stated, evaluator: counterfactual_loss}

require:
  - count(planted) == 0
