# Citation checking in the manner of ALCE (Gao, Yen, Yu and Chen, 2023). This bot fails.
# ALCE asks a far larger NLI model, and reads only the first three citations of a sentence, so its figures will differ.
attrspec: 1
name: alce
use_case: question_answering

records:
  path: ../question_answering/cited_answers.jsonl
  fields: {input: question, output: answer}

domains:
  passages: {kind: context, field: passages}

units: sentence

attributions:
  # The system under test is the bot: its set is the sources that it cites.
  cited:
    domain: passages
    evaluator: cited
    oracle: entailment

require:
  # Citation recall: the share of sentences whose cited passages, put together, entail them.
  - citation_recall(cited) >= 0.8
  # Citation precision: the share of citations that entail their sentence alone, or that the others need.
  - citation_precision(cited) >= 0.8
