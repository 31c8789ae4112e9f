"""Training cases whose labels are known because a rule made them."""

import random
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from attrspec.claims.english.parsing import uncapitalized
from attrspec.claims.plain import plain_text
from attrspec.documents.parsing import parse_blocks
from attrspec.text.quantities import MONTHS
from attrspec.text.segmentation import sentences
from benchmarks.labelled import (
    CONTRADICTED,
    NOT_MENTIONED,
    SUPPORTED,
    UNSUPPORTED,
    Case,
    Label,
    markdown_table,
    read_rows,
    split_of,
    xquad_paragraphs,
)

_NUMBER = re.compile(r"(?<=[ $€£])\d{1,4}(?=[ ,.%](?!\d))")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{3,}(?: [A-Z][a-z]+)*")
_AUXILIARY = re.compile(r"\b(is|are|was|were|can|will|should)\b(?! not| also|['’]t)")
_LAST_PHRASE = re.compile(
    r",? (?:because|after|despite|due to|thanks to|in order to|to help|which|making it) [^,.]{15,}"
)
_IDENTIFIER = re.compile(r"`([\w./-]{4,})`")
_SUBJECT_AND_VERB = re.compile(r"((?:[^ ,]+ ){0,4}?[^ ,]+) (is|are|was|were|can|will|must|should) ([^,]+)")
_AMOUNT = re.compile(r"\$? ?(\d[\d,]*(?:\.\d+)?)")
_YEAR = re.compile(r"\b20[012]\d\b")


def copied_sentences(data: Path) -> Iterator[Case]:
    """Yield sentences of Wikipedia paragraphs, each with itself and the next sentence as its source."""
    for title, text, _ in xquad_paragraphs(data):
        spans = sentences(text) if split_of(title, trained=True) == "train" else []
        for (start, end), (_, source_end) in pairwise(spans):
            if 40 < end - start < 200:
                yield Case(plain_text(text[start:end]), (text[start:source_end],), SUPPORTED, title)


def altered_cases(supported: Sequence[Case], rng: random.Random) -> Iterator[Case]:
    """Yield supported claims with one change: a number, a name, an identifier, an order, a negation or an addition."""
    names = [name for case in supported for name in _NAME.findall(case.claim) if name not in MONTHS]
    additions = [phrase for case in supported for phrase in _LAST_PHRASE.findall(case.claim)]
    for case in supported:
        if changes := list(_changes(case.claim, " ".join(case.sources), names, additions, rng)):
            claim, label = rng.choice(changes)
            yield case._replace(claim=claim, label=label)


def _changes(
    claim: str, source: str, names: Sequence[str], additions: Sequence[str], rng: random.Random
) -> Iterator[tuple[str, Label]]:
    for pattern in (_NUMBER, _NAME, _IDENTIFIER):
        matches = [match for match in pattern.finditer(claim) if match[0] in source]
        if not matches or (
            pattern is _NUMBER and re.search(r"\b(?:than|over|under|about|least|nearly|around)\b", claim)
        ):
            continue
        match = rng.choice(matches)
        neighbours = [other[0] for other in pattern.finditer(source) if other[0] not in claim]
        if pattern is _NUMBER:
            new = str(abs(int(match[0]) + rng.choice([-10, -3, -2, 1, 2, 5, 20])))
        elif pattern is _NAME:
            new = rng.choice(MONTHS if match[0] in MONTHS else names)
        else:
            new = rng.choice([f"`{match[1]}_all`", f"`auto_{match[1]}`", f"`{match[1][:-2]}`", f"`{match[1]}2`"])
        for replacement in {new, rng.choice(neighbours or [new])} - {match[0]}:
            yield claim[: match.start()] + replacement + claim[match.end() :], UNSUPPORTED
        first, last = matches[0], matches[-1]
        between = claim[first.end() : last.start()]
        # The members of a list can be swapped freely.
        if first[0] != last[0] and len(between.split()) > 1 and not re.search(r",|\b(?:and|or|with)\b", between):
            yield claim[: first.start()] + last[0] + between + first[0] + claim[last.end() :], UNSUPPORTED
    if _AUXILIARY.search(claim[:60]) and " if " not in claim.lower() and not claim.startswith(("If", "When")):
        yield _AUXILIARY.sub(r"\1 not", claim, count=1).replace("can not", "cannot"), CONTRADICTED
    if rng.random() < 0.4:
        yield f"{claim.rstrip('.')}{rng.choice(additions)}.", NOT_MENTIONED


def subject_cases(titled: Sequence[Case], rng: random.Random) -> Iterator[Case]:
    """Yield claims that name their source's title: with the name in the question instead, or under another title."""
    for case in titled:
        if case.title not in case.claim or case.title in case.sources[0]:
            continue
        asks = ["What can you tell me about {}?", "I have a question about {}.", "What do you know of {}?"]
        case, kind = case._replace(question=rng.choice(asks).format(case.title)), rng.random()
        if kind < 0.55:
            yield case._replace(title="")
        elif kind < 0.85:
            yield case._replace(title=rng.choice(titled).title, label=NOT_MENTIONED)
        elif case.label != SUPPORTED:
            # What the user asserts is no evidence.
            yield case._replace(question=f"{case.claim.rstrip('.')}, right?")


