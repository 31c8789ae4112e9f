"""The decision procedure behind `check`, `explain` and `diff`: is there a run in which these requirements hold?

`prover` is the entry point. It has `sets` and `conditions` translate a design into `diagrams`, and its requirements
into ranges of quantities. `search` tries the alternatives of each `or`, and `runs` looks for units and sources that put
every quantity in its range, with `integer_programs`. `examples` puts such a run into words.
docs/methods/proofs.md describes the method and its assumptions.
"""
