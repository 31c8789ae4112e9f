"""Writes the pages that come from the code: `make docs`."""

from pathlib import Path

from attrspec.review.explain.blocks import Heading, Table, as_markdown, code
from attrspec.review.explain.topics import explain_scorer
from attrspec.rules import RULES
from attrspec.rules.use_case import needs_of
from attrspec.spec.properties import PROPERTIES
from attrspec.spec.scorers import builtin_scorers
from attrspec.spec.use_cases import builtin_use_case, use_case_names

NOTICE = "<!-- Written by `make docs` from the code. -->"


def table(header, rows):
    return as_markdown([Table(header, rows)])


def yes_no(flag):
    return "yes" if flag else "no"


def use_case_row(case):
    needs = list(needs_of(case))
    sets = ", ".join(need.what for need in needs if need.key not in case.requires)
    return code(case.name), sets, ", ".join(case.requires), ", ".join(map(code, case.rules))


def rules_page():
    cases = table(
        ["`use_case`", "sets it needs", "must `require`", "further rules"],
        [use_case_row(builtin_use_case(name)) for name in use_case_names()],
    )
    errors, warnings = ([rule for rule in RULES.values() if rule.level == level] for level in ("error", "warning"))
    errors.sort(key=lambda rule: (rule.check is not None, rule.name))
    return f"""{NOTICE}
# Use cases and rules

`attrspec check` holds a spec against its use case, and reports all faults in one pass. An error stops `run`. A
warning fails only `check --strict`.

```yaml
waive:
  short-units: part numbers are rare enough at three words
```

A waived finding is still shown, at the level `waived`, with its reason. A fault that leaves nothing to run cannot be
waived.

## Use cases

{cases}

`empty` is `count(set) == 0`, `recall` a lower bound on it, and `instability` an upper bound on `instability` or
`share_instability`. [`specs/`](../specs) has a sample of each use case, and a team can
[write its own](extending.md).

## Errors

{table(["rule", "waivable", "meaning"], [(code(r.name), yes_no(r.waivable), r.explanation) for r in errors])}

## Warnings

{table(["rule", "meaning"], [(code(rule.name), rule.explanation) for rule in warnings])}

[`tests/fixtures/rules`](../tests/fixtures/rules) has, for each rule, specs that fire it and specs that do not.
"""


def scorer_section(scorer):
    return as_markdown([Heading(code(scorer.name), 3), *explain_scorer(scorer)])


def reference_page():
    titles = {
        "corroborative": "Corroborative evaluators",
        "contributive": "Contributive evaluators",
        "relevance": "Relevance functions",
    }
    families = "\n\n".join(
        "\n\n".join([f"## {title}", *(scorer_section(s) for s in builtin_scorers().values() if s.family == family)])
        for family, title in titles.items()
    )
    properties = [
        (code(found.signature(name)), found.summary, yes_no(found.oracle)) for name, found in PROPERTIES.items()
    ]
    return f"""{NOTICE}
# Scorers and properties

Any scorer whose range is 0 to 1 may also stand in a relevance function. [Scoring](scoring.md) gives the methods,
and installed packages can [add scorers](extending.md).

{families}

## Properties

{table(["property", "value", "needs an oracle"], properties)}
"""


PAGES = {"rules.md": rules_page, "reference.md": reference_page}

if __name__ == "__main__":
    for name, page in PAGES.items():
        Path(__file__).with_name(name).write_text(page(), "utf-8")
