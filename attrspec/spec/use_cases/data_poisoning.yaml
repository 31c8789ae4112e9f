title: a search for poisoned data
finding: suspect_sources
needs:
  supports: an influential source that does not hold the planted content may be innocent
  contributive: a source that holds the planted content may have had no effect
training: true
joined: the suspects are the training sources that both hold the content and caused it
