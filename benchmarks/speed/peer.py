"""The autoregressive peer: the verifier's backbone on llama.cpp, in 8 bits, with its prompt cache on.

It writes as many tokens as Midfill returned. It reads a shorter context than Midfill's denoiser, which is to
its advantage.
"""

import json
import socket
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import httpx2
from safetensors.torch import load_file
from tokenizers import Tokenizer

from benchmarks.speed.lines import WHOLE_LINE
from engine.backends.native import team
from engine.checkpoints import download
from infill.models.loading import QUICK
from midfill.bench.replay import FRESH, Sample

_CONTEXT_TOKENS = 512
_TRIAL = 7
"""Suggestions on which the flags are tried."""
_SPECULATION = (
    "--spec-type ngram-simple --spec-ngram-simple-size-n 3 --spec-ngram-simple-size-m 8",
    "--spec-type draft-simple --spec-draft-n-max 6 --spec-draft-p-min 0.5 -md {draft}",
)
Generate = Callable[[list[int], list[int], int], None]
"""The tokens above the line where the cursor was put, the tokens from there on, and how many to write."""


def _file(preset: str, name: str) -> str:
    return str(download.fetch(preset, lambda *_: None).folder / name)


def best_runs(
    preset: str, folder: Path, command: str, samples: Sequence[Sample]
) -> dict[str, tuple[float, str]]:
    """For each case, the lower median time, without speculation or with it, and the flags that gave it.

    Which flags are quickest depends on the build and the machine, so the others are tried on the last few.
    """
    model, draft = (folder / f"{each}-q8_0.gguf" for each in (preset, QUICK))
    for each, path in ((preset, model), (QUICK, draft)):
        if not path.exists():
            write_gguf(each, path)

    def run(flags: str, chosen: Sequence[Sample]) -> list[tuple[str, float]]:
        with llama_cpp(model, command, flags.format(draft=draft)) as generate:
            return time_peer(generate, chosen)

    def quickest(*choices: str) -> str:
        trial = [replace(each, case=WHOLE_LINE) for each in samples if each.suggestion and each.tokens][
            -_TRIAL:
        ]
        return min(choices, key=lambda flags: statistics.median(ms for _, ms in run(flags, trial)))

    plain = quickest("-fa off", "-fa on")
    ngrams, drafted = (f"{plain} {each}" for each in _SPECULATION)
    speculating = ngrams if preset == QUICK else quickest(ngrams, drafted)
    runs = {flags: run(flags, samples) for flags in (plain, speculating)}
    return {
        case: min(
            (statistics.median(ms for kind, ms in timed if kind == case), flags)
            for flags, timed in runs.items()
        )
        for case in dict(runs[plain])
    }


def time_peer(generate: Generate, samples: Sequence[Sample]) -> list[tuple[str, float]]:
    """The window's start stays put while someone types, and its cache is kept warm up to the line before."""
    tokenizer = Tokenizer.from_file(_file(QUICK, "tokenizer.json"))
    generate([5] * 64, [6], 4)
    found, start, above = [], 0, [0]
    for sample in samples:
        if sample.case in (FRESH, WHOLE_LINE):
            start = len(sample.prefix[: sample.prefix.rfind("\n") + 1].rstrip())
            above = tokenizer.encode(sample.prefix[:start][-8000:]).ids[-_CONTEXT_TOKENS:] or [0]
        line = tokenizer.encode(sample.prefix[start:]).ids or [0]
        if sample.case in (FRESH, WHOLE_LINE) or not (sample.suggestion and sample.tokens):
            generate(above, line[:1] if sample.case == WHOLE_LINE else line, 1)
        if sample.suggestion and sample.tokens:
            began = time.perf_counter()
            generate(above, line, sample.tokens)
            found.append((sample.case, (time.perf_counter() - began) * 1000))
    return found


@contextmanager
def llama_cpp(model: Path, command: str, flags: str) -> Iterator[Generate]:
    threads = team.threads()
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


def write_gguf(preset: str, path: Path) -> None:
    import gguf

    config, tokens = (
        json.loads(Path(_file(preset, name)).read_bytes()) for name in ("config.json", "tokenizer.json")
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
    for name, tensor in load_file(_file(preset, "model.safetensors")).items():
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