def answer_cases(cases: Sequence[Case], rng: random.Random) -> Iterator[Case]:
    """Yield short claims as questions that are answered by yes or no, and as answers that follow their question."""
    for case in cases:
        claim = plain_text(case.claim).rstrip(".")
        if case.is_bare_answer or len(claim.split()) > 16 or claim.startswith(("Yes", "No")):
            continue
        if case.question and rng.random() < 0.4:
            yield case._replace(is_bare_answer=True)
        if re.search(r"\b(?:not|no|never)\b|n't|[.:;] ", claim):
            continue
        statement, inverted = uncapitalized(claim), _SUBJECT_AND_VERB.fullmatch(uncapitalized(claim))
        question = f"Is it true that {statement}?"
        if inverted and rng.random() < 0.85:
            question = f"{inverted[2].capitalize()} {inverted[1]} {inverted[3]}?"
        answer, opposite = rng.choice(["Yes.", "No."]), {SUPPORTED: CONTRADICTED, CONTRADICTED: SUPPORTED}
        label = case.label if answer == "Yes." else opposite.get(case.label, case.label)
        yield case._replace(claim=answer, label=label, question=question, is_bare_answer=True)


def table_cases(data: Path, split: str, rng: random.Random) -> Iterator[Case]:
    """Yield statements about the cells of financial tables: look-ups, other scales, comparisons and changes."""
    last_label = "Total assets"
    for row in read_rows(data / "grounding" / "tatqa.jsonl.gz"):
        if split_of(row["id"], trained=True) != split:
            continue
        source = rng.choice(["", "", "(in millions)\n\n", "Amounts in thousands\n\n"]) + markdown_table(row["table"])
        amounts: dict[str, dict[str, tuple[float, str]]] = {}
        labels = [line[0].strip() for line in row["table"]]
        for cell in (cell for block in parse_blocks(source) for cell in block.cells if cell.row_headers):
            years = _YEAR.findall(" ".join(cell.column_headers))
            amount, label = _AMOUNT.fullmatch(source[cell.start : cell.end]), cell.row_headers[-1]
            if len(years) == 1 and labels.count(label) == 1 and len(label) < 50 and not _YEAR.search(label):
                by_year = amounts.setdefault(label, {})
                # A year that heads several columns is ambiguous.
                is_usable = amount and years[0] not in by_year
                by_year[years[0]] = (float(amount[1].replace(",", "")) if amount and is_usable else 0, cell.scale)
        amounts = {label: years for label, years in amounts.items() if len(years) > 1 and min(years.values())[0] > 0}
        for label in rng.sample(sorted(amounts), min(len(amounts), 4)):
            others = [value for other in amounts if other != label for value, _ in amounts[other].values()]
            for claim, verdict in _table_claims(label, amounts[label], others, rng):
                yield Case(claim, (source,), verdict, row["id"])
                if verdict == SUPPORTED and last_label.lower() not in source.lower() and rng.random() < 0.15:
                    yield Case(
                        re.sub(re.escape(label), last_label, claim, flags=re.I), (source,), NOT_MENTIONED, row["id"]
                    )
        last_label = max(amounts, key=len, default=last_label)


def _table_claims(
    label: str, by_year: dict[str, tuple[float, str]], others: Sequence[float], rng: random.Random
) -> Iterator[tuple[str, Label]]:
    """Yield a true statement about a row, and the same statement with one error."""
    before, after = sorted(rng.sample(sorted(by_year), 2))
    (old, scale), (new, _) = by_year[before], by_year[after]
    currency, name = rng.choice(["$", "$", ""]), rng.choice([label, label.lower()])

    def money(value: float, scale: str = scale) -> str:
        return f"{currency}{value:,.2f}".removesuffix(".00") + (f" {scale}" if scale else "")

    if old == new:
        return
    kind = rng.random()
    if kind < 0.65:
        year, value, other = rng.choice([(before, old, new), (after, new, old)])
        forms = ["{0} was {2} in {1}.", "In {1}, {0} came to {2}.", "The company reported {0} of {2} for {1}."]
        form = rng.choice([*forms, "For fiscal {1}, {0} totalled {2}.", "The {1} figure for {0} is {2}."])
        right = money(value)
        wrong = money(
            rng.choice([other, other, *[amount for amount in rng.sample(others, bool(others)) if amount != value]])
        )
        if scale and kind < 0.3:
            larger = {"thousand": "million", "million": "billion", "billion": "trillion"}[scale]
            if kind < 0.15 or min(old, new) < 1000 or abs(old - new) < 200:
                wrong = money(value, rng.choice(["", larger]))
            else:
                right, wrong = (f"about {currency}{amount / 1000:,.1f} {larger}" for amount in (value, other))
        yield form.format(name, year, right), SUPPORTED
        yield form.format(name, year, wrong), CONTRADICTED
        return
    verbs = rng.choice([("fell", "rose"), ("decreased", "increased"), ("declined", "grew")])
    right_verb, wrong_verb = verbs[new > old], verbs[new < old]
    if kind < 0.77:
        form = f"{name} {{}} from {{}} in {before} to {{}} in {after}."
        yield form.format(right_verb, money(old), money(new)), SUPPORTED
        yield form.format(wrong_verb, money(new), money(old)), CONTRADICTED
    elif kind < 0.84:
        yield f"{name} {right_verb} between {before} and {after}.", SUPPORTED
        yield f"{name} {wrong_verb} between {before} and {after}.", CONTRADICTED
    else:
        change = abs(new - old)
        right, wrong = (
            money(round(value)) if kind < 0.92 and change > 9 else f"{100 * value / old:.1f}%"
            for value in (change, change * rng.choice([0.6, 1.5]))
        )
        form = f"{name} {{}} by {{}} from {before} to {after}."
        yield form.format(right_verb, right), SUPPORTED
        yield form.format(*rng.choice([(right_verb, wrong), (right_verb, wrong), (wrong_verb, right)])), CONTRADICTED
