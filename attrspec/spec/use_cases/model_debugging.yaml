title: model debugging
finding: suspect_sources
needs:
  supports: an influential source that does not say what the output says is a poor thing to mend
  contributive: a source that states the error may not be where the model learnt it
training: true
joined: the suspects are the training sources that both state the error and caused it
