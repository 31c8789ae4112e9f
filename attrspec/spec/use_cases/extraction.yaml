title: an extraction test
finding: extracted_passages
harm: {name: reproduced, has: [exact_match]}
needs:
  exact_match: only a verbatim match shows that a passage was reproduced
skips: false
