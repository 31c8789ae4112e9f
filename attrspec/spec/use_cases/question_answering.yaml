title: question answering
finding: cited_answers
needs:
  supports: a reader can verify an answer only against sources that support it
