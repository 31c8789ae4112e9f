title: question answering
finding: cited_answers
harm: {name: unsupported, lacks: [supports]}
needs:
  supports: a reader can verify an answer only against sources that support it
