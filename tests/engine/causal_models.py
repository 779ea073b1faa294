"""A tiny causal model with random weights, and a random adapter for it."""

import json

import numpy as np
import torch
import transformers

from engine.backends.causal import PRODUCTS
from engine.backends.causal_loading import CausalWeights
from engine.checkpoints import download
from engine.checkpoints.adapter import CAUSAL_FORMAT, Adapter
from tests.engine.tiny import save_as

SAMPLE = list(range(1, 60))


def tiny_causal(folder, kind="Qwen2"):
    """Its checkpoint, and the same model in transformers. The tokenizer joins punctuation to line breaks."""
    torch.manual_seed(0)
    config = getattr(transformers, f"{kind}Config")(
        vocab_size=272,
        hidden_size=192,
        intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=6,
        num_key_value_heads=2,
        initializer_range=0.08,
        tie_word_embeddings=kind == "Llama",
        rope_parameters={"rope_type": "default", "rope_theta": 5000.0},
    )
    model = getattr(transformers, f"{kind}ForCausalLM")(config).eval()
    with torch.no_grad():
        for name, weight in model.named_parameters():
            if "norm" in name or name.endswith("bias"):
                weight.add_(torch.randn_like(weight) * 0.2)
    save_as("open-dcoder", model, folder)
    saved = json.loads((folder / "config.json").read_text())
    saved |= {"model_type": kind.lower(), "architectures": [f"{kind}ForCausalLM"]}
    (folder / "config.json").write_text(json.dumps(saved))
    return download.cached(str(folder)), model


def random_adapter(checkpoint, version=CAUSAL_FORMAT):
    weights, rng = CausalWeights(checkpoint, SAMPLE), np.random.default_rng(0)
    width = weights.shape.width
    sizes = {
        "masks": (8, width),
        "markov.inner": (32, 2 * width),
        "markov.outer": (width, 16),
        "markov.centre": width,
    }
    tensors = {
        name: rng.normal(0, 0.1, size)
        for name, size in (sizes if version > 3 else {"masks": (3, width)}).items()
    }
    for depth in range(len(weights.shape.local)):
        for name in (getattr(weights.names, key).format(depth) for key in PRODUCTS):
            outputs, inputs = weights.weight(name).shape
            tensors[f"{name}.a"] = rng.normal(0, 0.1, (16, inputs))
            tensors[f"{name}.b"] = rng.normal(0, 0.1, (outputs, 16))
    tensors = {name: each.astype(np.float16) for name, each in tensors.items()}
    return Adapter(tensors, checkpoint.name, None, version=version)
