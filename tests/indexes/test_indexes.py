"""Indexes against plain references, and their life in the cache."""

import os
import re
import threading
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from itertools import cycle, product
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from conftest import matching_spec, run, sources, write
from hypothesis import given, settings
from hypothesis import strategies as st

import attrspec
from attrspec.data import domains, incremental
from attrspec.data.chats import Exchange
from attrspec.data.values import SemicolonCell
from attrspec.engine import candidates
from attrspec.indexes import bm25 as inverted
from attrspec.indexes import substrings, visible_text
from attrspec.indexes.vectors import HnswIndex, Vectors, build_hnsw_graph, stack_vectors
from attrspec.progress import Progress
from attrspec.store import array_cache as shelf
from attrspec.store.array_cache import ArrayCache, build_in_memory
from attrspec.store.serialization import pack, unpack
from attrspec.text import normalization as terms
from attrspec.text.normalization import get_normalizer
from attrspec.text.number_boundaries import number_across

DOCS = [{"id": f"d{n}", "text": f"The cat number {n} sat.", "date": f"2020-01-{n % 28 + 1:02}"} for n in range(300)]
RANKED = {"relevance": {"function": "bm25 * recency(source.date)", "top": 3}}
RECORDS = [{"output": "The cat number 7 sat.", "time": "2020-01-10"}]


@pytest.fixture(autouse=True)
def everything_is_large(monkeypatch):
    monkeypatch.setattr(domains, "STORED_BYTES", 1)
    monkeypatch.setattr(substrings, "MAX_SCANNED_BYTES", 0)


def stored():
    return {path: path.stat().st_ino for path in Path("cache/indexes").glob("*/*")}


def both_indexes():
    spec = matching_spec({"path": "docs.jsonl"}, RANKED, units="output")
    spec["attributions"]["anywhere"] = {"domain": "docs", "evaluator": "exact_match"}
    result = run(spec, RECORDS)
    return sources(result) + sources(result, "anywhere")


awkward = st.text(st.sampled_from([*"ab B1.,- \n\0éßﬁ’天한😀²ﹰ", "\u0301", "\u00ad"]), max_size=25)


@settings(max_examples=300)
@given(st.lists(awkward, min_size=1, max_size=4), st.booleans(), st.booleans(), st.data())
def test_the_hash_table_finds_what_reading_each_text_finds(texts, normalize, ignore_case, data):
    spelt, start = get_normalizer(normalize, ignore_case), data.draw(st.integers(0, len(texts[0])))
    phrase = texts[0][start : start + data.draw(st.integers(1, 6))]
    needle, expected = spelt.apply(phrase).strip(), {}
    for row, text in enumerate(texts if needle else ()):
        whole, origins = spelt.apply(text), spelt.origins(text)
        for at in (at for at in range(len(whole)) if whole.startswith(needle, at)):
            if not any(substrings._NO_BOUNDARY.match(whole, edge) for edge in (at, at + len(needle))):
                span = origins[at], origins[at + len(needle) - 1] + 1
                if "1" not in phrase or not any(number_across(text, edge) for edge in span):
                    expected.setdefault(row, []).append(span)
    with patch.multiple(substrings, PIECE_CHARACTERS=1, SHARD_BYTES=30, MAX_SCANNED_BYTES=10, _BLOCK=7):
        arrays = build_in_memory(lambda: substrings.build_substring_arrays(texts, spelt))
    assert substrings.SubstringIndex(arrays, spelt, texts.__getitem__).find([phrase]) == expected


def test_phrases_of_every_length_are_found_in_repetitive_text():
    rng, normalizer = np.random.default_rng(0), get_normalizer(False, False)
    words = rng.choice(["a", "to", "the", "then", "天", "international"], 3000).tolist()
    text = " ".join(words)
    index = substrings.index_text(text, normalizer)
    for start, length in zip(range(0, 3000, 50), cycle([1, 2, 3, 5, 8, 40])):
        for phrase in (" ".join(words[start : start + length]), " ".join(words[start : start + length][::-1])):
            expected = [(at.start(), at.start() + len(phrase)) for at in re.finditer(rf"\b(?={phrase}\b)", text)]
            assert index.find([phrase]).get(0, []) == expected


@given(st.text() | awkward, st.booleans(), st.booleans())
def test_normalizing_is_translating_each_character(text, normalize, ignore_case):
    normalizer = get_normalizer(normalize, ignore_case)
    assert normalizer._translated(text) == text.translate(normalizer.table)
    assert len(normalizer.origins(text)) == len(normalizer.apply(text))


