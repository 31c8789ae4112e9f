title: human and AI collaboration
finding: provenance
harm: {name: unsupported, lacks: [supports]}
needs:
  supports: people have to see whether a suggestion is right before they act on it
  contributive: people also have to see where a suggestion came from
requires:
  instability: a recorded decision must get the same attributions when it is replayed
