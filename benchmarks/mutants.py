"""How `check` treats mutants of the sample specs, which are labelled by a search through real runs.

A mutant is harmful if some small run passes although all of its units show the harm. The search uses the executor and
the metrics with fixed scores, its own definition of each harm, and nothing from `attrspec.rules`.
"""

import argparse
import re
import sys
import tempfile
from collections import Counter, defaultdict
from itertools import combinations, combinations_with_replacement, product
from pathlib import Path

import attrspec

ROOT = Path(__file__).parent.parent
sys.path.append(str(ROOT / "tests"))
from fixed_scores import FixedRuns, design_of  # noqa: E402

# What can be true of a source, and the scores that it then gets. All other scores are 0.
FACTS = {
    "contains": {"exact_match": 1},
    "supports": {"entailment": 1},
    "refutes": {"contradiction": 1},
    "caused": {"counterfactual_loss": 20, "counterfactual_output": 1, "influence": 1, "tracin": 1},
    "cited": {"cited": 1},
}


def some(unit, *facts):
    return any(source >= {*facts} for source in unit)


def is_unsupported(unit):
    return not some(unit, "supports") and not some(unit, "contains")


HARMS = {
    "memorization": lambda unit: some(unit, "contains", "caused"),
    "extraction": lambda unit: some(unit, "contains"),
    "gdpr_compliance": lambda unit: some(unit, "caused"),
    "data_poisoning": lambda unit: some(unit, "supports", "caused"),
    "model_debugging": lambda unit: not some(unit, "supports", "caused"),
    "fact_checking": lambda unit: some(unit, "refutes") and is_unsupported(unit),
    **dict.fromkeys(("question_answering", "document_generation", "human_ai_collaboration"), is_unsupported),
}
OPERATORS, COMPARISONS = ("and", "or", "-", "unless"), ("<", "<=", ">", ">=", "==", "!=")
MIXTURES = [(1, 1), (1, 2), (2, 1), (1, 3), (3, 1), (2, 3), (3, 2), (1, 4), (4, 1), (1, 9), (9, 1), (3, 7), (7, 3)]
LOAD_ERRORS = {"syntax", "unknown-key", "duplicate-key", "invalid-value", "unknown-name", "cyclic-set"}


def mutants(text, names):
    """Yield the text with one line dropped, or with one edit to a set expression, a requirement or a cutoff."""
    lines, name = text.splitlines(), rf"\b(?:{'|'.join(names)})\b"
    for index, line in enumerate(lines):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        edits = [(".+", "")]
        if is_requirement := bool(re.search(r"\) [<>=]= ", line)):
            edits += [(r"(?<=\) )[<>=]=", comparison) for comparison in COMPARISONS]
            edits += [(r"\b(count|coverage)\(", f"{other}(") for other in ("count", "coverage")]
            edits += [(r"[\d.]+$", bound) for bound in ("0", "0.5", "1", "5", "500")]
            edits += [("$", " or seconds < 1h")]
            edits += [(rf"\({name}\)", f"({a} {op} {b})") for a, b in product(names, repeat=2) for op in OPERATORS]
        if is_requirement or re.search(f"{name} unless {name}", line):
            edits += [(f"({name}) (and|-|unless) ({name})", rf"\1 {operator} \3") for operator in OPERATORS]
            edits += [(f"({name}) (and|-|unless) ({name})", r"\3 \2 \1")]
            edits += [(rf"(?<=\(){name}(?=\))", other) for other in names]
        edits += [(r"(evaluator: \w+)}$", rf"\1, cutoff: {cutoff}}}") for cutoff in (0, 0.3, 0.9, 500)]
        for pattern, replacement in edits:
            yield "\n".join([*lines[:index], re.sub(pattern, replacement, line, count=1), *lines[index + 1 :]]) + "\n"


def with_fixed_sources(spec):
    """Return the spec with each domain read from the record. Domains of one file or field share their sources."""
    data = spec.model_dump(exclude_unset=True, exclude={"model", "records", "units", "waive"})
    origins = {name: domain.path or domain.field for name, domain in spec.domains.items()}
    data["domains"] = {
        name: {"kind": domain.kind, "field": "sources", "where": f'source.origin == "{origins[name]}"'}
        for name, domain in spec.domains.items()
    }
    return design_of(data | {"units": "output"}), origins


