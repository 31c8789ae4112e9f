title: a search for poisoned data
finding: suspect_sources
harm: {name: planted by a training source, has: [supports, contributive]}
needs:
  supports: an influential source that does not contain the planted content may be innocent
  contributive: a source that contains the planted content may have had no effect
training: true
joined: the suspects are the training sources that both contain the content and caused it
