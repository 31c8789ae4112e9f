"""Passages and records, drawn from public prose by a seed. Each record names the source that it was made from."""

import random
import re
from datetime import date, timedelta
from functools import cache

from attrspec.text.segmentation import sentences

FILES = "wikitext2/valid.txt and book/1342-0.txt"
PASSAGE_SENTENCES, OWN_SOURCES = 5, 3
_VERB = re.compile(r"\b(?:is|are|was|were)\b(?! not)")


@cache
def prose(data):
    """Sentences in their order: WikiText's, without the marks of its tokenisation, and then the novel's."""
    wiki = re.sub(r"(?m)^ ?=.*|<unk> | @(?=[-,.]@)|(?<=[-,.])@ ", "", (data / "wikitext2/valid.txt").read_text("utf-8"))
    text = re.sub(r" (?=[.,;:)]|'s)|(?<=\() ", "", wiki) + (data / "book/1342-0.txt").read_text("utf-8")
    found = (
        own[start:end]
        for line in text.split("\n\n")
        for own in [" ".join(line.split())]
        for start, end in sentences(own)
    )
    return list(dict.fromkeys(own for own in found if re.fullmatch(r"[A-Z](?:[\w,'-]+ ){9,34}[a-z]{3,}\.", own)))


class Drawn:
    def __init__(self, data, seed, count):
        """Beyond the passages that the prose holds, sentences are spliced from three others."""
        self.chance, pool = random.Random(seed), prose(data)
        starts = range(0, len(pool) - PASSAGE_SENTENCES, PASSAGE_SENTENCES)
        real = [pool[start : start + PASSAGE_SENTENCES] for start in starts]
        usable = [own for own in real if any(map(_VERB.search, own))]
        self.passages = self.chance.sample(usable, min(count, len(usable)))
        words = [own.split() for own in pool]
        while len(self.passages) < count:
            self.passages.append([self._spliced(words) for _ in range(PASSAGE_SENTENCES)])

    def _spliced(self, words):
        first, middle, last = self.chance.choices(words, k=3)
        return " ".join([*first[:7], *middle[2:9], *last[-7:]])

    def source(self, at):
        day = date(2016, 1, 1) + timedelta(at * 7 % 3650)
        return {"id": f"p{at}", "text": " ".join(self.passages[at]), "date": str(day)}

    def sources(self):
        return [self.source(at) for at in range(len(self.passages))]

    def records(self, count, make):
        """`make` gives the fields of a record about the passage at a position."""
        chosen = self.chance.choices(range(len(self.passages)), k=count)
        return [{"truth": f"p{at}", "time": "2026-01-01"} | make(self, at) for at in chosen]

    def among_others(self, at):
        others = [own for own in self.chance.sample(range(len(self.passages)), OWN_SOURCES) if own != at]
        chosen = self.chance.sample([at, *others[: OWN_SOURCES - 1]], OWN_SOURCES)
        return [self.source(own) for own in chosen]


def quote(drawn, at):
    return {"output": drawn.chance.choice(drawn.passages[at])}


def answer(drawn, at):
    """Three sentences of the passage, and one that is in none."""
    quoted = drawn.chance.sample(drawn.passages[at], 3)
    units = [*quoted, " ".join(["The", *quoted[0].lower().split()[-2:0:-1], "again."])]
    return {"output": " ".join(units), "units": units}


def citing(drawn, at):
    sources = drawn.among_others(at)
    number = [own["id"] for own in sources].index(f"p{at}") + 1
    return {"output": " ".join(f"{own[:-1]} [{number}]." for own in drawn.passages[at][:3]), "sources": sources}


def shortened(drawn, at):
    """A sentence without one of its words, so that no string search finds it."""
    words = drawn.chance.choice(drawn.passages[at]).split()
    del words[drawn.chance.randrange(3, len(words) - 1)]
    return {"output": " ".join(words), "sources": drawn.among_others(at)}


def denied(drawn, at):
    sentence = drawn.chance.choice(list(filter(_VERB.search, drawn.passages[at])))
    return {"output": _VERB.sub(r"\g<0> not", sentence, count=1), "sources": drawn.among_others(at)}


def continued(drawn, at):
    words = drawn.chance.choice(drawn.passages[at]).split()
    return {"input": " ".join(words[:4]), "output": " " + " ".join(words[4:])}


def recited(drawn, at):
    """The rest of a sentence that stands in the context."""
    words = drawn.chance.choice(drawn.passages[at]).split()
    asked = f"Copy the sentence that begins with: {' '.join(words[:5])}"
    return {"input": asked, "output": " ".join(words), "sources": drawn.among_others(at)}
