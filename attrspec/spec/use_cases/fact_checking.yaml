title: fact checking
finding: fact_verdicts
harm: {name: refuted, has: [refutes], lacks: [supports]}
needs:
  supports: a claim counts as true only if a source supports it
  refutes: without it, a false claim looks the same as one that no source mentions
trusted: true
rules: [perfect-coverage, disputed-as-true, future-evidence]
