"""How the default checker does at quoting evidence, behind a retriever, across languages and in long sources."""

import argparse
import tempfile
from itertools import accumulate
from pathlib import Path
from statistics import mean

import labelled
from labelled import CONTRADICTED, NOT_MENTIONED, SUPPORTED
from timing import read_jsonl, run_spec, write_jsonl

from attrspec.text.segmentation import sentences

CONTEXT_SOURCES = {"kind": "context", "field": "sources"}


def attribute(folder, records, domain=CONTEXT_SOURCES, evaluators=("entailment",), **keys):
    """The seconds, and the lines of the attributions."""
    write_jsonl(folder / "records.jsonl", records)
    spec = {
        "records": {"path": "records.jsonl"},
        "domains": {"sources": domain},
        "units": {"kind": "output", "skip": False},
        "attributions": {name: {"domain": "sources", "evaluator": name, **keys} for name in evaluators},
    }
    return run_spec(folder, spec, folder / "cache")


def records_of(cases):
    return [{"output": case.claim, "sources": list(case.sources)} for case in cases]


def predicted(lines, name="entailment"):
    return [bool(line["sets"][name]) for line in lines]


def evidence(data, folder):
    """Compare the quoted evidence with the sentences that WiCE's annotators marked."""
    rows = [row for row in read_jsonl(data / "wice" / "dev.jsonl") if row["label"] == "supported"]
    _, lines = attribute(folder, [{"output": row["claim"], "sources": ["\n".join(row["evidence"])]} for row in rows])
    precisions, recalls = [], []
    for row, line in zip(rows, lines, strict=True):
        for entry in line["sets"]["entailment"]:
            starts = [0, *accumulate(len(sentence) + 1 for sentence in row["evidence"])]
            hits = [
                {at for at in range(len(starts) - 1) if starts[at] < b and a < starts[at + 1] - 1}
                for a, b in entry["evidence"]
            ]
            marked = [set(indices) for indices in row["supporting_sentences"] if indices]
            precisions.append(mean(any(hit & gold for gold in marked) for hit in hits))
            recalls.append(max(len(gold & set().union(*hits)) / len(gold) for gold in marked))
    print(f"Evidence for {len(recalls)} WiCE claims: precision {mean(precisions):.1%}, recall {mean(recalls):.1%}")


def retrieval(data, folder):
    """Check XQuAD's answers against BM25's top 3 of all its paragraphs."""
    write_jsonl(folder / "corpus.jsonl", [{"text": text} for _, text, _ in labelled.xquad_paragraphs(data)])
    cases = labelled.SETS["XQuAD"].sample(data, "test", 100)
    records = [{"input": case.question, "output": case.claim} for case in cases]
    _, lines = attribute(
        folder, records, {"kind": "external", "path": "corpus.jsonl"}, relevance={"function": "bm25", "top": 3}
    )
    for name, is_right in (("right", True), ("wrong", False)):
        found = [
            hit for hit, case in zip(predicted(lines), cases, strict=True) if (case.label == SUPPORTED) == is_right
        ]
        print(f"Of {len(found)} {name} XQuAD answers, {sum(found)} get a source")


def languages(data, folder):
    """The first sentence of a translated paragraph, against that paragraph in English and against the next."""
    english = [text for _, text, _ in labelled.xquad_paragraphs(data)]
    for language in ("de", "zh"):
        paragraphs = list(enumerate(labelled.xquad_paragraphs(data, language)))[::5]
        claims = {n: text[slice(*sentences(text)[0])] for n, (_, text, _) in paragraphs}
        records = [{"output": claim, "sources": english[n : n + 2]} for n, claim in claims.items()]
        _, lines = attribute(folder, records, evaluators=["entailment", "contradiction"])
        for name in ("entailment", "contradiction"):
            found = [entry["source"] for line in lines for entry in line["sets"][name]]
            counts = f"{found.count('1')} with their English paragraph, {found.count('2')} with the next"
            print(f"{name} of {len(lines)} in {language}: {counts}")


def novel(data, folder):
    """Each everyday source is put into the novel, a third of them each at its start, middle and end."""
    book = (data / "book" / "1342-0.txt").read_text("utf-8-sig")
    cases = list(labelled.written_cases(Path(__file__).with_name("everyday.yaml")))
    planted, middle = list(dict.fromkeys(case.sources[0] for case in cases)), book.index("\n\n", len(book) // 2)
    halves = iter([book[:middle], book[middle:], ""])
    paragraphs = [text for place in range(3) for text in (*planted[place::3], next(halves))]
    (folder / "novel.txt").write_text("\n\n".join(paragraphs), "utf-8")
    (folder / "book.txt").write_text(book, "utf-8")
    _, alone = attribute(folder, records_of(cases))
    both, records = ["entailment", "contradiction"], [{"output": case.claim} for case in cases]
    seconds, within = attribute(folder, records, {"kind": "external", "path": "novel.txt"})
    _, without = attribute(folder, records, {"kind": "external", "path": "book.txt"}, both)
    print(f"{len(cases)} everyday claims against the whole novel: {seconds:.0f} s")
    for kind, label in (("supports", SUPPORTED), ("refutes", CONTRADICTED), ("neither", NOT_MENTIONED)):
        indices = [at for at, case in enumerate(cases) if case.label == label]
        counts = [sum(predicted(lines)[at] for at in indices) for lines in (alone, within)]
        print(
            f"  {kind:9} of {len(indices)}, supported by the source alone: {counts[0]}; within the novel: {counts[1]}"
        )
    print(
        "  by the novel without their sources:",
        *(f"{name} {sum(predicted(without, name))}" for name in both),
        flush=True,
    )


def drift(data, folder):
    """Half of WiCE's pages, with 1,500 words of the novel before them and as many after."""
    words, cases = (data / "book" / "1342-0.txt").read_text("utf-8-sig").split(), list(labelled.wice(data))[::2]

    def filler(at):
        return " ".join(words[2000 + 600 * at :][:1500])

    padded = [
        case._replace(sources=(f"{filler(n)}\n\n{case.sources[0]}\n\n{filler(n + 3)}",)) for n, case in enumerate(cases)
    ]
    before, after = (predicted(attribute(folder, records_of(version))[1]) for version in (cases, padded))
    changes = list(zip(before, after, strict=True))
    print(f"WiCE with irrelevant text added: of {len(cases)} verdicts, ", end="")
    print(f"{changes.count((False, True))} turn to supported and {changes.count((True, False))} to unsupported")


def main():
    benchmarks = {benchmark.__name__: benchmark for benchmark in (evidence, retrieval, languages, novel, drift)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help=f"a folder with book/1342-0.txt, {labelled.FILES}")
    parser.add_argument("--only", choices=benchmarks, nargs="+", default=benchmarks)
    arguments = parser.parse_args()
    for name in arguments.only:
        with tempfile.TemporaryDirectory() as scratch:
            benchmarks[name](arguments.data, Path(scratch))


if __name__ == "__main__":
    main()
