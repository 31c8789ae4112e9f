"""Public sets of labelled claims with their sources, split by document into train, validation and test."""

import csv
import gzip
import json
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from attrspec.claims.plain import plain_text
from attrspec.claims.units import split_into_units
from attrspec.data.records import Record
from attrspec.data.rows import Row
from attrspec.spec.model import Units

FILES = "grounding/*.jsonl.gz, wice/dev.jsonl, xquad/xquad.*.json, healthver/healthver_dev.csv, expertqa/rand_val.jsonl"

Label = frozenset[str]
"""The verdicts that agree with a case's label. Many sets do not say why a claim is unsupported."""

SUPPORTED, CONTRADICTED, NOT_MENTIONED = (frozenset([name]) for name in ("supported", "contradicted", "not_mentioned"))
UNSUPPORTED = CONTRADICTED | NOT_MENTIONED


class Case(NamedTuple):
    claim: str
    sources: tuple[str, ...]
    label: Label
    group: str
    """Cases of one group, such as a document, are always in the same split."""
    question: str = ""
    is_bare_answer: bool = False
    """Whether the claim means something only after its question."""
    title: str = ""


def split_of(group: str, trained: bool) -> str:
    """Return a group's split. A set that is not trained on is half validation and half test."""
    bucket = zlib.crc32(group.encode()) % 20
    if trained:
        return "train" if bucket < 12 else "validation" if bucket < 15 else "test"
    return "validation" if bucket < 10 else "test"


