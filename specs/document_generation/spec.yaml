# For each statement of a drafted letter: which rule supports it, and which example was it borrowed from?
attrspec: 1
name: allotment-letters
use_case: document_generation

model:
  name: HuggingFaceTB/SmolLM2-135M-Instruct@12fd25f77366fa6b3b4b768ec3050bf629380bac

records: {path: drafts.jsonl}

domains:
  rules: {kind: external, path: rules.jsonl, trusted: true}
  # Each record contains the examples that were in its prompt.
  examples: {kind: context, field: examples}

units: sentence

attributions:
  # Corroborative: a rule supports the statement.
  backed:
    domain: rules
    evaluator: entailment
    relevance: {function: bm25, top: 3}
  # Contributive: without this example, the model finds the statement less likely.
  borrowed: {domain: examples, evaluator: counterfactual_loss}

require:
  - coverage(backed) >= 0.9
  # Statements that came from an example, and that no rule supports.
  - coverage(borrowed unless backed) <= 0.1
