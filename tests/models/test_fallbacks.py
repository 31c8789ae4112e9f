"""The fallbacks for private or recent calls of torch and transformers give what the fast paths give."""

from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
import transformers as hf
from tiny import SIZES, TEXTS, TOKENS, save

import attrspec
from attrspec.models import devices, onednn
from attrspec.models.checkpoints import find_checkpoint
from attrspec.models.encoders.heads import Embedder
from attrspec.models.lm.kv_cache import can_resume
from attrspec.models.lm.losses import prefix_cached_losses
from attrspec.models.lm.prompts import Prompt
from attrspec.models.lm.recipes import Example, Recipe, Variant
from attrspec.models.lm.tokenization import load_tokenizer
from attrspec.models.lm.weights import make_model
from attrspec.spec.values import ModelName

CPU = torch.device("cpu")
OPERATORS = ("_linear_pointwise", "_reorder_linear_weight", "_is_mkldnn_bf16_supported")


def saved_checkpoint(architecture, config):
    return find_checkpoint(ModelName.parse(save("model", architecture, config), Path()), "")[0]


def token_losses(model, checkpoint):
    prompts = [Prompt(f"{TEXTS[0]} {text}", "raw") for text in TEXTS]
    return torch.tensor(
        prefix_cached_losses(model, [load_tokenizer(checkpoint).encode(prompt, " Nine bells") for prompt in prompts])
    )


def changed_signature(*_):
    raise RuntimeError("expected at most 1 argument")


@pytest.fixture(
    params=[
        pytest.param({"_linear_pointwise": None}, id="no product"),
        pytest.param({"_reorder_linear_weight": None}, id="no packing"),
        pytest.param({"_linear_pointwise": changed_signature}, id="another signature"),
        pytest.param({"_linear_pointwise": lambda input, *_: input}, id="another result"),
    ]
)
def break_onednn(request, monkeypatch, use_kernels_for):
    """Give a function that makes the private operators behave as those of another torch might."""
    if not torch.backends.mkldnn.is_available() or onednn.platform.machine() not in ("x86_64", "AMD64"):
        pytest.skip("needs oneDNN on x86-64")
    assert onednn._has_onednn(CPU, torch.float32)
    use_kernels_for("AVX512")

    def apply():
        operators = {name: getattr(torch.ops.mkldnn, name) for name in OPERATORS} | request.param
        remaining = {name: operator for name, operator in operators.items() if operator}
        monkeypatch.setattr(torch.ops, "mkldnn", SimpleNamespace(**remaining))
        onednn._has_onednn.cache_clear()
        assert not onednn._has_onednn(CPU, torch.float32)

    yield apply
    onednn._has_onednn.cache_clear()


def test_an_encoder_gives_the_same_vectors_without_onednn(break_onednn):
    checkpoint = saved_checkpoint(hf.AutoModel, hf.BertConfig(**SIZES, initializer_range=0.1))
    fast = Embedder(checkpoint, "cpu").vectors(TEXTS, exact=True)
    break_onednn()
    assert Embedder(checkpoint, "cpu").vectors(TEXTS, exact=True) == pytest.approx(fast, abs=1e-5)


def test_training_gives_the_same_losses_without_onednn(break_onednn):
    checkpoint = saved_checkpoint(hf.AutoModelForCausalLM, hf.LlamaConfig(**SIZES, **TOKENS))
    examples = tuple(Example(None, text) for text in TEXTS)
    recipe = Recipe(examples, epochs=2, learning_rate=1e-3, batch_size=2, weight_decay=0, loss_on="all", lora=None)
    fast = make_model(Variant(checkpoint, recipe), "cpu")
    expected = token_losses(fast, checkpoint)
    break_onednn()
    plain = make_model(Variant(checkpoint, recipe), "cpu")
    assert (type(fast.lm_head), type(plain.lm_head)) == (onednn._OneDnnLinear, torch.nn.Linear)
    torch.testing.assert_close(token_losses(plain, checkpoint), expected, atol=1e-3, rtol=0)


def test_losses_are_the_same_if_transformers_does_not_say_which_models_can_reuse_a_cache(monkeypatch):
    checkpoint = saved_checkpoint(hf.AutoModelForCausalLM, hf.LlamaConfig(**SIZES, **TOKENS, initializer_range=0.1))
    model = make_model(Variant(checkpoint), "cpu")
    assert can_resume(model, 1)
    expected = token_losses(model, checkpoint)
    monkeypatch.delattr(hf.GenerationMixin, "_supports_default_dynamic_cache")
    assert not can_resume(model, 1)
    torch.testing.assert_close(token_losses(model, checkpoint), expected, atol=1e-4, rtol=0)


@pytest.mark.skipif(not devices._CPU_INFO.exists(), reason="needs Linux")
def test_linux_reports_the_cpu_features_that_torch_does(monkeypatch):
    features = {"avx2", "avx512_bf16", "amx_bf16"}
    expected = devices._cpu_features() & features
    monkeypatch.delattr(torch.cpu, "get_capabilities", raising=False)
    assert devices._cpu_features() & features == expected


@pytest.mark.parametrize(
    ("flags", "dtype"),
    [
        ("avx2 avx512_bf16", torch.bfloat16),
        ("amx_bf16", torch.bfloat16),
        ("avx2", torch.float32),
        (None, torch.float32),
    ],
)
def test_an_older_torch_uses_bf16_only_on_a_cpu_that_is_known_to_have_it(flags, dtype, monkeypatch):
    monkeypatch.delattr(torch.cpu, "get_capabilities", raising=False)
    monkeypatch.setattr(devices, "_CPU_INFO", Path("cpuinfo"))
    if flags:
        Path("cpuinfo").write_text(f"flags : {flags}")
    assert devices.fastest_dtype(CPU) == dtype


def test_the_default_device_is_usable():
    device = devices.choose_device(None)
    assert torch.ones(1, device=device).item() == 1
    assert (device.type == "cuda") == torch.cuda.is_available()


@pytest.mark.parametrize("kind", ["cuda", "mps"])
def test_a_nondeterministic_kernel_stops_a_training_only_on_cuda(monkeypatch, kind):
    monkeypatch.setattr(getattr(torch, kind), "get_rng_state", lambda device: None)
    monkeypatch.setattr(getattr(torch, kind), "set_rng_state", lambda state, device: None)
    stops = pytest.raises(attrspec.RunError, match="the training is not deterministic on `cuda`")
    outcome = stops if kind == "cuda" else pytest.warns(match="deterministic")
    with outcome, devices.seeded(0, torch.device(kind), backward=True):
        # This has no deterministic kernel on any device, so the CPU can stand in.
        torch.zeros(2).put_(torch.tensor([0]), torch.ones(1))
    assert not torch.are_deterministic_algorithms_enabled()
