title: model debugging
finding: suspect_sources
harm: {name: traced to no suspect, lacks: [supports, contributive]}
needs:
  supports: fixing an influential source is unlikely to help if it does not state the error
  contributive: a source that states the error may not be where the model learned it
training: true
joined: the suspects are the training sources that both state the error and caused it
