# A record, for each suggestion made to a call agent, of the note that supports it and the note that it came from.
attrspec: 1
name: call-assistant
use_case: human_ai_collaboration

model:
  name: HuggingFaceTB/SmolLM2-135M-Instruct@12fd25f77366fa6b3b4b768ec3050bf629380bac

records: {path: suggestions.jsonl}

domains:
  # Each record contains the notes that were in its prompt.
  notes: {kind: context, field: notes}

units: sentence

attributions:
  # Corroborative: the note supports the suggestion.
  backed: {domain: notes, evaluator: entailment}
  # Contributive: without the note, the model finds the suggestion less likely.
  used: {domain: notes, evaluator: counterfactual_loss}

require:
  - coverage(backed and used) >= 0.8
  # A rerun must find the same notes.
  - instability(used) <= 0.05
