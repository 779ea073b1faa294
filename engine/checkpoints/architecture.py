"""From a family's config.json to the network's shape and the names of its tensors. Does not import torch."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from engine.checkpoints.families import Layers
from engine.errors import MidfillError

PRODUCTS = ("qkv", "out", "up", "down")
"""A layer's matrices, as fields of `TensorNames`."""
# Only ModernBERT has these tensors.
EMBEDDING_NORM, HEAD_DENSE, HEAD_NORM, OUTPUT_BIAS = (
    "model.embeddings.norm",
    "head.dense",
    "head.norm",
    "decoder",
)


@dataclass(frozen=True)
class Shape:
    width: int
    heads: int
    key_heads: int
    head_width: int
    window: int
    """How far a local layer sees to either side."""
    local: tuple[bool, ...]
    thetas: tuple[float, float]
    """The rotary base of global and of local layers."""
    eps: float
    llama: bool
    """RMS norms and SiLU, rather than layer norms and GELU."""


@dataclass(frozen=True)
class TensorNames:
    """`{}` is a layer's number. Matrices joined by `+` are stacked, so that one product serves them all."""

    embedding: str
    output: str
    final_norm: str
    attention_norm: str
    qkv: str
    out: str
    mlp_norm: str
    up: str
    down: str
    head_norms: tuple[str, ...] = ()
    """Of queries and of keys."""


_MODERNBERT = TensorNames(
    embedding="model.embeddings.tok_embeddings",
    output="model.embeddings.tok_embeddings",
    final_norm="model.final_norm",
    attention_norm="model.layers.{}.attn_norm",
    qkv="model.layers.{}.attn.Wqkv",
    out="model.layers.{}.attn.Wo",
    mlp_norm="model.layers.{}.mlp_norm",
    up="model.layers.{}.mlp.Wi",
    down="model.layers.{}.mlp.Wo",
)


def names(layers: Layers, config: Mapping[str, Any]) -> TensorNames:
    if layers == "modernbert":
        return _MODERNBERT
    if layers == "llada":
        top, layer = "model.transformer.", "model.transformer.blocks.{0}."
        return TensorNames(
            embedding=f"{top}wte",
            output=top + ("wte" if config.get("weight_tying") else "ff_out"),
            final_norm=f"{top}ln_f",
            attention_norm=f"{layer}attn_norm",
            qkv=f"{layer}q_proj+{layer}k_proj+{layer}v_proj",
            out=f"{layer}attn_out",
            mlp_norm=f"{layer}ff_norm",
            up=f"{layer}ff_proj+{layer}up_proj",
            down=f"{layer}ff_out",
        )
    layer = "model.layers.{0}."
    attention = f"{layer}self_attn."
    return TensorNames(
        embedding="model.embed_tokens",
        output="model.embed_tokens" if config.get("tie_word_embeddings") else "lm_head",
        final_norm="model.norm",
        attention_norm=f"{layer}input_layernorm",
        qkv=f"{attention}q_proj+{attention}k_proj+{attention}v_proj",
        out=f"{attention}o_proj",
        mlp_norm=f"{layer}post_attention_layernorm",
        up=f"{layer}mlp.gate_proj+{layer}mlp.up_proj",
        down=f"{layer}mlp.down_proj",
        head_norms=(f"{attention}q_norm", f"{attention}k_norm") if layers == "qwen3" else (),
    )


_FROM_LLADA = {
    "d_model": "hidden_size",
    "n_layers": "num_hidden_layers",
    "n_heads": "num_attention_heads",
    "n_kv_heads": "num_key_value_heads",
    "mlp_hidden_size": "intermediate_size",
    "embedding_size": "vocab_size",
    "weight_tying": "tie_word_embeddings",
}


def _usual(config: Mapping[str, Any]) -> dict[str, Any]:
    """The config under transformers' usual keys."""
    return {**config, **{new: config[old] for old, new in _FROM_LLADA.items() if config.get(old) is not None}}


def parameters(config: Mapping[str, Any]) -> tuple[int, int]:
    """About how many weights the layers have, and how many the embedding. 0 if the config does not say."""
    sizes = _usual(config)
    width, heads = sizes.get("hidden_size", 0), sizes.get("num_attention_heads", 1)
    attention = 2 * (heads + (sizes.get("num_key_value_heads") or heads))
    attention *= sizes.get("head_dim") or width // heads
    layers = sizes.get("num_hidden_layers", 0) * (attention + 3 * sizes.get("intermediate_size", 0))
    return width * layers, width * sizes.get("vocab_size", 0)


def shape(name: str, layers: Layers, config: Mapping[str, Any]) -> Shape:
    try:
        return _modernbert(name, config) if layers == "modernbert" else _llama(name, _usual(config))
    except (KeyError, TypeError, ValueError) as error:
        raise MidfillError(f"{name}'s config.json does not describe {layers} layers: {error}") from error


_MODERNBERT_DEFAULTS = {
    "local_attention": 128,
    "global_attn_every_n_layers": 3,
    "global_rope_theta": 160_000.0,
    "local_rope_theta": 10_000.0,
    "norm_eps": 1e-5,
}


def _modernbert(name: str, given: Mapping[str, Any]) -> Shape:
    config = {**_MODERNBERT_DEFAULTS, **given}
    _require(name, config, attention_bias=False, mlp_bias=False, norm_bias=False, classifier_bias=False)
    _require(name, config, decoder_bias=True, tie_word_embeddings=True)
    _require(name, config, hidden_activation="gelu", classifier_activation="gelu")
    width, heads = config["hidden_size"], config["num_attention_heads"]
    # transformers 5 saves the kinds of layers and their rotary bases under new keys.
    kinds, rope = config.get("layer_types"), config.get("rope_parameters") or {}
    local = [bool(i % config["global_attn_every_n_layers"]) for i in range(config["num_hidden_layers"])]

    def theta(kind: str, older: str) -> float:
        return float((rope.get(kind) or {}).get("rope_theta", config[older]))

    return Shape(
        width=width,
        heads=heads,
        key_heads=heads,
        head_width=width // heads,
        window=config["local_attention"] // 2,
        local=tuple([kind == "sliding_attention" for kind in kinds] if kinds else local),
        thetas=(theta("full_attention", "global_rope_theta"), theta("sliding_attention", "local_rope_theta")),
        eps=config["norm_eps"],
        llama=False,
    )


def _llama(name: str, config: Mapping[str, Any]) -> Shape:
    rope = {**config, **(config.get("rope_parameters") or {})}
    _require(name, rope, rope_scaling=None, rope_type="default", use_sliding_window=False, hidden_act="silu")
    width, heads = config["hidden_size"], config["num_attention_heads"]
    return Shape(
        width=width,
        heads=heads,
        key_heads=config.get("num_key_value_heads") or heads,
        head_width=config.get("head_dim") or width // heads,
        window=0,
        local=(False,) * config["num_hidden_layers"],
        thetas=(rope["rope_theta"], rope["rope_theta"]),
        eps=config["rms_norm_eps"],
        llama=True,
    )


def _require(name: str, config: Mapping[str, Any], **standard: object) -> None:
    for key, value in standard.items():
        if config.get(key, value) != value:
            raise MidfillError(f"{name} sets {key} to {config[key]}, which Midfill cannot run")
