title: document generation
finding: provenance
harm: {name: unsupported, lacks: [supports]}
needs:
  supports: each statement of a draft has to be checked against a source that supports it
  contributive: the source that supports a statement may not be the one that it was borrowed from
