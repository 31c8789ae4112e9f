"""Passages and records, drawn from public prose by a seed. Each record names the source that it was made from."""

import random
import re
from datetime import date, timedelta
from functools import cache

from attrspec.text.segmentation import sentences

FILES = "wikitext2/valid.txt and book/1342-0.txt"
PASSAGE_SENTENCES, CONTEXT_SOURCES = 5, 3
_VERB = re.compile(r"\b(?:is|are|was|were)\b(?! not)")


@cache
def prose(data):
    """Sentences in their order: WikiText's, without tokenization artifacts, and then the novel's."""
    wiki = re.sub(r"(?m)^ ?=.*|<unk> | @(?=[-,.]@)|(?<=[-,.])@ ", "", (data / "wikitext2/valid.txt").read_text("utf-8"))
    text = re.sub(r" (?=[.,;:)]|'s)|(?<=\() ", "", wiki) + (data / "book/1342-0.txt").read_text("utf-8")
    found = (
        paragraph[start:end]
        for line in text.split("\n\n")
        for paragraph in [" ".join(line.split())]
        for start, end in sentences(paragraph)
    )
    return list(
        dict.fromkeys(sentence for sentence in found if re.fullmatch(r"[A-Z](?:[\w,'-]+ ){9,34}[a-z]{3,}\.", sentence))
    )


class PassageSample:
    def __init__(self, data, seed, count):
        """If the prose has too few passages, make more from sentences that are spliced from three others."""
        self.rng, pool = random.Random(seed), prose(data)
        starts = range(0, len(pool) - PASSAGE_SENTENCES, PASSAGE_SENTENCES)
        real = [pool[start : start + PASSAGE_SENTENCES] for start in starts]
        usable = [passage for passage in real if any(map(_VERB.search, passage))]
        self.passages = self.rng.sample(usable, min(count, len(usable)))
        words = [sentence.split() for sentence in pool]
        while len(self.passages) < count:
            self.passages.append([self._spliced(words) for _ in range(PASSAGE_SENTENCES)])

    def _spliced(self, words):
        first, middle, last = self.rng.choices(words, k=3)
        return " ".join([*first[:7], *middle[2:9], *last[-7:]])

    def source(self, at):
        day = date(2016, 1, 1) + timedelta(at * 7 % 3650)
        return {"id": f"p{at}", "text": " ".join(self.passages[at]), "date": str(day)}

    def sources(self):
        return [self.source(at) for at in range(len(self.passages))]

    def records(self, count, make):
        """`make` gives the fields of a record about the passage at a position."""
        chosen = self.rng.choices(range(len(self.passages)), k=count)
        return [{"truth": f"p{at}", "time": "2026-01-01"} | make(self, at) for at in chosen]

    def among_others(self, at):
        others = [index for index in self.rng.sample(range(len(self.passages)), CONTEXT_SOURCES) if index != at]
        chosen = self.rng.sample([at, *others[: CONTEXT_SOURCES - 1]], CONTEXT_SOURCES)
        return [self.source(index) for index in chosen]


def quote(sample, at):
    return {"output": sample.rng.choice(sample.passages[at])}


def answer(sample, at):
    """Three sentences of the passage, and one that is in none."""
    quoted = sample.rng.sample(sample.passages[at], 3)
    units = [*quoted, " ".join(["The", *quoted[0].lower().split()[-2:0:-1], "again."])]
    return {"output": " ".join(units)}


def citing(sample, at):
    sources = sample.among_others(at)
    number = [source["id"] for source in sources].index(f"p{at}") + 1
    return {
        "output": " ".join(f"{sentence[:-1]} [{number}]." for sentence in sample.passages[at][:3]),
        "sources": sources,
    }


def shortened(sample, at):
    """A sentence without one of its words, so that no string search finds it."""
    words = sample.rng.choice(sample.passages[at]).split()
    del words[sample.rng.randrange(3, len(words) - 1)]
    return {"output": " ".join(words), "sources": sample.among_others(at)}


def misquote(sample, at):
    return {"output": shortened(sample, at)["output"]}


def denied(sample, at):
    sentence = sample.rng.choice(list(filter(_VERB.search, sample.passages[at])))
    return {"output": _VERB.sub(r"\g<0> not", sentence, count=1), "sources": sample.among_others(at)}


def continued(sample, at):
    words = sample.rng.choice(sample.passages[at]).split()
    return {"input": " ".join(words[:4]), "output": " " + " ".join(words[4:])}


def recited(sample, at):
    """The rest of a sentence that appears in the context."""
    words = sample.rng.choice(sample.passages[at]).split()
    instruction = f"Copy the sentence that begins with: {' '.join(words[:5])}"
    return {"input": instruction, "output": " ".join(words), "sources": sample.among_others(at)}
