"""The autoregressive peer: the same backbone on llama.cpp, in 8 bits, with its prompt cache on.

It gets as many tokens of context as Midfill, and writes as many as Midfill returned.
"""

import json
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
from safetensors.torch import load_file
from tokenizers import Tokenizer

from benchmarks.speed.lines import WHOLE_LINE
from engine.checkpoints import download
from infill.models.loading import QUICK
from midfill.bench.replay import FRESH, Sample

TUNINGS = ("-fa off", "-fa on")
"""Which is quicker depends on the build and on the case, so each is timed."""
Generate = Callable[[list[int], list[int], int], None]
"""The tokens above the line where the cursor was put, the tokens from there on, and how many to write."""


def _file(name: str) -> str:
    return str(download.fetch(QUICK, lambda *_: None).folder / name)


def time_peer(generate: Generate, samples: Sequence[Sample], context_tokens: int) -> list[tuple[str, float]]:
    """The window's start stays put while someone types, so that the cache holds."""
    tokenizer = Tokenizer.from_file(_file("tokenizer.json"))
    generate([5] * 64, [6], 4)
    found, start, above, cached = [], 0, [0], False
    for sample in samples:
        if sample.case in (FRESH, WHOLE_LINE):
            start, cached = len(sample.prefix[: sample.prefix.rfind("\n") + 1].rstrip()), False
            above = tokenizer.encode(sample.prefix[:start][-8000:]).ids[-context_tokens:] or [0]
        if sample.suggestion and sample.tokens:
            line = tokenizer.encode(sample.prefix[start:]).ids or [0]
            if not cached and sample.case != FRESH:
                generate(above, line[:1], 1)
            began, cached = time.perf_counter(), True
            generate(above, line, sample.tokens)
            found.append((sample.case, (time.perf_counter() - began) * 1000))
    return found


@contextmanager
def llama_cpp(folder: Path, threads: int, command: str, flags: str) -> Iterator[Generate]:
    if not (model := folder / "smollm2-135m-q8_0.gguf").exists():
        write_gguf(model)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    arguments = (
        f"--host 127.0.0.1 --port {port} -t {threads} -tb {threads} -c 2048 -np 1 --cache-ram 0 {flags}"
    )
    quiet = subprocess.DEVNULL
    with (
        subprocess.Popen([command, "-m", model, *arguments.split()], stdout=quiet, stderr=quiet) as server,
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as client,
    ):

        def generate(above: list[int], line: list[int], count: int) -> None:
            body = {"prompt": above + line, "n_predict": count, "cache_prompt": True, "ignore_eos": True}
            reply = client.post("/completion", json={**body, "samplers": ["top_k"], "top_k": 1})
            assert reply.raise_for_status().json()["tokens_predicted"] >= count

        try:
            while server.poll() is None:
                time.sleep(0.2)
                with suppress(httpx2.HTTPError):
                    client.get("/health").raise_for_status()
                    break
            yield generate
        finally:
            server.kill()


_GGUF_NAMES = {
    "model.embed_tokens": "token_embd",
    "model.norm": "output_norm",
    "model.layers": "blk",
    "input_layernorm": "attn_norm",
    "post_attention_layernorm": "ffn_norm",
    "self_attn.o_proj": "attn_output",
    **{f"self_attn.{part}_proj": f"attn_{part}" for part in "qkv"},
    **{f"mlp.{part}_proj": f"ffn_{part}" for part in ("gate", "up", "down")},
}


def write_gguf(path: Path) -> None:
    import gguf

    config, tokens = (
        json.loads(Path(_file(name)).read_bytes()) for name in ("config.json", "tokenizer.json")
    )
    head_width, vocabulary = config["hidden_size"] // config["num_attention_heads"], tokens["model"]["vocab"]
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokens["model"]["merges"]])
    writer.add_eos_token_id(config["eos_token_id"])
    for name, tensor in load_file(_file("model.safetensors")).items():
        for old, new in _GGUF_NAMES.items():
            name = name.replace(old, new)
        if "attn_q" in name or "attn_k" in name:  # llama.cpp rotates neighbours, and transformers halves
            tensor = tensor.unflatten(0, (-1, 2, head_width // 2)).transpose(1, 2).flatten(0, 2)
        if tensor.dim() == 1:
            writer.add_tensor(name, tensor.float().numpy())
        else:
            kind = gguf.GGMLQuantizationType.Q8_0
            writer.add_tensor(name, gguf.quantize(tensor.float().numpy(), kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
