"""Claims and sources with a known answer: public sets, and others that are made from them or by a model."""

import csv
import json
import random
import re
import zlib
from itertools import cycle
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import yaml
from timing import read_jsonl

from attrspec.claims.plain import plain_text
from attrspec.text.quantities import MONTHS
from attrspec.text.segmentation import sentences

FILES = "wice/dev.jsonl, xquad/xquad.*.json, healthver/healthver_dev.csv and expertqa/rand_val.jsonl"


class Case(NamedTuple):
    claim: str
    source: str
    supports: bool
    refutes: bool | None
    """None where the labels do not say."""
    group: str
    """Cases of one group are never split between fitting and testing."""
    kind: str = ""
    question: str = ""
    """What the claim answers, if it is a bare answer."""


def balanced_accuracy(truths, predictions):
    pairs = list(zip(truths, predictions, strict=True))
    return mean(
        mean(bool(prediction) == bool(truth) for truth, prediction in pairs if truth == label)
        for label in (True, False)
    )


def wice(data):
    """A partly supported claim counts as unsupported."""
    for row in read_jsonl(data / "wice" / "dev.jsonl"):
        supports = row["label"] == "supported"
        source, title = "\n".join(row["evidence"]), row["meta"]["claim_title"]
        yield Case(row["claim"], source, supports, False if supports else None, title, row["label"])


