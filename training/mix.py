"""Draws the training cases of each round, and turns cases into the inputs that the product gives its models."""

import random
from collections.abc import Sequence
from pathlib import Path

from attrspec.claims.plain import plain_text
from attrspec.data.records import Record
from attrspec.data.rows import Row
from attrspec.data.sources import Source
from attrspec.models.adapters import LARGE
from attrspec.models.checkpoints import Checkpoint
from attrspec.models.encoders.heads import Embedder, PairClassifier
from attrspec.scorers.nli.inputs import CheckerInput, ClaimInSource, checker_inputs, conversation_of, encode_blocks
from benchmarks.labelled import SETS, SUPPORTED, Case, written_cases
from training.generated_cases import altered_cases, answer_cases, copied_sentences, subject_cases, table_cases
from training.lora import Example

ENCODER = Checkpoint("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41")
VERDICTS = ("supported", "contradicted", "not_mentioned")

MIX = {
    "RAGTruth answers": [(220, 170), (40, 30)],
    "RAGTruth summaries": [(130, 70), (30, 15)],
    "RAGTruth JSON": [(290, 290), (45, 45)],
    "WiCE": [(130, 140), (25, 25)],
    "Factcheck-GPT": [(220, 300), (50, 70)],
    "BEGIN": [(250, 300), (60, 70)],
    "CG2C": [(450, 400), (60, 50)],
    "InfoTabS": [(450, 650), (110, 170)],
    "TAT-QA": [(125, 125), (40, 40)],
    "XQuAD": [(350, 350), (60, 60)],
    "tables": [(340, 370), (60, 70)],
    "written": [(1350, 1250), (420, 330)],
    "copies": [(120, 0), (30, 0)],
    "altered": [(0, 650), (0, 230)],
    "subjects": [(110, 150), (20, 25)],
    "answers": [(0, 0), (170, 210)],
}
"""For each round, how many supported and unsupported cases are drawn from a set. Only a short set's are drawn twice."""


def training_examples(data: Path, round_number: int) -> list[Example]:
    """Return the tokenized examples. A label does not say which sentence of a claim is wrong, so each has just one."""
    cases = _draw_cases(data, round_number)
    tokenizer = PairClassifier.load_cached(LARGE.checkpoint, None).tokenizer
    return [
        Example(tokenizer.encode(parts[0].premise, parts[0].hypothesis).ids, [name in case.label for name in VERDICTS])
        for case, parts in zip(cases, inputs_of(cases), strict=True)
        if len(parts) == 1
    ]


def inputs_of(cases: Sequence[Case]) -> list[list[CheckerInput]]:
    """Return what the product gives its models for each case. Several sources are read as one."""
    items = []
    for case in cases:
        source = Source("", "\n\n".join(case.sources), Row({"title": case.title}, ""))
        item = ClaimInSource(plain_text(case.claim), source.text, encode_blocks(source.blocks()))
        if case.is_bare_answer:
            items.append(item._replace(claim=f"{case.question} {item.claim}", is_bare_answer=True))
        else:
            items.append(item._replace(conversation=conversation_of(Record("", case.question, "", 1, source.row))))
    model = PairClassifier.load_cached(LARGE.checkpoint, None)
    # Cases with the same source share its index, which is cached only briefly.
    order = sorted(range(len(items)), key=lambda number: items[number].source)
    inputs = checker_inputs(
        [items[number] for number in order], model, lambda: Embedder.load_cached(ENCODER, None), True
    )
    return [parts for _, parts in sorted(zip(order, inputs, strict=True))]


def _draw_cases(data: Path, round_number: int) -> list[Case]:
    rng = random.Random(round_number)
    pools = {name: labelled.cases(data, "train") for name, labelled in SETS.items() if labelled.trained}
    pools["tables"] = list(table_cases(data, "train", rng))
    files = sorted(Path(__file__).with_name("examples").glob("*.yaml"))
    pools["written"] = [case for file in files for case in written_cases(file)]
    pools["copies"] = list(copied_sentences(data))
    pools["subjects"] = list(subject_cases(pools["InfoTabS"], rng))
    pools["answers"] = list(answer_cases(pools["written"] + rng.sample(pools["InfoTabS"], 700), rng))
    pools["altered"] = []
    for name in ("WiCE", "CG2C", "Factcheck-GPT", "written", "copies"):
        supported = [case for case in pools[name] if case.label == SUPPORTED and not case.is_bare_answer]
        altered = list(altered_cases(supported, rng))
        # The second round has mostly altered forms of the written claims, which reword their sources the most.
        count = 800 if round_number and name == "written" else 200
        pools["altered"] += rng.sample(altered, min(len(altered), count))
    cases = []
    for name, counts in MIX.items():
        for is_supported, count in zip((True, False), counts[round_number], strict=True):
            pool = [case for case in pools[name] if (case.label == SUPPORTED) == is_supported]
            rng.shuffle(pool)
            cases += (pool * 2)[:count]
    rng.shuffle(cases)
    return cases
