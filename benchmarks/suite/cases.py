"""What is run: a spec for each scorer, unit kind and reader, with its sizes and its baselines."""

from collections.abc import Callable
from typing import NamedTuple

import yaml
from timing import write_jsonl

from suite import inputs
from suite.formats import DOCUMENTS, TABLES, write_sources

CHAT, BASE = "HuggingFaceTB/SmolLM2-135M-Instruct", "EleutherAI/pythia-70m"
CONTEXT = {"kind": "context", "field": "sources"}


class Case(NamedTuple):
    name: str
    found: dict
    """The keys of its one set."""
    record: Callable
    sizes: tuple[tuple[int, int], tuple[int, int]]
    """The sources and the records, small and large."""
    baselines: tuple[str, ...]
    """Functions of `suite.baselines`."""
    domain: dict | None = None
    spec: dict | None = None
    ending: str = "jsonl"

    def write(self, folder, data, seed, size, endpoint):
        """`spec.yaml` with its files, and two files of other records each: `first.jsonl` and `second.jsonl`."""
        sources, count = self.sizes[size]
        sample, domain = inputs.PassageSample(data, seed, sources), {"kind": "external"} | (self.domain or {})
        source_ids = {}
        if "field" not in domain:
            domain["path"], source_ids = write_sources(folder, sample.sources(), self.ending)
        records = sample.records(2 * count, self.record)
        records = [
            record | {"id": f"r{at}", "truth": source_ids.get(record["truth"], record["truth"])}
            for at, record in enumerate(records)
        ]
        write_jsonl(folder / "first.jsonl", records[:count])
        write_jsonl(folder / "second.jsonl", records[count:])
        for name, part in (("first", records[:count]), ("second", records[count:])):
            write_jsonl(
                folder / f"{name}-labels.jsonl",
                ({"record": record["id"], "source": record["truth"], "label": 1} for record in part),
            )
        spec = {
            "use_case": "custom",
            "records": {"path": "first.jsonl"},
            "units": "output",
            "domains": {"docs": domain},
        }
        spec |= {"attributions": {"found": {"domain": "docs"} | self.found}} | (self.spec or {})
        (folder / "spec.yaml").write_text(yaml.safe_dump(spec).replace("ENDPOINT", endpoint))


def _screened(function):
    """A quote is found only if φ has its source among the top 3."""
    return {"evaluator": "exact_match", "relevance": {"function": function, "top": 3}}


def _ranked(evaluator):
    """Every source is in the set, so that its first is the best."""
    return {"evaluator": evaluator, "cutoff": 1e-9}


EXACT = {"evaluator": "exact_match"}
SEARCHES, PAIRS, PROMPTS = ((200, 20), (100_000, 2000)), ((50, 4), (200, 40)), ((50, 1), (200, 6))
TUNED = {"domain": {"kind": "finetuning"}, "spec": {"model": BASE}}
PROMPTED = {"domain": CONTEXT, "spec": {"model": {"name": CHAT, "generation": {"max_new_tokens": 24}}}}
ROWS = ((8, 2), (64, 8))

SCORERS = [
    Case("exact_match", EXACT, inputs.quote, ((200, 20), (100_000, 200)), ("substring_search",)),
    Case("near_match", {"evaluator": "near_match"}, inputs.misquote, ((200, 20), (2000, 200)), ("rapidfuzz",)),
    Case("bm25", _screened("bm25"), inputs.quote, SEARCHES, ("bm25s", "tantivy")),
    Case("tfidf", _screened("tfidf"), inputs.quote, SEARCHES, ("scikit_learn",)),
    Case("recency", _screened("bm25 * (0.8 + 0.2 * recency)"), inputs.quote, SEARCHES, ("bm25s_by_date",)),
    Case(
        "cited",
        {"evaluator": "cited"},
        inputs.citing,
        ((200, 20), (5000, 5000)),
        ("marker_pattern",),
        CONTEXT,
        {"units": "sentence"},
    ),
    Case(
        "labels",
        {"evaluator": {"kind": "labels", "path": "*-labels.jsonl", "complete": True}},
        inputs.shortened,
        ((200, 20), (5000, 5000)),
        ("table_join",),
        CONTEXT,
    ),
    Case("embedding", _screened("embedding"), inputs.quote, ((50, 10), (1000, 200)), ("sentence_transformers",)),
    Case("rerank", _screened("rerank"), inputs.quote, ((20, 2), (50, 20)), ("cross_encoder",)),
    Case("entailment", {"evaluator": "entailment"}, inputs.shortened, PAIRS, ("nli_entailment",), CONTEXT),
    Case("contradiction", {"evaluator": "contradiction"}, inputs.denied, PAIRS, ("nli_contradiction",), CONTEXT),
    Case(
        "paraphrase", {"evaluator": "paraphrase"}, inputs.shortened, ((50, 2), (200, 12)), ("nli_both_ways",), CONTEXT
    ),
    Case(
        "judge",
        _ranked({"kind": "judge", "model": CHAT}),
        inputs.shortened,
        ((50, 2), (200, 16)),
        ("yes_or_no",),
        CONTEXT,
    ),
    Case(
        "judge at an endpoint",
        {"evaluator": {"kind": "judge", "model": "m", "endpoint": "ENDPOINT"}},
        inputs.shortened,
        ((50, 4), (200, 100)),
        ("ragas",),
        CONTEXT,
    ),
    Case(
        "counterfactual_loss",
        {"evaluator": "counterfactual_loss"},
        inputs.recited,
        PROMPTS,
        ("losses_without_each",),
        **PROMPTED,
    ),
    Case(
        "counterfactual_output",
        _ranked({"kind": "counterfactual_output", "compare": "exact_match"}),
        inputs.recited,
        ((50, 1), (200, 2)),
        ("outputs_without_each",),
        **PROMPTED,
    ),
    Case(
        "saliency",
        {"evaluator": "exact_match", "relevance": {"function": "saliency", "top": 1}},
        inputs.recited,
        PROMPTS,
        ("input_gradient",),
        **PROMPTED,
    ),
    Case("influence", {"evaluator": "influence"}, inputs.continued, ROWS, ("kronfluence",), **TUNED),
    Case("tracin", _screened("tracin"), inputs.continued, ROWS, ("gradient_products",), **TUNED),
    Case(
        "self_influence",
        _screened("self_influence"),
        inputs.continued,
        ((8, 2), (24, 2)),
        ("kronfluence_self",),
        **TUNED,
    ),
]
UNITS = [
    Case(f"units: {kind}", EXACT, inputs.answer, ((200, 20), (2000, 1000)), (baseline,), spec={"units": kind})
    for kind, baseline in {
        "sentence": "spacy_sentences",
        "clause": "spacy_sentences",
        "window": "set_of_windows",
    }.items()
]
_MOST = {"xlsx": 10_000, "html": 10_000, "docx": 2500, "pdf": 1000}
# The labels say which source to look in, so that no index is built.
_LOOKED_UP = EXACT | {"relevance": {"function": 'labels(path="*-labels.jsonl", complete=true)', "min": 1}}
READERS = [
    Case(f"reader: {ending}", _LOOKED_UP, inputs.quote, sizes, ("labelled_source",), ending=ending)
    for ending in (*TABLES, *DOCUMENTS)
    for sizes in [((100, 5), (_MOST.get(ending, 50_000), 5))]
]
CASES = [*SCORERS, *UNITS, *READERS]