@given(st.text() | awkward)
def test_tokens_are_those_of_the_pattern(text):
    folded = terms.unicodedata.normalize("NFKC", terms._AFTER_DIGIT.sub(r" \g<0>", text)).casefold()
    assert terms.folded_words(text).split() == terms._TERM.findall(folded)


def test_segments_change_no_score():
    texts = ["cats " * 300, "", " ?! ", "…", *(doc["text"] for doc in DOCS), "dogs and a cat"]
    whole = inverted.InvertedIndex(build_in_memory(lambda: inverted.build_postings(texts)))
    with patch.multiple(inverted, SEGMENT_TEXTS=7, SEGMENT_CHARACTERS=130, ARROW_MIN_CHARACTERS=100):
        parts = inverted.InvertedIndex(build_in_memory(lambda: inverted.build_postings(texts)))
    assert len(parts.segments) > 40
    for query in ("cat cat number 12 unicorn", "dog", "", "unicorn"):
        assert np.array_equal(parts.scores(query, "bm25"), whole.scores(query, "bm25"))
        assert np.array_equal(parts.scores(query, "tfidf"), whole.scores(query, "tfidf"))
    assert whole.scores("cat", "bm25")[0] == pytest.approx(300 / (300 + 1.2 * (0.25 + 0.75 * 300 / (1804 / 305))))


def test_common_terms_and_few_rows_score_as_the_others_do_and_within_their_bounds():
    texts = ["", "cat " * 300, *(doc["text"] for doc in DOCS)]
    arrays, rows = build_in_memory(lambda: inverted.build_postings(texts)), np.array([0, 1, 14, 200])
    for scheme, query in product(("bm25", "tfidf"), ("cat cat number 12 unicorn", "12 cat " * 2000, "")):
        expected = inverted.InvertedIndex(arrays).scores(query, scheme)
        with patch.multiple(inverted, COMMON_MIN_TEXTS=0):
            index = inverted.InvertedIndex(arrays)
            scores, (levels, step) = index.scores(query, scheme), index.upper_bounds(query, scheme)
        assert scores == pytest.approx(expected, abs=1e-12)
        assert np.array_equal(index.scores(query, scheme, rows), scores[rows])
        assert (scores <= levels * step + 1e-14).all()
        assert (levels * step < scores + 0.01).all()
        assert bool(index._dense_levels.cache_info().hits) == bool(query)


@pytest.mark.parametrize(
    "relevance",
    [
        {"function": "bm25", "top": 3},
        {"function": "tfidf", "min": 0.6},
        {"function": "bm25 * recency(source.date, half_life=5d)", "top": 2},
        {"function": "max(0.5 * tfidf + 0.1 * (source.n > 400), 0.5 * bm25)", "top": 5, "min": 0.2},
        {"function": "1 - bm25", "top": 1},
    ],
)
def test_pruning_keeps_the_candidates_that_scoring_all_keeps(relevance, monkeypatch):
    rng = np.random.default_rng(0)

    def text(length):
        return " ".join(f"w{word}" for word in rng.zipf(1.3, length) % 200)

    rows = [DOCS[n % 300] | {"id": n, "n": n, "text": f"all {text(n % 9)}", "part": n % 4} for n in range(600)]
    write("docs.jsonl", rows)
    domain = {"path": "docs.jsonl", "where": "source.part != record.part"}
    spec = matching_spec(domain, {"evaluator": "near_match", "relevance": relevance}, units="output")
    records = [{"output": text(1 + n % 6), "time": "2020-01-28", "part": n % 8} for n in range(24)]
    monkeypatch.setattr(inverted, "COMMON_MIN_TEXTS", 0)
    expected = run(spec, records).units
    monkeypatch.setattr(candidates, "_MIN_PRUNED_ROWS", 0)
    assert run(spec, records).units == expected
    assert any(unit.scored["found"] for unit in expected)


@given(st.lists(st.integers(0, 5), min_size=1, max_size=60), st.integers(1, 8))
def test_the_top_are_the_first_of_a_stable_sort(values, top):
    part = candidates.Candidates("docs", None, np.arange(len(values)), np.array(values, float))
    with patch.multiple(candidates, _MIN_PRUNED_ROWS=10):
        (kept,) = candidates.top_candidates([part], None, top)
    assert kept.rows.tolist() == sorted(sorted(range(len(values)), key=lambda row: -values[row])[:top])