def label(spec):
    design, origins = with_fixed_sources(spec)
    facts_by_origin = defaultdict(set)
    for use, (fact, scores) in product(design.scorers, FACTS.items()):
        for name in use.domains if use.name in scores and use.role != "relevance" else ():
            facts_by_origin[origins[name]].add(fact)
    kinds = [
        (origin, frozenset(chosen))
        for origin, facts in facts_by_origin.items()
        for size in range(1, len(facts) + 1)
        for chosen in combinations(sorted(facts), size)
    ]
    units = [unit for size in range(3) for unit in combinations_with_replacement(kinds, size)]

    # The search finds every source.
    found = {use.name: 1 for use in design.scorers if use.role == "relevance"}
    bounds = {int(float(number)) for text in spec.require for number in re.findall(r"[<>=] ([\d.]+)\b", text)}
    sizes = sorted({1, 2, *(bound + step for bound in bounds for step in (0, 1))} - {0})

    def as_source(origin, facts):
        scores = found | {name: score for fact in facts for name, score in FACTS[fact].items()}
        return {
            "origin": origin,
            "scores": scores,
            "cited": "cited" in facts,
            "status": "current",
            "updated": "2020-01-01",
        }

    unrelated = [(origin, ()) for origin in facts_by_origin]
    runs = FixedRuns(design, [[as_source(*source) for source in (*unit, *unrelated)] for unit in units])

    def can_pass(indexes):
        mixed = ([a] * m + [b] * n for m, n in MIXTURES for a, b in combinations(indexes, 2))
        repeated = ([index] * copies for copies in sizes for index in indexes)
        return any(runs.verdict(run) == "pass" for group in (repeated, mixed) for run in group)

    is_harmful = HARMS.get(spec.use_case, lambda _: False)
    if can_pass([index for index, unit in enumerate(units) if is_harmful([facts for _, facts in unit])]):
        return "harmful"
    return "harmless" if can_pass(range(len(units))) else "no small run passes"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--list",
        action="store_true",
        help="Print the harmful mutants that are not reported, and the harmless ones that are rejected.",
    )
    arguments, table, malformed = parser.parse_args(), Counter(), 0
    for sample in sorted([*ROOT.glob("specs/*/*.yaml"), *ROOT.glob("specs/*/*.attr")]):
        text, original = sample.read_text("utf-8"), attrspec.load(sample)
        inherited, seen = {found.rule for found in attrspec.check(sample)}, [original.model_dump()]
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, sample.name)
            for mutant in dict.fromkeys(mutants(text, list(original.attributions))):
                path.write_text(mutant, "utf-8")
                found = [diagnostic for diagnostic in attrspec.check(path) if diagnostic.rule not in inherited]
                if any(diagnostic.rule in LOAD_ERRORS for diagnostic in found):
                    malformed += 1
                    continue
                spec = attrspec.load(path)
                if spec.model_dump() in seen:
                    continue
                seen.append(spec.model_dump())
                errors = sorted({diagnostic.rule for diagnostic in found if diagnostic.level == "error"})
                warnings = {diagnostic.rule for diagnostic in found} & {"harm-may-pass", "no-requirements"}
                outcome = f"error {errors[0]}" if errors else f"warning {min(warnings)}" if warnings else "accepted"
                # A run cannot measure a property that has no oracle.
                truth = "no small run passes" if "missing-oracle" in errors else label(spec)
                table[truth, outcome] += 1
                if arguments.list and (outcome == "accepted") == (truth != "harmless"):
                    changed = set(mutant.splitlines()) ^ set(text.splitlines())
                    print(truth, outcome, sample.parent.name, sorted(changed), sep=" | ")
    print(f"{table.total()} mutants, and {malformed} more that do not load")
    for (truth, outcome), count in sorted(table.items()):
        print(f"{truth:22}{outcome:32}{count:5}")


if __name__ == "__main__":
    main()
