title: an extraction test
finding: extracted_passages
needs:
  exact_match: only a verbatim match shows that a passage was reproduced
skips: false
