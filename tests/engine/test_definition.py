"""The pipeline against a double loop over the definition of an attribution set.

{(z, s) : φ(z, s) ≥ r, s is among z's top k by φ, v(z, s) ≥ α}
"""

import math
from collections import Counter
from datetime import date, timedelta
from unittest.mock import patch

import pytest
from conftest import run, write
from hypothesis import given, settings
from hypothesis import strategies as st
from rank_bm25 import BM25Okapi

from attrspec.engine import executor as execution

WORDS = ["red", "green", "blue", "cat", "dog"]


class LuceneBm25(BM25Okapi):
    def _calc_idf(self, frequencies):
        self.idf = {term: self.weight(count) for term, count in frequencies.items()}

    def weight(self, count):
        return math.log(1 + (self.corpus_size - count + 0.5) / (count + 0.5))


def bm25(unit, source, corpus, record):
    index = LuceneBm25([other["text"].split() for other in corpus], k1=1.2, b=0.75)
    limit = sum(index.idf.get(term, index.weight(1)) * 2.2 for term in unit.split())
    return index.get_scores(unit.split())[corpus.index(source)] / limit


def tfidf(unit, source, corpus, record):
    def vector(text):
        found_in = {term: sum(term in other["text"].split() for other in corpus) for term in WORDS}
        counts = Counter(text.split())
        return [counts[term] * (1 + math.log((1 + len(corpus)) / (1 + found_in[term]))) for term in WORDS]

    a, b = vector(unit), vector(source["text"])
    return sum(x * y for x, y in zip(a, b, strict=True)) / (math.hypot(*a) * math.hypot(*b))


def recency(unit, source, corpus, record):
    return 0.5 ** (max(0, (date.fromisoformat(record["time"]) - date.fromisoformat(source["date"])).days) / 2)


FUNCTIONS = {
    "bm25": bm25,
    "tfidf": tfidf,
    "bm25 * (0.8 + 0.2 * recency(source.date, half_life=2d))": lambda *pair: bm25(*pair) * (0.8 + 0.2 * recency(*pair)),
    "min(1, max(0, source.stars / 2))": lambda unit, source, *_: min(1, source["stars"] / 2),
    "tfidf if source.team == record.team else 0.25": lambda u, s, c, r: (
        tfidf(u, s, c, r) if s["team"] == r["team"] else 0.25
    ),
}
CONDITIONS = {
    None: lambda source, record: True,
    "source.stars > 0": lambda source, record: source["stars"] > 0,
    "source.team == record.team or source.stars in [2, 3]": lambda s, r: s["team"] == r["team"] or s["stars"] >= 2,
}
OPERATORS = {
    "and": lambda a, b: {id: entry for id, entry in a.items() if id in b},
    "or": lambda a, b: b | a,
    "-": lambda a, b: {id: entry for id, entry in a.items() if id not in b},
    "unless": lambda a, b: {} if b else a,
}

phrases = st.lists(st.sampled_from(WORDS), min_size=1, max_size=6).map(" ".join)
days = st.integers(0, 4).map(lambda day: str(date(2026, 1, 1) + timedelta(day)))
teams = st.sampled_from(["x", "y"])
corpora = st.lists(
    st.fixed_dictionaries(
        {"id": st.integers(1, 30).map(str), "text": phrases, "date": days, "stars": st.integers(0, 3), "team": teams}
    ),
    min_size=1,
    max_size=8,
    unique_by=lambda source: source["id"],
)
records = st.lists(
    st.fixed_dictionaries({"output": phrases, "time": days, "team": teams, "own": corpora}), min_size=1, max_size=4
)
stages = st.lists(
    st.fixed_dictionaries(
        {"function": st.sampled_from(list(FUNCTIONS))},
        optional={"min": st.sampled_from([0, 0.11, 0.25, 0.5]), "top": st.integers(1, 4)},
    ),
    max_size=2,
)
domains = st.fixed_dictionaries(
    {"where": st.sampled_from(list(CONDITIONS)), "as_of": st.sampled_from([None, "date"])}
).flatmap(lambda keys: st.sampled_from([keys | {"path": "corpus.jsonl"}, keys | {"field": "own"}]))


def naive_set(unit, record, corpus, candidates, relevance):
    """`candidates` and the result map ids to φ."""
    by_id = {source["id"]: source for source in corpus}
    for stage in relevance:
        phi = {id: round(FUNCTIONS[stage["function"]](unit, by_id[id], corpus, record), 12) for id in candidates}
        ranked = sorted(phi, key=lambda id: (-phi[id], id))
        candidates = {id: phi[id] for id in ranked[: stage.get("top")] if phi[id] >= stage.get("min", 0)}
    return {id: phi for id, phi in candidates.items() if f" {unit} " in f" {by_id[id]['text']} "}


@settings(max_examples=250)
@given(
    corpora,
    records,
    domains,
    stages,
    stages,
    stages,
    st.sampled_from(list(OPERATORS)),
    st.integers(1, 2),
    st.integers(1, 9),
    st.booleans(),
)
def test_the_pipeline_gives_the_sets_of_the_definition(
    shared, records, domain, first, second, third, operator, size, batch, on_disk
):
    write("corpus.jsonl", shared)
    spec = {
        "use_case": "custom",
        "domains": {"docs": {"kind": "external"} | domain},
        "units": {"kind": "window", "size": size},
        "attributions": {
            "a": {"domain": "docs", "evaluator": "exact_match", "relevance": first},
            "b": {"domain": "docs", "evaluator": "exact_match", "relevance": second},
            "c": f"a {operator} b",
            "d": {"within": "c or b", "evaluator": "exact_match", "relevance": third},
        },
    }
    with (
        patch.object(execution, "BATCH_UNITS", batch),
        patch("attrspec.data.domains.STORED_BYTES", 1 if on_disk else 10**6),
        patch("attrspec.data.stored_corpus._FEW_ROWS", 3),
        patch("attrspec.indexes.bm25.SEGMENT_TEXTS", 3),
    ):
        result = run(spec, records)

    expected = []
    for record in records:
        corpus = shared if "path" in domain else record["own"]
        visible = [source for source in corpus if CONDITIONS[domain["where"]](source, record)]
        # A condition on the record hides sources from it, and leaves the domain's statistics as they are.
        corpus = corpus if "record" in str(domain["where"]) else visible
        everything = {s["id"]: 1.0 for s in visible if not domain["as_of"] or s["date"] <= record["time"]}
        words = record["output"].split()
        for unit in (" ".join(words[start : start + size]) for start in range(max(1, len(words) - size + 1))):
            a, b = (naive_set(unit, record, corpus, everything, relevance) for relevance in (first, second))
            c = OPERATORS[operator](a, b)
            expected.append({"a": a, "b": b, "c": c, "d": naive_set(unit, record, corpus, b | c, third)})

    assert len(result.units) == len(expected)
    for unit, sets in zip(result.units, expected, strict=True):
        for name, relevances in sets.items():
            assert {entry.source: entry.relevance for entry in unit.sets[name]} == pytest.approx(relevances)
    if result.verdict == "pass":
        assert result.properties["count(d)"] == sum(len(sets["d"]) for sets in expected)
        assert result.properties["coverage(c)"] == sum(bool(sets["c"]) for sets in expected) / len(expected)
