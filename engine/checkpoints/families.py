"""The checkpoints that Midfill runs. A family is a description, and needs no code of its own."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any, Literal

from engine.errors import MidfillError

Layers = Literal["modernbert", "qwen2", "qwen3", "llada"]


@dataclass(frozen=True)
class Family:
    """A token is given by its text or its id; None leaves it to config.json."""

    layers: Layers
    mask: str | int | None = None
    first: str | None = None
    end: str | None = None
    framed: bool = False
    """Whether a sequence is `first` ... `end`."""
    shifted: bool = False
    """Whether a position is predicted by the output row before it."""
    expand: int | None = None
    """The token with which the model asks for a larger hole."""
    causal: bool = False
    """Pretrained left to right, so that it is its adapter that knows masks."""
    fills_middle: bool = False
    """Pretrained with Qwen's fill-in-the-middle tokens, so that it needs no adapter to see the code below."""


_MODERNBERT = Family("modernbert", "[MASK]", "[CLS]", "[SEP]", framed=True)
_DREAM = Family("qwen2", framed=True, shifted=True)
_CAUSAL = Family("qwen2", shifted=True, causal=True)
_CODER = replace(_CAUSAL, fills_middle=True)
_BY_TYPE = {
    "modernbert": _MODERNBERT,
    "a2d-qwen2": Family("qwen2", 151665),
    "a2d-qwen3": Family("qwen3", 151669),
    "Dream": _DREAM,
    "llada": Family("llada"),
}


@dataclass(frozen=True)
class Preset:
    repo: str
    family: Family
    parameters: str
    licence: str
    revision: str | None = None
    """Pinned for those that have been run on their real weights."""


PRESETS = {
    "smol": Preset(
        "HuggingFaceTB/SmolLM2-135M",
        _CAUSAL,
        "135M",
        "Apache-2.0",
        "93efa2f097d58c2a74874c7e644dbc9b0cee75a2",
    ),
    "smol-large": Preset(
        "HuggingFaceTB/SmolLM2-360M",
        _CAUSAL,
        "360M",
        "Apache-2.0",
        "f8027fd0eaeea54caa13c31d31b9fdc459c38b49",
    ),
    "smol-xl": Preset(
        "HuggingFaceTB/SmolLM2-1.7B",
        _CAUSAL,
        "1.7B",
        "Apache-2.0",
        "effd688a12921b4cc83e3312b6feb579f70f9c71",
    ),
    "qwen-coder": Preset("Qwen/Qwen2.5-Coder-0.5B", _CODER, "0.5B", "Apache-2.0"),
    "qwen-coder-large": Preset("Qwen/Qwen2.5-Coder-1.5B", _CODER, "1.5B", "Apache-2.0"),
    "base": Preset(
        "answerdotai/ModernBERT-base",
        _MODERNBERT,
        "149M",
        "Apache-2.0",
        "8949b909ec900327062f0ebf497f51aef5e6f0c8",
    ),
    "large": Preset(
        "answerdotai/ModernBERT-large",
        _MODERNBERT,
        "395M",
        "Apache-2.0",
        "45bb4654a4d5aaff24dd11d4781fa46d39bf8c13",
    ),
    # Its config is a plain Qwen2's, and its generation config names the wrong mask.
    "open-dcoder": Preset(
        "fredzzp/open-dcoder-0.5B", Family("qwen2", "<M>", shifted=True), "0.5B", "Apache-2.0"
    ),
    "mdlm-coder": Preset(
        "dllm-hub/Qwen2.5-Coder-0.5B-Instruct-diffusion-mdlm-v0.1",
        _BY_TYPE["a2d-qwen2"],
        "0.5B",
        "not checked",
    ),
    "mdlm-qwen3": Preset(
        "dllm-hub/Qwen3-0.6B-diffusion-mdlm-v0.1", _BY_TYPE["a2d-qwen3"], "0.6B", "not checked"
    ),
    "dream-coder": Preset("Dream-org/Dream-Coder-v0-Base-7B", _DREAM, "7B", "Apache-2.0"),
    # The same id means other things in other checkpoints of this layout.
    "dreamon": Preset("Dream-org/DreamOn-v0-7B", replace(_DREAM, expand=151667), "7B", "Apache-2.0"),
    "llada": Preset("GSAI-ML/LLaDA-8B-Base", _BY_TYPE["llada"], "8B", "not checked"),
}

_BLOCK_CAUSAL = re.compile(r"(?i)(?<![a-z])(?:stable-?diffcoder|llada2|sdar|bd3lm)(?![a-z])")


def preset_of(model: str) -> Preset | None:
    return next((p for name, p in PRESETS.items() if model.lower() in (name, p.repo.lower())), None)


def refuse_block_causal(name: str, model_type: str = "") -> None:
    if _BLOCK_CAUSAL.search(f"{PurePath(name).name} {model_type}"):
        raise MidfillError(f"{name} is a block-causal model, which cannot see the code after the cursor")


def family_of(name: str, config: Mapping[str, Any], preset: Preset | None) -> Family:
    model_type = str(config.get("model_type"))
    refuse_block_causal(name, model_type)
    if family := preset.family if preset else _BY_TYPE.get(model_type):
        return family
    causal = any(
        str(kind).endswith(("CausalLM", "LMHeadModel")) for kind in config.get("architectures") or ()
    )
    if causal and model_type in ("llama", "qwen2"):
        return _CAUSAL
    what = (
        "an autoregressive model without Llama or Qwen2 layers"
        if causal
        else "of no family that Midfill knows"
    )
    raise MidfillError(f"{name} ({model_type}) is {what}; `midfill models` lists those that work")