def healthver(data):
    with (data / "healthver" / "healthver_dev.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            label = row["label"]
            yield Case(
                row["claim"].strip(), row["evidence"], label == "Supports", label == "Refutes", row["question"], label
            )


def expertqa(data):
    """The claims whose citations come with their text, each against all of that text."""
    for row in read_jsonl(data / "expertqa" / "rand_val.jsonl"):
        for claim in (claim for answer in row["answers"].values() for claim in answer["claims"]):
            texts = [text for cited in claim["evidence"] if (text := cited.partition("\n\n")[2].strip())]
            if texts and claim["support"] in ("Complete", "Partial", "Incomplete"):
                supports = claim["support"] == "Complete"
                text, refutes = plain_text(claim["claim_string"]), False if supports else None
                yield Case(text, "\n\n".join(texts), supports, refutes, row["question"], claim["support"])


def everyday(data):
    rows = yaml.safe_load(Path(__file__).with_name("everyday.yaml").read_text("utf-8"))
    for number, row in enumerate(rows):
        for kind in ("supports", "refutes", "neither"):
            for claim in row[kind]:
                yield Case(claim, row["source"], kind == "supports", kind == "refutes", str(number), kind)
        for claim in rows[number - 1]["refutes"] + rows[number - 2]["supports"]:
            yield Case(claim, row["source"], False, False, str(number), "unrelated")


_NUMBER = re.compile(r"(?<= )\d{2,4}(?=[ ,.](?!\d))")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{3,}(?: [A-Z][a-z]+)*")
_VERB = re.compile(r"\b(is|are|was|were|can|will|should)\b(?! not)")


def altered(data, each=50):
    """A sentence of one of ExpertQA's passages: as it is, with one thing changed, or against another passage."""
    rng = random.Random(0)
    passages = sorted({(case.source, case.group) for case in expertqa(data) if len(case.source) < 1200})
    found = [
        (text[start:end], text, group)
        for text, group in passages
        for start, end in sentences(text)
        if 50 < end - start < 220 and re.fullmatch(r"[A-Z][^\n]*\.", text[start:end])
    ]

    def swap(pattern, sentence, text):
        match, others = pattern.search(sentence), sorted(item for item in pattern.findall(text) if item not in sentence)
        return match and others and sentence[: match.start()] + rng.choice(others) + sentence[match.end() :]

    changes = {
        "same": lambda sentence, text: sentence,
        "unrelated": lambda sentence, text: rng.choice([candidate for candidate, other, _ in found if other != text]),
        "negated": lambda sentence, text: _VERB.search(sentence) and _VERB.sub(r"\1 not", sentence, count=1),
        "new number": lambda sentence, text: swap(_NUMBER, sentence, f" {rng.randrange(10, 2000)} x"),
        "number from the source": lambda sentence, text: swap(_NUMBER, sentence, text),
        "new name": lambda sentence, text: swap(_NAME, sentence, rng.choice(found)[0]),
        "name from the source": lambda sentence, text: swap(_NAME, sentence, text),
    }
    for kind, change in changes.items():
        rng.shuffle(found)
        made = [
            (claim, text, group) for sentence, text, group in found[: 40 * each] if (claim := change(sentence, text))
        ]
        for claim, text, group in made[:each]:
            refutes = {"same": False, "unrelated": False, "negated": True, "new number": True}.get(kind)
            yield Case(claim, text, kind == "same", refutes, group, kind)


def altered_wice(data):
    """WiCE's supported claims, which reword their sources, with one thing changed."""
    rng, cases = random.Random(0), [case for case in wice(data) if case.supports]
    names = [name for case in cases for name in _NAME.findall(case.claim) if name not in MONTHS]
    for case in cases:
        claim = case.claim
        changed = {
            "negated": _VERB.sub(r"\1 not", claim, count=1),
            "new number": _NUMBER.sub(lambda match: str(int(match[0]) + rng.choice([-3, -2, 1, 2, 5])), claim, count=1),
            "new name": _NAME.sub(lambda match: rng.choice(MONTHS if match[0] in MONTHS else names), claim, count=1),
        }
        yield from (
            Case(new_claim, case.source, False, None, case.group, kind)
            for kind, new_claim in changed.items()
            if new_claim != claim
        )


_ADDITIONS = [
    " after a long legal dispute",
    " because funding had run out",
    ", despite protests from local residents",
    " with help from a retired pilot",
    ", and later apologised in public",
    " during a heavy snowstorm",
    ", which angered several investors",
    " to avoid paying taxes",
    " on the advice of a lawyer",
    ", and won a prize for it",
]


def added(data):
    """Supported claims with something invented at their end."""
    cases = [case for cases in (wice, everyday, altered) for case in cases(data) if case.supports]
    for case, addition in zip(cases, cycle(_ADDITIONS), strict=False):
        kind = "to a copy" if case.kind == "same" else "to a short claim" if case.kind == "supports" else "to WiCE"
        yield Case(f"{case.claim.rstrip('.')}{addition}.", case.source, False, None, case.group, kind)


def elsewhere(data):
    """Claims against a long page on something else."""
    pages = [case.source for case in wice(data) if 500 < len(case.source.split()) < 1500][:20]
    claims = [*(case for case in everyday(data) if case.kind != "unrelated"), *list(healthver(data))[::60]]
    for case, page in zip(claims, cycle(pages), strict=False):
        yield Case(case.claim, page, False, False, case.group, "unrelated")


def xquad(data, language="en"):
    """Each paragraph's article, text, and questions with their answer and another of its answers, if one differs."""
    for article in json.loads((data / "xquad" / f"xquad.{language}.json").read_bytes())["data"]:
        for paragraph in article["paragraphs"]:
            answers = [question["answers"][0]["text"] for question in paragraph["qas"]]
            questions = []
            for at, (question, answer) in enumerate(zip(paragraph["qas"], answers, strict=True)):
                words = set(answer.lower().split())
                others = (
                    candidate
                    for candidate in answers[at:] + answers[:at]
                    if words.isdisjoint(candidate.lower().split())
                )
                questions.append(
                    (
                        question["question"],
                        answer,
                        next((o for o in others if o not in answer and answer not in o), None),
                    )
                )
            yield article["title"], paragraph["context"], questions


def is_held_out(title):
    """Nothing is fitted to three quarters of XQuAD's articles."""
    return zlib.crc32(title.encode()) % 4 > 0


def short_answers(data):
    """The right answer; another from its paragraph; the right one to a question with another name, or on other text."""
    paragraphs = [paragraph for paragraph in xquad(data) if not is_held_out(paragraph[0])]
    for (title, text, questions), (_, _, elsewhere) in zip(paragraphs, paragraphs[1:] + paragraphs[:1], strict=True):
        for question, answer, other in questions:
            yield Case(answer, text, True, None, title, "right", question)
            yield from [Case(other, text, False, None, title, "swapped", question)] if other else []
            names = [
                name for name in _NAME.findall(text) if not set(name.split()) & set(f"{question} {answer}".split())
            ]
            if names and _NAME.search(question):
                yield Case(answer, text, False, None, title, "other name", _NAME.sub(names[-1], question, count=1))
        for (_, answer, _), (question, _, _) in zip(questions[:2], elsewhere, strict=False):
            yield Case(answer, text, False, None, title, "not asked", question)


SETS = {
    "WiCE": wice,
    "HealthVer": healthver,
    "ExpertQA": expertqa,
    "everyday": everyday,
    "altered": altered,
    "altered WiCE": altered_wice,
    "added": added,
    "elsewhere": elsewhere,
}