def read_rows(path: Path) -> list[dict[str, Any]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return list(map(json.loads, file))


def _binary(label: str) -> Label:
    return SUPPORTED if label == "supported" else UNSUPPORTED


def ragtruth(data: Path, task: str) -> Iterator[Case]:
    """Yield each claim of each answer, labelled by the hallucinated spans that it overlaps."""
    for row in read_rows(data / "grounding" / "ragtruth.jsonl.gz"):
        if row["task"] != task:
            continue
        record = Record(row["id"], row["question"] or "", row["output"], 1, Row({}, ""))
        for unit in split_into_units(record, Units(kind="sentence"), skips=True).units:
            if unit.is_code:
                continue
            kinds = [kind for start, end, kind in row["spans"] if min(end, unit.end) - max(start, unit.start) > 2]
            conflicts = any("Conflict" in kind for kind in kinds)
            # A conflict may be with a part of the source that the checker is not shown.
            label = UNSUPPORTED if conflicts else NOT_MENTIONED if kinds else SUPPORTED
            yield Case(unit.claim, tuple(row["sources"]), label, row["sources"][0], record.input)


def wice(data: Path) -> Iterator[Case]:
    for row in read_rows(data / "wice" / "dev.jsonl"):
        yield Case(row["claim"], ("\n".join(row["evidence"]),), _binary(row["label"]), row["meta"]["claim_title"])


def factcheck(data: Path) -> Iterator[Case]:
    labels = {"completely-support": SUPPORTED, "refute": CONTRADICTED}
    for row in read_rows(data / "grounding" / "factcheck.jsonl.gz"):
        yield Case(row["claim"], (row["doc"],), labels.get(row["label"], NOT_MENTIONED), row["claim"])


def begin(data: Path) -> Iterator[Case]:
    for row in read_rows(data / "grounding" / "begin.jsonl.gz"):
        yield Case(row["claim"], (row["doc"],), _binary(row["label"]), row["doc"], row["question"])


def cg2c(data: Path) -> Iterator[Case]:
    """Yield the claims that come with their document. These were labelled by a model."""
    for row in read_rows(data / "grounding" / "cg2c.jsonl.gz"):
        if row["doc"]:
            yield Case(row["claim"], (row["doc"],), _binary(row["label"]), row["doc"][:80])


def infotabs(data: Path) -> Iterator[Case]:
    """Yield claims about key-value tables, which are written in turn as Markdown, JSON, a list and plain lines."""
    labels = {"supported": SUPPORTED, "refuted": CONTRADICTED, "neither": NOT_MENTIONED}
    for name in ("train", "dev"):
        for row in read_rows(data / "grounding" / f"infotabs_{name}.jsonl.gz"):
            table = {
                key.strip(): ", ".join(" ".join(v.split()) for v in values) for key, values in row["table"].items()
            }
            title = table.pop("title")
            forms = [
                "| Field | Value |\n|---|---|\n" + "\n".join(f"| {key} | {value} |" for key, value in table.items()),
                json.dumps(table, ensure_ascii=False),
                "\n".join(f"- {key}: {value}" for key, value in table.items()),
                "\n".join(f"{key}: {value}" for key, value in table.items()),
            ]
            source = forms[zlib.crc32(row["id"].encode()) % len(forms)]
            yield Case(row["claim"].strip(), (source,), labels[row["label"]], title, title=title)


def markdown_table(grid: list[list[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in grid]
    return "\n".join([lines[0], "|---" * len(grid[0]) + "|", *lines[1:]])


def tatqa(data: Path) -> Iterator[Case]:
    """Yield each question whose answer is one number of the table: with that cell, and with a neighbouring one."""
    for row in read_rows(data / "grounding" / "tatqa.jsonl.gz"):
        grid = row["table"]
        cells = {(r, c): cell.strip() for r, line in enumerate(grid) for c, cell in enumerate(line) if c and r}
        numbers = {place: cell for place, cell in cells.items() if any(map(str.isdigit, cell)) and len(cell) < 14}
        for number, question in enumerate(row["questions"]):
            if (question["answer_type"], question["answer_from"][:5]) != ("span", "table"):
                continue
            places = [place for place, cell in numbers.items() if cell == question["answer"][0].strip()]
            if len(places) != 1 or (numbers[places[0]].isdigit() and numbers[places[0]].startswith("20")):
                continue
            (r, c), across = places[0], number % 2
            around = [(r + step * (1 - way), c + step * way) for way in (across, 1 - across) for step in (1, -1)]
            if neighbour := next((numbers[place] for place in around if place in numbers), None):
                for answer, label in ((numbers[r, c], SUPPORTED), (neighbour, UNSUPPORTED)):
                    yield Case(answer, (markdown_table(grid),), label, row["id"], question["question"], True)


def xquad_paragraphs(data: Path, language: str = "en") -> Iterator[tuple[str, str, list[tuple[str, str]]]]:
    """Yield each paragraph's article, text, and questions with their answers."""
    for article in json.loads((data / "xquad" / f"xquad.{language}.json").read_bytes())["data"]:
        for paragraph in article["paragraphs"]:
            pairs = [(pair["question"].strip(), pair["answers"][0]["text"]) for pair in paragraph["qas"]]
            yield article["title"], paragraph["context"], pairs


def xquad(data: Path) -> Iterator[Case]:
    """Yield each question with its answer, and with the answer to another question on the same paragraph."""
    for title, text, pairs in xquad_paragraphs(data):
        for position, (question, answer) in enumerate(pairs):
            words = set(answer.lower().split())
            others = (
                other for _, other in pairs[position:] + pairs[:position] if words.isdisjoint(other.lower().split())
            )
            if wrong := next((other for other in others if other not in answer and answer not in other), None):
                yield Case(answer, (text,), SUPPORTED, title, question, True)
                yield Case(wrong, (text,), UNSUPPORTED, title, question, True)


def summedits(data: Path) -> Iterator[Case]:
    for row in read_rows(data / "grounding" / "summedits.jsonl.gz"):
        yield Case(row["claim"], (row["doc"],), _binary(row["label"]), row["doc"])


def expertqa(data: Path) -> Iterator[Case]:
    """Yield the claims whose citations come with their text, each with all of that text."""
    for row in read_rows(data / "expertqa" / "rand_val.jsonl"):
        for claim in (claim for answer in row["answers"].values() for claim in answer["claims"]):
            texts = [text for cited in claim["evidence"] if (text := cited.partition("\n\n")[2].strip())]
            if texts and claim["support"] in ("Complete", "Partial", "Incomplete"):
                label = SUPPORTED if claim["support"] == "Complete" else UNSUPPORTED
                yield Case(plain_text(claim["claim_string"]), ("\n\n".join(texts),), label, row["question"])


def healthver(data: Path) -> Iterator[Case]:
    labels = {"Supports": SUPPORTED, "Refutes": CONTRADICTED, "Neutral": NOT_MENTIONED}
    with (data / "healthver" / "healthver_dev.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            yield Case(row["claim"].strip(), (row["evidence"],), labels[row["label"]], row["claim"])


def written_cases(path: Path) -> Iterator[Case]:
    """Yield the cases of a YAML file of sources with claims under `supports`, `refutes` and `neither`."""
    labels = {"supports": SUPPORTED, "refutes": CONTRADICTED, "neither": NOT_MENTIONED}
    for entry in yaml.safe_load(path.read_bytes()):
        source = entry["source"].strip()
        case = Case("", (source,), SUPPORTED, source, entry.get("question", ""), title=entry.get("title", ""))
        for key, label in labels.items():
            yield from (case._replace(claim=claim, label=label) for claim in entry.get(key, ()))
        for question, answer, key in entry.get("answers", ()):
            yield case._replace(claim=answer, label=labels[key], question=question, is_bare_answer=True)


class LabelledSet(NamedTuple):
    read: Callable[[Path], Iterator[Case]]
    trained: bool

    def cases(self, data: Path, split: str) -> list[Case]:
        return [case for case in self.read(data) if split_of(case.group, self.trained) == split]

    def sample(self, data: Path, split: str, size: int) -> list[Case]:
        """Return up to `size` supported cases and as many unsupported ones, always the same."""
        cases = sorted(self.cases(data, split), key=lambda case: zlib.crc32(f"{case.claim}{case.sources}".encode()))
        supported = [case for case in cases if case.label == SUPPORTED]
        return supported[:size] + [case for case in cases if case.label != SUPPORTED][:size]


SETS = {
    "RAGTruth answers": LabelledSet(lambda data: ragtruth(data, "QA"), trained=True),
    "RAGTruth summaries": LabelledSet(lambda data: ragtruth(data, "Summary"), trained=True),
    "RAGTruth JSON": LabelledSet(lambda data: ragtruth(data, "Data2txt"), trained=True),
    "WiCE": LabelledSet(wice, trained=True),
    "Factcheck-GPT": LabelledSet(factcheck, trained=True),
    "BEGIN": LabelledSet(begin, trained=True),
    "CG2C": LabelledSet(cg2c, trained=True),
    "InfoTabS": LabelledSet(infotabs, trained=True),
    "TAT-QA": LabelledSet(tatqa, trained=True),
    "XQuAD": LabelledSet(xquad, trained=True),
    "SummEdits": LabelledSet(summedits, trained=False),
    "ExpertQA": LabelledSet(expertqa, trained=False),
    "HealthVer": LabelledSet(healthver, trained=False),
}