def test_the_graph_gives_exact_cosines_to_most_of_the_nearest():
    windows = np.random.default_rng(0).normal(size=(1000, 16)).astype(np.float32)
    windows /= np.linalg.norm(windows, axis=1, keepdims=True)
    vectors = Vectors.of(
        build_in_memory(lambda: stack_vectors([np.split(windows[:600], 300), np.split(windows[600:], 400)]))
    )
    neighbours = HnswIndex(ArrayCache(None).arrays("graph", lambda: build_hnsw_graph(vectors)), vectors)
    for claim in windows[::100, None]:
        exact, near = vectors.cosines(claim), neighbours.cosines(claim, 20)
        assert 10 <= np.count_nonzero(near) <= 20
        assert near[near != 0] == pytest.approx(exact[near != 0], abs=1e-6)
        assert near[np.argsort(-exact)[:5]].all()


def test_values_keep_their_types():
    moment = datetime(2020, 1, 2, 3, tzinfo=UTC)
    values = [SemicolonCell("1,5"), Exchange((("user", "a"),), "b", None), 10**30, "\ud83d", {1: (2.5, b"x")}]
    values += [moment, date(2020, 1, 2), time(3), timedelta(1, 2), Decimal("1.10"), frozenset("a"), float("inf")]
    assert [(type(value), value) for value in unpack(pack(values))] == [(type(value), value) for value in values]


@pytest.mark.parametrize(
    "domain",
    [
        {},
        {"split": "sentence", "where": "source.price > 1.2 and has(source.author)"},
        {"group_by": "author", "where": "has(source.author)"},
        {"group_by": "author", "where": 'has(source.author) and "red" in source.tags', "as_of": "date"},
    ],
)
def test_a_corpus_on_disk_gives_what_one_in_memory_does(domain, monkeypatch):
    body = "A cat sat. " + "Some more is said here. " * 100
    rows = [
        f"{n};{body if n < 3 else 'A cat sat.'};{'ab '[n % 3]};1,{n % 9};['red'];2020-01-{n % 28 + 1}"
        for n in range(250)
    ]
    write("docs.csv", "\n".join(["id;body;author;price;tags;date", *rows]))
    spec = matching_spec({"path": "docs.csv", "fields": {"text": "body"}} | domain, {"relevance": "0.5 + bm25 / 2"})
    records = [{"output": "A cat sat. A dog ran.", "time": "2020-01-15"}]
    first, second = run(spec, records), run(spec, records)
    assert stored()
    assert sum(path.stat().st_size for path in stored()) < 300_000, "a passage has no copy of its document"
    monkeypatch.setattr(domains, "STORED_BYTES", 10**9)
    assert first.units == second.units == run(spec, records).units
    assert len(first.units[0].sets["found"]) > 1


def test_a_second_run_reads_no_source_again_from_any_folder(monkeypatch):
    write("docs.jsonl", DOCS)
    assert both_indexes() == [["d7"], ["d7"]]
    before = stored()
    monkeypatch.setattr(domains, "sources_in_files", None)
    assert both_indexes() == [["d7"], ["d7"]]
    assert sources(attrspec.compile(Path("spec.yaml").absolute()).run(RECORDS)) == [["d7"]]
    assert stored() == before


def test_an_edit_that_keeps_size_and_time_is_seen_and_leaves_nothing_behind():
    path = write("docs.jsonl", DOCS)
    both_indexes()
    before, status = stored(), path.stat()
    path.write_text(path.read_text().replace("number 7 ", "number X ").replace("number 8 ", "number 7 "))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert both_indexes() == [["d8"], ["d8"]]
    assert len(stored()) == len(before)
    assert not any(b"number 8 " in path.read_bytes() for path in stored())


def test_after_an_edit_only_changed_documents_are_parsed_and_the_cache_is_as_if_fresh():
    page = "<link rel=stylesheet href=style.css><h1>{}</h1><table><tr><th>Cat<th>Age<tr><td>Tom<td>3</table><p>*A* cat."
    for name in "abc":
        write(f"docs/{name}.html", page.format(name))
        write(f"docs/{name}.md", f"---\ntitle: {name}\n---\nThe **cat** sat.\n\nIt is ~~not~~ [{name}](x).")
    write("docs/style.css", "b {color: red}")
    write("docs/empty.html", "<p></p>")
    spec = matching_spec({"path": "docs", "split": "paragraph"}, {"relevance": {"function": "bm25", "top": 300}})
    path, records = write("spec.yaml", spec), [{"output": "The cat sat. It is b. A cat."}]

    def outcome(cache):
        result = attrspec.compile(path, cache=cache).run(records)
        return result.units, result.notes, {file.name: file.read_bytes() for file in Path(cache).glob("indexes/*/*")}

    before = outcome("cache")
    write("docs/a.html", page.format("edited"))
    write("docs/new.md", "The `cat` sat.")
    Path("docs/b.md").unlink()
    with (
        patch.object(incremental, "read_document", wraps=incremental.read_document) as read,
        patch.object(incremental, "find_passages", wraps=incremental.find_passages) as split,
        patch.object(visible_text, "markup_edits", wraps=visible_text.markup_edits) as scan,
    ):
        after = outcome("cache")
    assert [call.args[0].name for call in read.call_args_list if call.args[0].extension == ".html"] == ["a.html"]
    assert [call.args[0].id for call in split.call_args_list] == ["a.html", "new.md"]
    assert scan.call_count == 2
    assert before[0] != after[0]
    assert after == outcome("fresh")
    write("docs/style.css", "p {display: none}")
    assert after[0] != outcome("cache")[0] == outcome("fresh again")[0]


