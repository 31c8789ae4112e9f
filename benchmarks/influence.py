"""`influence` on pythia-70m beside kronfluence and bergson: fit and scoring together, as whole processes."""

import argparse
import json
import random
import tempfile
from pathlib import Path

from gradients import continuations, matrix, peer, spearman, spec_of, wikitext, write_rows
from timing import ATTRSPEC, metered, write_jsonl

import attrspec

MODEL = "EleutherAI/pythia-70m"
SOURCES, UNITS, WORDS = 256, 16, 56
PEERS = ("kronfluence:reference", "kronfluence:default", "kronfluence:fastest", "bergson:default", "bergson:fastest")


def spec(folder, arguments, **options):
    return spec_of(folder, arguments.model, evaluator={"kind": "influence", "layers": arguments.layers, **options})


def command(title, folder, design, records, cache):
    write_jsonl(folder / "records.jsonl", records)
    (folder / "spec.yaml").write_text(json.dumps(design | {"records": {"path": "records.jsonl"}}))
    used, _ = metered([ATTRSPEC, "run", folder / "spec.yaml", "--out", folder / "out"], folder / cache)
    print(f"{title:46} {used}", flush=True)


def signed(folder, arguments, records):
    def raw(**options):
        result = attrspec.compile(attrspec.Spec(**spec(folder, arguments, **options)), cache=folder / "small").run(
            records
        )
        return matrix(result, SOURCES, lambda entry: entry.score * entry.details["strongest"])

    return raw() - raw(opposing=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder with wikitext2/valid.txt")
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--layers", choices=["mlp", "all"], default="mlp")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    parser.add_argument("--larger", action="store_true", help="also ten times the sources")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    chosen = random.Random(arguments.seed).sample(wikitext(arguments.data, WORDS), 10 * SOURCES + 2 * UNITS)
    first, second = continuations(chosen[:UNITS]), continuations(chosen[UNITS : 2 * UNITS])
    texts, layers = chosen[2 * UNITS :], arguments.layers
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_rows(folder, texts[:SOURCES])
        design = spec(folder, arguments)
        command("attrspec", folder, design, first, "small")
        command("attrspec, other units", folder, design, second, "small")
        command("attrspec, the same units", folder, design, first, "small")
        ours = signed(folder, arguments, first)
        for name in arguments.peers:
            seconds, theirs = peer(*name.split(":"), arguments.model, layers, folder, texts[:SOURCES], first)
            print(
                f"{name:46} {seconds:6.1f} s  rank correlation with attrspec {spearman(ours, theirs):.4f}", flush=True
            )
        if arguments.larger:
            write_rows(folder, texts)
            command("attrspec, ten times the sources", folder, design, first, "large")
            screened = spec_of(folder, arguments.model, evaluator="exact_match")
            found = screened["attributions"]["found"]
            found["relevance"] = {"function": f'influence(index=true, layers="{layers}")', "top": 3}
            command("attrspec, building the index", folder, screened, second, "large")
            command("attrspec, other units from the index", folder, screened, first, "large")


if __name__ == "__main__":
    main()
