"""From a checkpoint's files to a `Network` on a device."""

import ctypes
import os
import sys
from collections.abc import Callable

import psutil
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from engine.adapter import Adapter
from engine.checkpoints import WEIGHTS, Checkpoint
from engine.errors import MidfillError
from engine.linear import Dense, Int8, Linear, has_int8
from engine.network import Head, Layer, Network, Shape

EMBEDDING = "model.embeddings.tok_embeddings"
MakeLinear = Callable[[str], Linear]


def prepare(name: str, threads: int, seed: int) -> torch.device:
    """Set torch up for this process, and find the device."""
    torch.set_num_threads(threads or _default_threads())
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)  # attention weights underflow, and denormals are slow
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        device = torch.device(name)
        if device.type not in ("cpu", "cuda", "mps"):
            raise RuntimeError(name)
        torch.zeros(1, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise MidfillError(f"the device {name!r} is not available; try auto, cpu, cuda or mps") from error
    return device


def _default_threads() -> int:
    """A pass is bound by memory, not by cores, and the editor needs some too."""
    cores = psutil.cpu_count(logical=False) or os.cpu_count() or 1
    if hasattr(os, "sched_getaffinity"):
        cores = min(cores, len(os.sched_getaffinity(0)))
    return min(cores, max(2, cores // 2), 6)


def release_memory() -> None:
    """Loading churns through hundreds of megabytes, which glibc would otherwise keep."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


class Loader:
    """Reads one checkpoint's tensors, and builds the parts of a network from them."""

    def __init__(self, checkpoint: Checkpoint, device: torch.device, *, int8: bool) -> None:
        self.checkpoint, self.device = checkpoint, device
        self.int8 = int8 and device.type == "cpu" and has_int8()
        self.shape = _shape(checkpoint)

    @property
    def description(self) -> str:
        return f"{self.device}, {'int8' if self.int8 else 'fp32'}, {torch.get_num_threads()} threads"

    def tensor(self, name: str) -> Tensor:
        # Opened anew each time: the pages of a file that stays mapped would count as our memory.
        try:
            with safe_open(self.checkpoint.folder / WEIGHTS, "pt") as file:
                tensor: Tensor = file.get_tensor(name).to(torch.float32, copy=True)
        except SafetensorError as error:
            raise MidfillError(f"{self.checkpoint.name} is not a masked-language model: no {name}") from error
        return tensor

    def linear(self, weight: Tensor) -> Linear:
        return Int8(weight) if self.int8 else Dense(weight.to(self.device))

    def layers(self, make: MakeLinear) -> list[Layer]:
        return [
            Layer(
                attention_norm=self._norm(f"model.layers.{i}.attn_norm") if i else None,
                qkv=make(f"model.layers.{i}.attn.Wqkv"),
                out=make(f"model.layers.{i}.attn.Wo"),
                mlp_norm=self._norm(f"model.layers.{i}.mlp_norm"),
                up=make(f"model.layers.{i}.mlp.Wi"),
                down=make(f"model.layers.{i}.mlp.Wo"),
            )
            for i in range(len(self.shape.local))
        ]

    def network(self, adapter: Adapter | None, end: int) -> Network:
        def weight(name: str) -> Tensor:
            stock = self.tensor(f"{name}.weight")
            return adapter.merged(name, stock) if adapter else stock

        output, bias = self.tensor(f"{EMBEDDING}.weight"), self.tensor("decoder.bias")
        embedding = output.to(self.device, torch.float16 if self.int8 else torch.float32, copy=True)
        if adapter:
            output[end], bias[end] = adapter.tensors["end.weight"], adapter.tensors["end.bias"][0]
        head = Head(
            final_norm=self._norm("model.final_norm"),
            dense=Dense(weight("head.dense").to(self.device)),  # small, and int8 would cost it dearly
            norm=self._norm("head.norm"),
            vocabulary=self.linear(output),
            bias=bias.to(self.device),
        )
        del output
        context = self.layers(lambda name: self.linear(self.tensor(f"{name}.weight")))
        # Merged into a second set of weights, an adapter costs memory but no time.
        canvas = self.layers(lambda name: self.linear(weight(name))) if adapter else context
        return Network(self.shape, embedding, self._norm("model.embeddings.norm"), context, canvas, head)

    def _norm(self, name: str) -> Tensor:
        return self.tensor(f"{name}.weight").to(self.device)


def _shape(checkpoint: Checkpoint) -> Shape:
    from transformers import ModernBertConfig

    config = ModernBertConfig.from_pretrained(checkpoint.folder, local_files_only=True).to_dict()
    standard = {
        **dict.fromkeys(("attention_bias", "mlp_bias", "norm_bias", "classifier_bias"), False),
        **dict.fromkeys(("decoder_bias", "tie_word_embeddings"), True),
        **dict.fromkeys(("hidden_activation", "classifier_activation"), "gelu"),
    }
    for key, value in standard.items():
        if config[key] != value:
            raise MidfillError(f"{checkpoint.name} sets {key} to {config[key]}, which Midfill cannot run")
    rope = config["rope_parameters"]
    return Shape(
        heads=config["num_attention_heads"],
        width=config["hidden_size"],
        window=config["local_attention"] // 2,
        local=tuple(kind == "sliding_attention" for kind in config["layer_types"]),
        thetas={True: rope["sliding_attention"]["rope_theta"], False: rope["full_attention"]["rope_theta"]},
        eps=config["norm_eps"],
    )
