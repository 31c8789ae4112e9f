import json
import re
from collections import defaultdict

from suite.baselines.reading import containing_output, sources_in

TOP = 3


def substring_search(folder):
    """Python's `in`, over every source."""
    sources = sources_in(folder)
    return lambda records: [containing_output(record, sources) for record in records]


def rapidfuzz(folder):
    """`partial_ratio` of every pair, on all cores."""
    from rapidfuzz.fuzz import partial_ratio
    from rapidfuzz.process import cdist

    sources = sources_in(folder)
    texts = [source["text"].lower() for source in sources]

    def answer(records):
        outputs = [record["output"].lower() for record in records]
        scores = cdist(outputs, texts, scorer=partial_ratio, score_cutoff=65, workers=-1)
        return [[sources[row.argmax()]["id"]] if row.any() else [] for row in scores]

    return answer


def labelled_source(folder):
    """The usual reader of the files, and then `in` for one source."""
    sources = {source["id"]: source for source in sources_in(folder)}
    return lambda records: [containing_output(record, [sources[record["truth"]]]) for record in records]


def _by_unit(folder, units_of):
    sources = sources_in(folder)
    return lambda records: [
        [id for unit in units_of(record) for id in containing_output({"output": unit}, sources)] for record in records
    ]


def spacy_sentences(folder):
    """spaCy's rule-based splitter, and then `in`."""
    import spacy

    splitter = spacy.blank("en")
    splitter.add_pipe("sentencizer")
    return _by_unit(folder, lambda record: [sentence.text for sentence in splitter(record["output"]).sents])


def set_of_windows(folder):
    """A dictionary of every 8 words of the sources."""

    def windows(text):
        words = text.split()
        return [" ".join(words[start : start + 8]) for start in range(len(words) - 7)]

    sources_by_window = defaultdict(list)
    for source in sources_in(folder):
        for window in windows(source["text"]):
            sources_by_window[window].append(source["id"])
    return lambda records: [
        [id for window in windows(record["output"]) for id in sources_by_window[window]] for record in records
    ]


def marker_pattern(folder):
    """A regular expression for `[1]`."""
    return lambda records: [
        [record["sources"][int(number) - 1]["id"] for number in re.findall(r"\[(\d+)]", record["output"])]
        for record in records
    ]


def table_join(folder):
    rows = [json.loads(line) for path in folder.glob("*-labels.jsonl") for line in path.read_text().splitlines()]
    labels = {(row["record"], row["source"]): row["label"] for row in rows}
    return lambda records: [
        [source["id"] for source in record["sources"] if labels.get((record["id"], source["id"]))] for record in records
    ]


def _among_top(sources, records, tops):
    return [containing_output(record, [sources[at] for at in top]) for record, top in zip(records, tops, strict=True)]


def _bm25s(sources):
    import bm25s
    import Stemmer

    def tokens(texts, **options):
        return bm25s.tokenize(texts, stopwords=None, stemmer=stemmer, show_progress=False, **options)

    index, stemmer = bm25s.BM25(k1=1.2, b=0.75), Stemmer.Stemmer("english")
    index.index(tokens([source["text"] for source in sources]), show_progress=False)
    return index, lambda records: tokens([record["output"] for record in records], return_ids=False)


def bm25s(folder):
    index, queries = _bm25s(sources := sources_in(folder))
    return lambda records: _among_top(sources, records, index.retrieve(queries(records), k=TOP, show_progress=False)[0])


def bm25s_by_date(folder):
    import numpy as np

    index, queries = _bm25s(sources := sources_in(folder))
    ages = np.datetime64("2026-01-01") - np.array([source["date"] for source in sources], "datetime64[D]")
    weights = 0.8 + 0.2 * 0.5 ** (ages.astype(float) / 365)
    return lambda records: _among_top(
        sources, records, [np.argpartition(-index.get_scores(query) * weights, TOP)[:TOP] for query in queries(records)]
    )


def tantivy(folder):
    import tantivy

    schema = tantivy.SchemaBuilder().add_text_field("text", tokenizer_name="en_stem", index_option="freq")
    index, sources = tantivy.Index(schema.add_integer_field("at", stored=True).build()), sources_in(folder)
    writer = index.writer()
    for at, source in enumerate(sources):
        writer.add_document(tantivy.Document(text=source["text"], at=at))
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    searcher = index.searcher()

    def top(record):
        query = index.parse_query(" ".join(re.findall(r"\w+", record["output"].lower())), ["text"])
        return [searcher.doc(place)["at"][0] for _, place in searcher.search(query, TOP, count=False).hits]

    return lambda records: _among_top(sources, records, map(top, records))


def scikit_learn(folder):
    import numpy as np
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectorizer, sources = TfidfVectorizer(), sources_in(folder)
    matrix = vectorizer.fit_transform(source["text"] for source in sources).T.tocsr()

    def tops(records):
        for query in vectorizer.transform([record["output"] for record in records]):
            yield np.argpartition(-(query @ matrix).toarray()[0], TOP)[:TOP]

    return lambda records: _among_top(sources, records, tops(records))
