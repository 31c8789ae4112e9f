"""The linear datamodeling score: how well each estimator ranks what real retrainings on subsets of WikiText do."""

import argparse
import random
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
import transformers as hf
from gradients import checkpoint, continuations, matrix, passing_all, peer, spearman, spec_of, wikitext, write_rows
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

import attrspec
from attrspec.models.lm.losses import prefix_cached_losses
from attrspec.models.lm.prompts import Prompt
from attrspec.models.lm.recipes import Example, Recipe, Variant
from attrspec.models.lm.tokenization import load_tokenizer
from attrspec.models.lm.weights import make_model

SOURCES, UNITS, SUBSETS, WORDS = 128, 16, 50, 32
TRAINING = {"epochs": 3, "batch_size": 16}
RECIPES = {
    "smooth": {"learning_rate": 3e-3, "adam_epsilon": 1e-3},
    "usual": {"learning_rate": 1e-3, "adam_epsilon": 1e-8},
}
METHODS = ("metagradient", "leave_out", "datamodels", "shapley")
PEERS = (("kronfluence", "default"), ("kronfluence", "damped"), ("bergson", "default"))


def variant(base, texts, training):
    recipe = Recipe(tuple(Example(None, text) for text in texts), weight_decay=0, loss_on="all", lora=None, **training)
    return Variant(checkpoint(base), recipe)


def save(model, tokenizer, folder):
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def pretrain(folder, texts):
    """Two layers of width 64, from scratch."""
    bpe = Tokenizer(models.BPE())
    bpe.pre_tokenizer, bpe.decoder = pre_tokenizers.ByteLevel(False), decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    bpe.train_from_iterator(
        texts, trainers.BpeTrainer(vocab_size=2048, special_tokens=["<e>"], initial_alphabet=alphabet)
    )
    tokenizer = hf.PreTrainedTokenizerFast(tokenizer_object=bpe, eos_token="<e>")
    sizes = {"hidden_size": 64, "intermediate_size": 256, "num_hidden_layers": 2, "num_attention_heads": 2}
    torch.manual_seed(0)
    save(hf.GPTNeoXForCausalLM(hf.GPTNeoXConfig(vocab_size=2048, **sizes)), tokenizer, folder / "random")
    training = {"epochs": 4, "batch_size": 16, "learning_rate": 4e-3}
    save(make_model(variant(folder / "random", texts, training), "cpu"), tokenizer, folder / "base")


def retrained_losses(finetune, records, share, seed):
    """Which rows each subset leaves out, and each unit's loss after it."""
    rng, removal_masks, losses = random.Random(seed), np.zeros((SUBSETS, SOURCES)), []
    encoded = [
        load_tokenizer(finetune.checkpoint).encode(Prompt(record["input"], "raw"), record["output"])
        for record in records
    ]
    for row in removal_masks:
        removed = rng.sample(range(SOURCES), round(share * SOURCES))
        row[removed] = 1
        tokens = prefix_cached_losses(make_model(finetune._replace(removed=tuple(removed)), "cpu"), encoded)
        losses.append([sum(loss for loss, _ in unit) for unit in tokens])
    return removal_masks, np.array(losses).T


def estimates(folder, training, records, methods):
    model = {"training": {"base": str(folder / "base"), "data": "rows", **training}}

    def run(**attribution):
        return attrspec.compile(attrspec.Spec(**spec_of(folder, model, **attribution)), cache=folder).run(records)

    def relevance(function):
        result = run(evaluator=passing_all(folder, UNITS, SOURCES), relevance=function)
        return matrix(result, SOURCES, lambda entry: entry.relevance)

    def raw(**options):
        result = run(evaluator={"kind": "influence", **options})
        return matrix(result, SOURCES, lambda entry: entry.score * entry.details["strongest"])

    for name in ("bm25", "self_influence"):
        yield name, relevance(name)
    yield "tracin", relevance("tracin") - relevance("tracin(opposing=true)")
    yield "influence", raw() - raw(opposing=True)
    for method in methods:
        subsets = {"subsets": 2 * SOURCES + 64} if method in ("datamodels", "shapley") else {}
        result = run(evaluator={"kind": "counterfactual_loss", "method": method, **subsets})
        yield method, matrix(result, SOURCES, lambda entry: entry.details["effect"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder with wikitext2/valid.txt")
    parser.add_argument("--recipe", choices=RECIPES, default="smooth")
    parser.add_argument("--methods", nargs="*", choices=METHODS, default=METHODS)
    parser.add_argument("--seed", type=int, default=1, help="for the sources, units and subsets")
    parser.add_argument("--cache", type=Path, help="keep the base model and the jobs here")
    arguments = parser.parse_args()
    passages = wikitext(arguments.data, WORDS)
    with tempfile.TemporaryDirectory() as scratch:
        folder, training = arguments.cache or Path(scratch), TRAINING | RECIPES[arguments.recipe]
        if not (folder / "base").exists():
            pretrain(folder, passages[:4000])
        chosen = random.Random(arguments.seed).sample(passages[4000:], SOURCES + UNITS)
        texts, records = chosen[:SOURCES], continuations(chosen[SOURCES:])
        write_rows(folder, texts)
        finetune = variant(folder / "base", texts, training)
        truths = {share: retrained_losses(finetune, records, share, arguments.seed) for share in (0.05, 0.5)}

        def report(name, scores):
            found = (
                f"{share:.0%} out: {spearman(scores @ removal_masks.T, true):.3f}"
                for share, (removal_masks, true) in truths.items()
            )
            print(f"{time.strftime('%X')} {name:22}", *found, sep="  ", flush=True)

        for name, scores in estimates(folder, training, records, arguments.methods):
            report(name, scores)
        save(make_model(finetune, "cpu"), load_tokenizer(finetune.checkpoint).tokenizer, folder / "tuned")
        for name, setting in PEERS:
            report(f"{name}, {setting}", peer(name, setting, folder / "tuned", "mlp", folder, texts, records)[1])


if __name__ == "__main__":
    main()
