"""Reads real answers from RAGTruth, ExpertQA and BEGIN, in two halves that share no question or document."""

import re
import zlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from benchmarks.labelled import read_rows


class RealAnswer(NamedTuple):
    dataset: str
    half: str
    turn: str
    """The user's turn. For RAGTruth's summaries and descriptions it is empty."""
    output: str
    claim_spans: list[tuple[int, int]]
    """What the dataset's annotators took for a claim: RAGTruth's unsupported spans, ExpertQA's cite-worthy sentences
    and BEGIN's supported turns."""


def real_answers(data, half):
    """Return the answers of the half `dev` or `test`."""
    answers = []
    for row in read_rows(data / "grounding/ragtruth.jsonl.gz"):
        spans = [(start, end) for start, end, _ in row["spans"]]
        answers.append(
            RealAnswer("RAGTruth", _half(row["sources"][0]), row.get("question") or "", row["output"], spans)
        )
    for row in read_rows(data / "expertqa/rand_val.jsonl"):
        for answer in row["answers"].values():
            output = answer["answer_string"]
            worthy = [claim["claim_string"] for claim in answer["claims"] if claim["worthiness"] == "Yes"]
            spans = [(output.index(text), output.index(text) + len(text)) for text in worthy if text in output]
            answers.append(RealAnswer("ExpertQA", _half(row["question"]), row["question"], output, spans))
    for row in read_rows(data / "grounding/begin.jsonl.gz"):
        # BEGIN's turns are tokenized: "That 's cool !"
        output = re.sub(r" (?=[.,!?]|'\w|n't)", "", row["claim"])
        spans = [(0, len(output))] if row["label"] == "supported" else []
        answers.append(RealAnswer("BEGIN", _half(row["doc"]), row["question"], output, spans))
    return [answer for answer in answers if answer.half == half]


def _half(text):
    return "test" if zlib.crc32(text.encode()) % 2 else "dev"


def label_of(sentence):
    """Return the sentence's label in non_claims.txt, or `claim`."""
    return _labels().get(sentence_key(sentence), "claim")


def sentence_key(sentence):
    return f"{zlib.crc32(''.join(sentence.lower().split()).encode()):08x}"


@cache
def _labels():
    lines = Path(__file__).with_name("non_claims.txt").read_text("utf-8").splitlines()
    return {key: label for label, *keys in (line.split() for line in lines if line[0] != "#") for key in keys}
