"""The faults that are found while a spec is read and resolved."""

from attrspec.diagnostics import Level
from attrspec.rules.registry import RULES, Rule

_EXPLANATIONS = {
    "syntax": "The YAML, a DSL statement or an expression cannot be parsed, or YAML split an expression at a comma.",
    "unknown-key": "A key or an option does not exist. The nearest spelling is suggested.",
    "duplicate-key": "A key is given twice, so one of its values would be lost.",
    "invalid-value": "A value is missing, has the wrong type, or does not go with the keys beside it.",
    "unknown-name": "A use case, domain, set, scorer, property or rule is named and does not exist.",
    "cyclic-set": "A set is defined in terms of itself.",
}

RULES.update({name: Rule(name, Level.ERROR, text, waivable=False) for name, text in _EXPLANATIONS.items()})
