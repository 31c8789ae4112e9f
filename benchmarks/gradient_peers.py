"""EK-FAC by kronfluence or bergson, as a process: token ids in, a matrix of units by sources out."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import torch
from timing import read_jsonl

IGNORED = -100


def kronfluence(arguments, scratch, of_itself=False):
    from kronfluence.analyzer import Analyzer, prepare_model
    from kronfluence.arguments import FactorArguments, ScoreArguments
    from kronfluence.task import Task
    from kronfluence.utils.common.factor_arguments import all_low_precision_factor_arguments
    from kronfluence.utils.common.score_arguments import all_low_precision_score_arguments
    from kronfluence.utils.dataset import DataLoaderKwargs
    from transformers import AutoModelForCausalLM

    model = AutoModelForCausalLM.from_pretrained(arguments.model, dtype=torch.float32)
    layers = [
        name
        for name, module in model.named_modules()
        if isinstance(module, torch.nn.Linear)
        and module is not model.get_output_embeddings()
        and (arguments.layers == "all" or "mlp" in name)
    ]

    class LanguageModelling(Task):
        def compute_train_loss(self, batch, model, sample=False):
            logits = model(input_ids=batch["ids"], attention_mask=batch["mask"]).logits
            has_loss = batch["labels"] != IGNORED
            logits, labels = logits[has_loss].float(), batch["labels"][has_loss]
            if sample:
                labels = torch.multinomial(logits.detach().softmax(1), 1)[:, 0]
            return torch.nn.functional.cross_entropy(logits, labels, reduction="sum")

        def compute_measurement(self, batch, model):
            return self.compute_train_loss(batch, model)

        def get_influence_tracked_modules(self):
            return layers

        def get_attention_mask(self, batch):
            return batch["mask"]

    def collate(rows):
        def padded(lists, fill):
            return torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, lists)), True, fill)

        labels = padded([row["labels"][1:] for row in rows], IGNORED)
        ids = padded([row["input_ids"][:-1] for row in rows], -1)
        return {"ids": ids.clamp(min=0), "mask": (ids >= 0).long(), "labels": labels}

    factors, scores = FactorArguments(), ScoreArguments()
    if arguments.setting == "fastest":
        factors, scores = all_low_precision_factor_arguments(), all_low_precision_score_arguments()
        factors.eigendecomposition_dtype = torch.float32
    factors.use_empirical_fisher = arguments.setting in ("fastest", "reference")
    if arguments.setting != "default":
        scores.damping_factor = None
    task = LanguageModelling()
    analyzer = Analyzer("peer", prepare_model(model, task), task, disable_tqdm=True, output_dir=scratch)
    analyzer.set_dataloader_kwargs(DataLoaderKwargs(collate_fn=collate))
    rows, queries = read_jsonl(arguments.rows), read_jsonl(arguments.queries)
    analyzer.fit_all_factors("factors", rows, per_device_batch_size=16, factor_args=factors)
    if of_itself:
        analyzer.compute_self_scores("scores", "factors", rows, per_device_train_batch_size=16, score_args=scores)
        return analyzer.load_self_scores("scores")["all_modules"].float().numpy()
    analyzer.compute_pairwise_scores(
        "scores", "factors", queries, rows, len(queries), per_device_train_batch_size=16, score_args=scores
    )
    return analyzer.load_pairwise_scores("scores")["all_modules"].float().numpy()


def bergson(arguments, scratch):
    from bergson.config import config
    from bergson.data import load_scores
    from bergson.hessians.pipeline import hessian_pipeline

    fastest = arguments.setting == "fastest"
    index = config.IndexConfig(
        f"{scratch}/run",
        model=arguments.model,
        precision="bf16" if fastest else "fp32",
        data=config.DataConfig(str(arguments.rows)),
        token_batch_size=1024,
        filter_modules="*attention*" if arguments.layers == "mlp" else None,
    )
    hessian_pipeline(
        index,
        config.HessianConfig("kfac", ev_correction=True, use_dataset_labels=fastest),
        config.ScoreConfig(precision=index.precision),
        config.PreprocessConfig(),
        config.HessianPipelineConfig(config.QuerySetConfig(str(arguments.queries))),
    )
    return np.asarray(load_scores(Path(scratch, "run", "scores"))[:], float).T


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=["kronfluence", "bergson"])
    parser.add_argument("setting", choices=["default", "damped", "reference", "fastest"])
    parser.add_argument("model")
    parser.add_argument("layers", choices=["all", "mlp"])
    for name in ("rows", "queries", "out"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    with tempfile.TemporaryDirectory() as scratch:
        np.save(arguments.out, {"kronfluence": kronfluence, "bergson": bergson}[arguments.peer](arguments, scratch))


if __name__ == "__main__":
    main()
