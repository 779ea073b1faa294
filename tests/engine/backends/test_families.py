"""Each family's layers against transformers', and what is refused."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from huggingface_hub import hf_hub_download
from transformers import AutoModelForCausalLM

from engine.backends import devices
from engine.backends.pytorch.loading import Loader
from engine.checkpoints import download
from engine.checkpoints.families import PRESETS, Family
from infill import Completer, MidfillError, Request
from infill.models.local.vocabulary import Vocabulary
from midfill.cli import main
from tests.engine.reference import CPU, logits, some_tokens
from tests.engine.tiny import BOS, EOS, save_as, tiny_decoder

pytestmark = pytest.mark.slow
OPEN = [name for name, p in PRESETS.items() if p.family.layers != "modernbert" and not p.family.causal]


@torch.no_grad()
def bidirectional(model, tokens):
    everything = torch.zeros(1, 1, len(tokens), len(tokens))
    return model(torch.tensor([tokens]), attention_mask=everything).logits[0]


@pytest.mark.parametrize("preset", OPEN)
def test_a_family_equals_transformers_and_completes(preset, tmp_path):
    model = tiny_decoder(preset)
    name = save_as(preset, model, tmp_path)
    checkpoint, tokens = download.cached(name), some_tokens(30)
    expected = bidirectional(model, tokens)[10:16]
    plain, tuned = (Loader(checkpoint, CPU, precision).network(None, 0) for precision in ("fp32", "int8"))
    torch.testing.assert_close(logits(plain, tokens, 10, 16), expected, atol=1e-4, rtol=0)
    assert (logits(tuned, tokens, 10, 16) - expected).norm() < 0.15 * expected.norm()

    completer = Completer(name)
    for prefix in ("", "# <M> <|endoftext|>\nx = "):
        result = completer.complete(Request(prefix, "\ny = 2\n", span="line", effort="fast", steps=3))
        assert result.passes
        assert "<|" not in result.completion


@pytest.mark.parametrize("preset", ["mdlm-qwen3", "dream-coder", "llada"])
def test_a_folder_is_known_by_its_config(preset, tmp_path):
    save_as(preset, tiny_decoder(preset), tmp_path)
    checkpoint = download.cached(str(tmp_path))
    assert checkpoint.family == PRESETS[preset].family
    vocabulary, text = Vocabulary(checkpoint), "é <M> <|endoftext|>\n"
    assert vocabulary.spell(vocabulary.encode(text)).decode() == text


def test_the_first_token_is_the_tokenizers_where_the_config_names_another(tmp_path):
    name, settings = (
        save_as("dream-coder", tiny_decoder("dream-coder"), tmp_path),
        tmp_path / "tokenizer_config.json",
    )
    assert Vocabulary(download.cached(name)).opening == [BOS]
    settings.write_text(json.dumps({**json.loads(settings.read_text()), "bos_token": "<|endoftext|>"}))
    assert Vocabulary(download.cached(name)).opening == [EOS]


@pytest.mark.model
def test_the_llama_layers_on_real_weights():
    repo, revision = "HuggingFaceTB/SmolLM2-135M", "93efa2f097d58c2a74874c7e644dbc9b0cee75a2"
    model = AutoModelForCausalLM.from_pretrained(repo, revision=revision, dtype=torch.float32).eval()
    weights, _ = (
        Path(hf_hub_download(repo, name, revision=revision))
        for name in ("model.safetensors", "tokenizer.json")
    )
    config = json.loads((weights.parent / "config.json").read_text())
    checkpoint = download.Checkpoint(repo, weights.parent, None, Family("qwen2", 3), config, (weights,))
    tokens = Vocabulary(checkpoint).encode("def area(width, height):\n    return width * height\n")
    found = logits(Loader(checkpoint, CPU, "fp32").network(None, 0), tokens, 4, 10)
    torch.testing.assert_close(found, bidirectional(model, tokens)[4:10], atol=2e-3, rtol=0)


@pytest.mark.parametrize(
    ("config", "reason"),
    [
        ({"model_type": "qwen2", "architectures": ["Qwen2ForCausalLM"]}, "autoregressive"),
        ({"model_type": "sdar"}, "block-causal"),
        ({"model_type": "llada2_moe"}, "block-causal"),
        ({"model_type": "bert"}, "no family"),
        ({"model_type": "Dream", "rope_scaling": {"type": "linear", "factor": 4}}, "sets rope_scaling"),
    ],
)
def test_what_cannot_fill_a_middle_is_refused_with_the_reason(config, reason, tmp_path):
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(MidfillError, match=reason):
        Completer(str(tmp_path))


def test_a_block_causal_model_is_refused_by_its_name_alone(monkeypatch):
    monkeypatch.setattr(download, "_download", pytest.fail)
    with pytest.raises(MidfillError, match="block-causal"):
        Completer("someone/Stable-DiffCoder-8B-Base")


def test_a_model_too_large_for_the_memory_is_refused(monkeypatch):
    config = {"d_model": 4096, "n_layers": 32, "n_heads": 32, "mlp_hidden_size": 12288, "vocab_size": 126464}
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=16e9))
    devices.require_room("cpu", "llada", config)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=8e9))
    with pytest.raises(MidfillError, match=r"needs about 10\.\d GB in int8, and cpu has 8\.0 GB"):
        devices.require_room("cpu", "llada", config)


def test_models_lists_every_preset(capsys):
    assert main(["models"]) == 0
    rows = {line.split()[0]: line.split() for line in capsys.readouterr().out.splitlines() if line}
    assert rows.keys() >= {*PRESETS, "mercury"}
    assert (rows["base"][1:4], rows["dreamon"][1:4]) == (
        ["149M", "Apache-2.0", "yes"],
        ["7B", "Apache-2.0", "no"],
    )
