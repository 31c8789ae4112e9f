"""`attrspec diff`: marks each change between two versions of a spec as weaker, stronger or neutral.

`versions` loads the two designs, and `compare` drives the rest. `renames` matches renamed sets and domains, and
`canonical` lists the keys that differ. `sets` and `settings` mark each difference, using `effects` to follow it to the
requirements. `requirements` marks the changes to the requirements themselves. Implications, subsets and example runs
come from `attrspec.rules.proofs`.
"""