@pytest.mark.parametrize(
    "damage", [lambda content: b"", lambda content: content[:-9], lambda content: content[:9] + b"?!" + content[11:]]
)
def test_a_damaged_index_is_built_again(damage):
    write("docs.jsonl", DOCS)
    both_indexes()
    whole = {path: path.read_bytes() for path in stored()}
    for path, content in whole.items():
        path.write_bytes(damage(content))
    assert both_indexes() == [["d7"], ["d7"]]
    assert {path: path.read_bytes() for path in stored()} == whole


def test_a_stored_source_is_named_by_its_line(monkeypatch):
    monkeypatch.setattr(candidates, "_MIN_PRUNED_ROWS", 0)
    write("docs.jsonl", [*DOCS, {"text": "Undated."}])
    for _ in range(2):
        with pytest.raises(attrspec.RunError, match=r"^docs\.jsonl:301.*no field `date`"):
            both_indexes()


def test_what_reading_found_is_noted_in_every_run():
    write("docs/a.txt", "The cat number 7 sat.")
    write("docs/b.html", "<p></p>")
    first, second = (run(matching_spec({"path": "docs"}), RECORDS).notes for _ in range(2))
    next(path for path in stored() if b'{"remarks":' in path.read_bytes()).unlink()
    assert (
        first == second == run(matching_spec({"path": "docs"}), RECORDS).notes == ["documents with no text: `b.html`"]
    )


def test_a_file_that_changes_while_it_is_read_is_not_stored(monkeypatch):
    write("docs.jsonl", DOCS)
    read = domains.sources_in_files
    monkeypatch.setattr(domains, "sources_in_files", lambda *given: (write("docs.jsonl", DOCS[:9]), read(*given))[1])
    with pytest.raises(attrspec.RunError, match="changed while it was read"):
        both_indexes()
    assert not stored()


def test_no_cache_or_one_that_cannot_be_written_changes_nothing():
    write("docs.jsonl", DOCS)
    spec = write("spec.yaml", matching_spec({"path": "docs.jsonl"}, RANKED))
    for cache in (False, write("a-file", "x")):
        assert sources(attrspec.compile(spec, cache=cache).run(RECORDS)) == [["d7"]]
    assert not stored()


def test_two_runs_build_one_index_at_once():
    both_building, found = threading.Barrier(2, timeout=30), []

    def build():
        yield "numbers", np.arange(5)
        both_building.wait()
        yield "numbers", np.arange(5, 9)

    cache = ArrayCache.of(Path("cache"), "place", "content")
    threads = [threading.Thread(target=lambda: found.append(cache.arrays("key", build)["numbers"])) for _ in range(2)]
    for act in (threading.Thread.start, threading.Thread.join):
        list(map(act, threads))
    assert [numbers.tolist() for numbers in found] == [list(range(9))] * 2
    assert len(stored()) == 1


def test_what_is_long_unused_or_was_left_by_a_killed_run_is_removed():
    def put(place):
        ArrayCache.of(Path("cache"), place, "content").arrays("key", lambda: [("numbers", np.arange(3))])

    put("old")
    (old,) = stored()
    put("killed")
    (killed,) = stored().keys() - {old}
    (draft := killed.with_name(".abc.attrspec-draft")).mkdir()
    killed.rename(draft / killed.name)
    os.utime(old, (0, old.stat().st_mtime - shelf.UNUSED_SECONDS - 1))
    os.utime(foreign := write("cache/indexes/mine/notes.txt", "x"), (0, 0))
    put("killed")
    assert stored().keys() == {killed, foreign}


def test_reading_and_indexing_show_their_progress(monkeypatch):
    said = []
    monkeypatch.setattr(Progress, "say", lambda self, text: said.append(text))
    write("docs.jsonl", DOCS)
    run(matching_spec({"kind": "external", "path": "docs.jsonl"}, RANKED), RECORDS)
    assert {"299 sources read", "299 of 300 sources indexed"} <= {*said}
