"""The encoders that run without transformers, against transformers."""

import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
import torch
import transformers as hf
from tiny import LONG, TEXTS, save

import attrspec
from attrspec.models.checkpoints import find_checkpoint
from attrspec.models.encoders.bert import Bert
from attrspec.models.encoders.encoder import load_vocabulary
from attrspec.models.encoders.heads import Embedder, ExtractiveQaModel, PairClassifier
from attrspec.spec.scorers import builtin_scorers
from attrspec.spec.values import ModelName

SIZES = {"vocab_size": 400, "hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2}
SMALL = SIZES | {"num_attention_heads": 4, "initializer_range": 0.3}
V3 = SMALL | {"relative_attention": True, "share_att_key": True, "pos_att_type": "p2c|c2p", "position_buckets": 64}
V3 |= {"position_biased_input": False, "norm_rel_ebd": "layer_norm", "pooler_hidden_size": 32}
OURS = {
    "bert": hf.BertConfig(**SMALL),
    "roberta": hf.RobertaConfig(**SMALL, pad_token_id=0, type_vocab_size=1),
    "deberta": hf.DebertaV2Config(**V3),
}
OTHERS = {
    "relu": hf.BertConfig(**SMALL, hidden_act="relu"),
    "convolution": hf.DebertaV2Config(**V3, conv_kernel_size=3),
    "electra": hf.ElectraConfig(**SMALL),
}
ARCHITECTURES = {
    Embedder: hf.AutoModel,
    PairClassifier: hf.AutoModelForSequenceClassification,
    ExtractiveQaModel: hf.AutoModelForQuestionAnswering,
}
PAIRS = [(LONG[:900], TEXTS[0]), (TEXTS[1], TEXTS[2]), (LONG[:700], TEXTS[1])]


def checkpoint_of(name):
    return find_checkpoint(ModelName.parse(name, Path()), "")[0]


@pytest.mark.parametrize("kind", ARCHITECTURES)
@pytest.mark.parametrize("family", OURS | OTHERS)
def test_a_padded_batch_gives_what_transformers_gives_for_each_text(family, kind, use_kernels_for):
    use_kernels_for("AVX2" if kind is ExtractiveQaModel else "AVX512")
    folder = save("model", ARCHITECTURES[kind], (OURS | OTHERS)[family])
    reference, ours = ARCHITECTURES[kind].from_pretrained(folder), kind(checkpoint_of(folder), "cpu")
    pool = partial(ours._pool, skipped=0) if kind is Embedder else None
    rows = ours._run(ours.tokenizer.encode_batch(PAIRS), exact=True, pool=pool)
    assert isinstance(ours._networks[torch.float32], Bert) == (family in OURS)
    for pair, row in zip(PAIRS, rows, strict=True):
        output = reference(**hf.AutoTokenizer.from_pretrained(folder)(*pair, return_tensors="pt"))
        expected = torch.stack(output[:2], -1)[0] if kind is ExtractiveQaModel else output[0][0]
        expected = torch.nn.functional.normalize(expected.mean(0), dim=0) if kind is Embedder else expected
        torch.testing.assert_close(row[: len(expected)], expected, atol=2e-4, rtol=2e-4)


def test_missing_or_damaged_weights_are_an_error():
    folder = save("model", hf.AutoModel, OURS["bert"])
    with pytest.raises(attrspec.RunError, match="has no weights for `classifier"):
        PairClassifier(checkpoint_of(folder), "cpu").logits(PAIRS, exact=True)
    Path(folder, "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(attrspec.RunError, match="cannot load the model"):
        Embedder(checkpoint_of(folder), "cpu").vectors(TEXTS, exact=True)


@pytest.mark.parametrize("option", ["model", "encoder"])
def test_a_default_tokenizer_is_that_of_transformers(option):
    checkpoint, pair = (
        checkpoint_of(builtin_scorers()["entailment"].options[option].default),
        ("Café ½ ﬁt, 北京!", "Who's there?"),
    )
    ours = load_vocabulary(checkpoint).tokenizer
    ours.no_padding()
    theirs = hf.AutoTokenizer.from_pretrained(checkpoint.location, revision=checkpoint.revision)
    assert ours.encode(*pair).ids == theirs(*pair)["input_ids"]


def test_the_default_models_do_not_import_transformers():
    spec = Path(__file__).parents[2] / "specs" / "question_answering" / "spec.yaml"
    code = "import attrspec, sys; attrspec.compile(sys.argv[1], cache=False).run(); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code, spec], capture_output=True, text=True, check=True).stdout
    assert {"torch", "transformers"}.intersection(modules.split()) == {"torch"}
