"""`plan`'s time and memory against those of the real run, with an empty cache and then with a full one.

It runs every spec in specs/ that `check` accepts. With --data, it also runs larger designs on other data and models.
Exits 1 if a time is off by more than a factor of 2.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from timing import ATTRSPEC, metered, read_jsonl, timed, write_jsonl

import attrspec

SPECS = Path(__file__).parent.parent / "specs"
FACTOR = 2


def samples():
    for path in sorted([*SPECS.glob("*/*.yaml"), *SPECS.glob("*/*.attr")]):
        if not any(found.level == "error" for found in attrspec.check(path)):
            yield str(path.relative_to(SPECS)), path


def others(data, folder):
    claims = read_jsonl(data / "wice/dev.jsonl")[::5]
    pages = [{"output": row["claim"], "page": " ".join(row["evidence"])} for row in claims]
    articles = json.loads((data / "xquad/xquad.en.json").read_text("utf-8"))["data"]
    paragraphs = [paragraph for article in articles for paragraph in article["paragraphs"]]
    questions = [(paragraph["qas"][0], paragraph["context"]) for paragraph in paragraphs]
    answers = [{"input": qa["question"], "output": qa["answers"][0]["text"], "text": text} for qa, text in questions]
    write_jsonl(folder / "paragraphs.jsonl", [{"text": paragraph["context"]} for paragraph in paragraphs])
    words = (data / "book/1342-0.txt").read_text("utf-8").split()[3000:]
    write_jsonl(folder / "novel.jsonl", [{"text": " ".join(words[at : at + 60])} for at in range(0, 960, 60)])
    corpus, context = {"kind": "external", "path": "paragraphs.jsonl"}, {"kind": "context", "field": "text"}
    novel = {"kind": "finetuning", "path": "novel.jsonl"}
    recipe = {"base": "distilbert/distilgpt2", "data": "d", "epochs": 2, "batch_size": 4}
    retrained = {"evaluator": "counterfactual_loss", "relevance": {"function": "bm25", "top": 1}}
    passage = [{"input": " ".join(words[:20]), "output": " ".join(words[20:40])}]
    smol, small = {"name": "HuggingFaceTB/SmolLM2-135M-Instruct"}, "cross-encoder/nli-MiniLM2-L6-H768"
    designs = {
        "WiCE pages": (pages, {"kind": "external", "field": "page"}, {"evaluator": "entailment"}, None),
        "XQuAD, embedding and another NLI model": (
            answers[::4],
            corpus,
            {"evaluator": {"kind": "entailment", "model": small}, "relevance": {"function": "embedding", "top": 3}},
            None,
        ),
        "XQuAD, written and left out of context": (
            [{"input": answer["input"], "text": answer["text"]} for answer in answers[::30]],
            context | {"split": "sentence"},
            {"evaluator": "counterfactual_loss", "relevance": {"function": "saliency", "top": 3}},
            smol | {"generation": {"max_new_tokens": 32}},
        ),
        "novel, distilgpt2": (passage, novel, retrained, {"training": recipe}),
        "novel, distilgpt2 with LoRA": (passage, novel, retrained, {"training": recipe | {"lora": True}}),
    }
    for number, (name, (records, domain, found, model)) in enumerate(designs.items()):
        write_jsonl(folder / f"{number}.jsonl", records)
        spec = {"use_case": "custom", "records": {"path": f"{number}.jsonl"}, "units": "output", "model": model}
        spec |= {"domains": {"d": domain}, "attributions": {"found": {"domain": "d"} | found}}
        (folder / f"{number}.yaml").write_text(json.dumps(spec))
        yield name, folder / f"{number}.yaml"


def run(spec, folder):
    """The seconds and the peak bytes of the process."""
    used, _ = metered([ATTRSPEC, "run", spec, "--out", folder / "out"], folder / "cache", (0, 1))
    return used.seconds, used.megabytes * 1e6


def compare(name, spec):
    """Print a row, and return the ratios of the times."""
    cells, ratios = [name], []
    with tempfile.TemporaryDirectory() as folder:
        for cached in (False, True):
            plan = json.loads(timed([ATTRSPEC, "plan", spec, "--format", "json"], Path(folder, "cache"))[1])
            seconds, memory = run(spec, Path(folder))
            ratios.append(plan["seconds"] / seconds)
            cells += [f"{plan['seconds']:.1f}", f"{seconds:.1f}", f"{ratios[-1]:.2f}"]
            cells += [] if cached else [f"{plan['memory'] / 1e9:.2f}", f"{memory / 1e9:.2f}"]
    print(f"| {' | '.join(cells)} |", flush=True)
    return ratios


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data", type=Path, help="a folder with wice/dev.jsonl, xquad/xquad.en.json and book/1342-0.txt"
    )
    parser.add_argument("--only", default="", help="a part of the names of the specs to run")
    options = parser.parse_args()
    print("| spec | plan, s | run, s | ratio | plan, GB | run, GB | cached: plan, s | run, s | ratio |")
    print("| --- " * 9 + "|")
    with tempfile.TemporaryDirectory() as folder:
        specs = [*samples(), *(others(options.data, Path(folder)) if options.data else ())]
        ratios = [ratio for name, spec in specs if options.only in name for ratio in compare(name, spec)]
    sys.exit(not all(1 / FACTOR <= ratio <= FACTOR for ratio in ratios))


if __name__ == "__main__":
    main()
