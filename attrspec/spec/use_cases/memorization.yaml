title: a memorization audit
finding: memorized_passages
harm: {name: memorized, has: [exact_match, contributive]}
needs:
  exact_match: a source can shape an output without being reproduced in it
  contributive: a match alone may be a common phrase; the source must also have caused the output
training: true
joined: a passage is memorized only if the same training source both matches it and caused it
defaults: {ignore_common: true}
skips: false
