"""Trains the classifier of attrspec/claims/claim_filter.py, and writes its weights into the package.

Run `python -m training.train_claim_filter --data FOLDER` from the repository's root. It reads the `dev` half of
RAGTruth (MIT), ExpertQA (MIT) and BEGIN (CC BY 4.0) with the labels in benchmarks/non_claims.txt, claims from
Factcheck-GPT and SummEdits (Apache-2.0), and the examples in claim_filter_examples.txt.
"""

import argparse
import random
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from attrspec.claims.claim_filter import CLASSES, WEIGHTS, features, has_specifics, terms_of, words_of
from attrspec.claims.framing import without_framing
from attrspec.claims.plain import plain_text
from attrspec.text.segmentation import sentences
from benchmarks.labelled import read_rows
from benchmarks.real_answers import label_of, real_answers

LABELS = ("claim", *CLASSES)
EXPANSIONS = 140
FUNCTION_WORDS = 60
STEPS, LEARNING_RATE, L2 = 150, 0.3, 0.15
SMALLEST_WEIGHT = 0.4
CHOICE = re.compile(r"\{([^{}]*)\}")


class Example(NamedTuple):
    sentence: str
    turn: str
    label: str


def read_templates():
    label = None
    for line in Path(__file__).with_name("claim_filter_examples.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            label = line.strip("[]")
        elif line and not line.startswith("#"):
            yield line, label


def real_examples(data, rng):
    for answer in real_answers(data, "dev"):
        for start, end in sentences(answer.output):
            sentence = answer.output[start:end]
            if (label := label_of(sentence)) in LABELS and not sentence.endswith("?"):
                yield Example(without_framing(plain_text(sentence)), answer.turn, label)
    for name in ("factcheck", "summedits"):
        for claim in sorted({row["claim"] for row in read_rows(data / f"grounding/{name}.jsonl.gz")}):
            yield Example(claim[slice(*sentences(claim)[0])], rng.choice(["", claim]), "claim")


def choose(options, rng):
    """Leave an optional phrase out at least one time in three, because the short forms are the common ones."""
    return "" if "" in options and rng.random() < 1 / 3 else rng.choice(options)


def written_examples(turns, rng):
    for template, label in read_templates():
        for _ in range(EXPANSIONS):
            turn = rng.choice(turns)
            sentence = CHOICE.sub(lambda choice: choose(choice[1].split("|"), rng), template).replace("WORD", "zzz")
            while "TOPIC" in sentence:
                sentence = sentence.replace("TOPIC", " ".join(turn.rstrip("?.").split()[-rng.randint(1, 5) :]), 1)
            # A claim is one even if the user's turn has all its words, and a refusal may reword the question.
            if rng.random() < 0.3:
                turn = {"claim": sentence, "refusal": ""}.get(label, turn)
            yield Example(sentence.strip(), turn, label)
            # Each part of a courtesy is classified alone too.
            if label == "courtesy" and ", " in sentence:
                yield from (Example(part, turn, label) for part in sentence.split(", "))


def harder_claims(examples, vocabulary, rng):
    """Yield pieces of claims, short claims joined to a courtesy, and short claims that have only known words."""
    claims = [example for example in examples if example.label == "claim" and example.sentence]
    courtesies = [example.sentence for example in examples if example.label == "courtesy"]
    for sentence, turn, _ in rng.sample(claims, 2500):
        words = sentence.split()
        start = rng.randrange(len(words))
        yield Example(" ".join(words[start : start + rng.randint(1, 4)]), rng.choice([turn, sentence]), "claim")
    short_claims, known = [claim for claim in claims if 3 < len(claim.sentence.split()) < 9], sorted(vocabulary)
    for sentence, turn, _ in rng.sample(short_claims, 2000):
        words = [word if word.lower() in vocabulary else rng.choice(known) for word in words_of(sentence)]
        yield Example(" ".join(words), turn, "claim")
    for sentence, turn, _ in rng.sample(short_claims, 500):
        yield Example(" and ".join(rng.sample([sentence.lower(), rng.choice(courtesies)], 2)), turn, "claim")


def vocabulary_of(examples):
    """Return the words of the written non-claims, and the commonest words of all."""
    templates = " ".join(template for template, label in read_templates() if label != "claim")
    written = {word.lower() for word in words_of(re.sub(r"TOPIC|WORD|[{|}]", " ", templates)) if not word.isdecimal()}
    counts = Counter(word for example in examples for word in words_of(example.sentence) if word.islower())
    return written | {word for word, _ in counts.most_common(FUNCTION_WORDS)}


def fit(rows, labels):
    """Fit a softmax regression by Adam, with the logit of `claim` fixed at 0. Return each feature's weights."""
    names = sorted(name for name, count in Counter(name for row in rows for name in row).items() if count > 1)
    column_of = {name: column for column, name in enumerate(names)}
    cells = [(index, column_of[name]) for index, row in enumerate(rows) for name in row if name in column_of]
    row_ids, columns = np.array(cells).T
    targets = np.eye(len(LABELS))[[LABELS.index(label) for label in labels]].T[1:]
    weights, mean, variance = np.zeros((3, len(CLASSES), len(names)))
    for step in range(1, STEPS + 1):
        odds = np.exp([np.bincount(row_ids, by_class[columns], len(rows)) for by_class in weights])
        errors = odds / (1 + odds.sum(axis=0)) - targets
        gradient = np.array([np.bincount(columns, error[row_ids], len(names)) for error in errors]) + L2 * weights
        mean, variance = 0.9 * mean + 0.1 * gradient, 0.9 * variance + 0.1 * gradient**2
        weights -= LEARNING_RATE * (1 - step / STEPS) * mean / (np.sqrt(variance) + 1e-8)
    return dict(zip(names, weights.T, strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder with expertqa/ and grounding/")
    rng = random.Random(0)
    examples = list(dict.fromkeys(real_examples(parser.parse_args().data, rng)))
    turns = sorted({example.turn for example in examples if example.turn.endswith("?")})
    examples += written_examples(turns, rng)
    vocabulary = vocabulary_of(examples)
    examples += list(harder_claims(examples, vocabulary, rng))
    rows, labels = [], []
    for sentence, turn, label in examples:
        words, asked = words_of(sentence), terms_of(turn)
        # A non-claim with a new name is never skipped, and would only teach that new words are harmless.
        if words and (label == "claim" or not has_specifics(words, asked, vocabulary)):
            rows.append(sorted(features(words, asked, vocabulary)))
            labels.append(label)
    # Every word of the vocabulary keeps its line, because the classifier reads the vocabulary from the weights.
    weights = dict.fromkeys(vocabulary, np.zeros(len(CLASSES))) | fit(rows, labels)
    lines = [
        "\t".join([name, *(f"{round(weight, 1) + 0:g}" for weight in by_class)])
        for name, by_class in sorted(weights.items())
        if name in vocabulary or abs(by_class).max() >= SMALLEST_WEIGHT
    ]
    WEIGHTS.write_text("\n".join(lines) + "\n", "utf-8")
    print(f"{dict(Counter(labels))}: {len(lines)} features, {WEIGHTS.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
