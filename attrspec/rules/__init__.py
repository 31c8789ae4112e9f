"""The lint rules of `attrspec check`. Importing this package registers all of them.

A rule is in the module named after the part of the spec that it checks: `use_case`, `domains`, `model`, `relevance`,
`evaluators` (with cutoffs and oracles) or `requirements`. `harm` checks what a pass rules out,
and the rest are in `general`. `proofs` is the decision procedure that they share.

To add a rule, copy a neighbouring `@rule` function, write tests/fixtures/rules/NAME.txt, and run `make docs`.
"""

from attrspec.rules import domains, evaluators, general, harm, model, relevance, requirements, use_case  # noqa: F401
from attrspec.rules.registry import RULES, run_rules

__all__ = ["RULES", "run_rules"]
