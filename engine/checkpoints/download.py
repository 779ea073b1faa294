"""From a model's name to a folder that holds it, downloading on first use. Does not import torch."""

import errno
import io
import json
import logging
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

from engine.checkpoints.families import PRESETS, Family, Preset, family_of, preset_of, refuse_block_causal
from engine.errors import MidfillError

Progress = Callable[[Literal["downloading", "loading"], float | None], None]
Admit = Callable[[str, dict[str, Any]], None]
"""Gets a model's name and config before its weights are fetched, and may refuse it."""

CONFIG, TOKENIZER, WEIGHTS = "config.json", "tokenizer.json", "model.safetensors"
INDEX = "model.safetensors.index.json"
TOKENIZER_PARTS = ("vocab.json", "merges.txt", "tokenizer_config.json")
"""What a checkpoint has in place of tokenizer.json, if its tokenizer is its publisher's own class."""

_Find = Callable[[str], Path | None]
"""Gives one of a model's files whole, or None."""


@dataclass(frozen=True)
class Checkpoint:
    """A model's files on disk. `revision` is None for a user's own folder."""

    name: str
    folder: Path
    revision: str | None
    family: Family
    config: dict[str, Any]
    weights: tuple[Path, ...]


class _Missing(Exception):
    """Holds the file's name."""


def cached(model: str, admit: Admit | None = None) -> Checkpoint | None:
    """The model if all its files are on disk, and whole. Never uses the network."""
    if own := _own_folder(model):
        folder, preset = own
        try:
            return _assemble(str(folder), preset, lambda name: _intact(folder / name), admit, hub=False)
        except _Missing as missing:
            raise MidfillError(f"the model folder {folder} has no readable {missing}") from None
    from huggingface_hub.constants import HF_HUB_CACHE

    # By the cache's documented layout: importing the client to ask it would add a sixth to each start.
    repo, revision = _hub_address(model)
    home = Path(HF_HUB_CACHE, f"models--{repo.replace('/', '--')}")
    try:
        folder = home / "snapshots" / (revision or (home / "refs" / "main").read_text())
        return _assemble(repo, preset_of(model), lambda name: _intact(folder / name), admit)
    except (_Missing, OSError):
        return None


def fetch(model: str, progress: Progress, admit: Admit | None = None) -> Checkpoint:
    """The model's files, whole. What is missing or damaged in the cache is downloaded."""
    if checkpoint := cached(model, admit):
        return checkpoint
    from huggingface_hub.utils.logging import set_verbosity

    # The hub client warns at every retry; the user gets one message, from us.
    set_verbosity(logging.ERROR)
    repo, revision = _hub_address(model)
    progress("downloading", None)
    try:
        return _assemble(repo, preset_of(model), partial(_download, repo, revision, progress), admit)
    except _Missing as missing:
        raise MidfillError(
            f"unknown model {repo!r}: no such folder, and huggingface.co has no {missing} for it"
        ) from None


def tokenizer_description(folder: Path) -> Any:
    """What tokenizer.json holds, or would."""
    if (folder / TOKENIZER).exists():
        return json.loads((folder / TOKENIZER).read_bytes())
    # A publisher's own class, in the families that have one, is taken to be Qwen2's under another name.
    from tokenizers.models import BPE
    from transformers import Qwen2Tokenizer

    vocab_file, merges_file, settings = (folder / name for name in TOKENIZER_PARTS)
    vocab, merges = BPE.read_file(str(vocab_file), str(merges_file))
    tokenizer = Qwen2Tokenizer(vocab=vocab, merges=merges)  # type: ignore[arg-type]
    description = json.loads(tokenizer.backend_tokenizer.to_str())
    added = json.loads(settings.read_bytes()).get("added_tokens_decoder", {})
    description["added_tokens"] = [{"id": int(number), **token} for number, token in added.items()]
    return description


def named_token(folder: Path, role: str) -> str | None:
    """The text of the token that the tokenizer's settings give this role, such as `bos_token`."""
    settings = folder / TOKENIZER_PARTS[2]
    token = json.loads(settings.read_bytes()).get(role) if settings.exists() else None
    return token["content"] if isinstance(token, dict) else token


def _own_folder(model: str) -> tuple[Path, Preset | None] | None:
    """FOLDER, or PRESET=FOLDER for weights whose config does not tell their family."""
    if model and model not in PRESETS and (folder := Path(model).expanduser()).is_dir():
        return folder, None
    name, equals, path = model.partition("=")
    return (Path(path).expanduser(), PRESETS[name]) if equals and name in PRESETS else None


def _hub_address(model: str) -> tuple[str, str | None]:
    if preset := preset_of(model):
        return preset.repo, preset.revision
    if not re.fullmatch(r"\w[\w.-]*/\w([\w.-]*\w)?", model, re.ASCII) or ".." in model or "--" in model:
        raise MidfillError(
            f"unknown model {model!r}: give a preset (`midfill models` lists them), "
            "a Hugging Face id (owner/name), a folder or a URL"
        )
    refuse_block_causal(model)
    return model, None


def _assemble(
    name: str, preset: Preset | None, find: _Find, admit: Admit | None, *, hub: bool = True
) -> Checkpoint:
    def need(file: str, reported: str | None = None) -> Path:
        if path := find(file):
            return path
        raise _Missing(reported or file)

    config_file = need(CONFIG)
    config = json.loads(config_file.read_bytes())
    family = family_of(name, config, preset)  # before gigabytes of weights that we could not run
    if admit:
        admit(name, config)
    if not find(TOKENIZER):
        for part in TOKENIZER_PARTS:
            need(part, TOKENIZER)
    if single := find(WEIGHTS):
        weights: tuple[Path, ...] = (single,)
    else:
        shards = json.loads(need(INDEX, WEIGHTS).read_bytes()).get("weight_map", {}).values()
        weights = tuple(need(Path(shard).name) for shard in sorted(set(shards)))
    folder = config_file.parent
    return Checkpoint(name, folder, folder.name if hub else None, family, config, weights)


def _intact(path: Path) -> Path | None:
    """None if the file is missing or damaged."""
    from safetensors import SafetensorError, safe_open

    try:
        if path.suffix == ".safetensors":
            with safe_open(path, "numpy"):  # checks the header against the file's length
                return path
        data = path.read_bytes()
        return path if (isinstance(json.loads(data), dict) if path.suffix == ".json" else data) else None
    except (OSError, ValueError, SafetensorError):
        return None


def _download(repo: str, revision: str | None, progress: Progress, name: str) -> Path | None:
    from huggingface_hub import hf_hub_download

    from engine.checkpoints.resume import fetch_blob

    weights = name.endswith(".safetensors")
    bar = _progress_bar(progress if weights else lambda *_: None, name)
    for again in (False, True):
        try:
            if weights and not again:
                fetch_blob(repo, revision, name, bar)
            # The hub client locks each file, so two processes may do this at once.
            path = hf_hub_download(repo, name, revision=revision, tqdm_class=bar, force_download=again)
        except Exception as error:
            if _status(error) == 404:
                return None
            raise MidfillError(_explain(repo, name, error)) from error
        if intact := _intact(Path(path)):
            return intact
    raise MidfillError(f"{name} of {repo} arrived damaged; try again")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def _status(error: BaseException) -> int | None:
    responses = (getattr(cause, "response", None) for cause in _causes(error))
    return next((response.status_code for response in responses if response is not None), None)


def _explain(repo: str, name: str, error: BaseException) -> str:
    from huggingface_hub.constants import HF_HUB_CACHE

    if (status := _status(error)) in (401, 403):
        return f"unknown model {repo!r}: no such folder, and huggingface.co answered {status} for its {name}"
    for cause in _causes(error):
        if isinstance(cause, OSError) and cause.errno in (errno.ENOSPC, errno.EDQUOT):
            return f"the disk is full: make room for {repo} in {HF_HUB_CACHE}, or set HF_HOME, and try again"
        if isinstance(cause, OSError) and cause.errno in (errno.EACCES, errno.EROFS, errno.ENOTDIR):
            return f"cannot write to the model cache {HF_HUB_CACHE} ({cause.strerror}); set HF_HOME"
    return (
        f"could not download {repo}, which needs the network once: check the connection "
        f"to huggingface.co and try again ({type(error.__cause__ or error).__name__})"
    )


def _progress_bar(progress: Progress, name: str) -> Any:
    """A progress bar class for the hub client that draws nothing, and tells what share has come."""
    from tqdm import tqdm

    shard = re.search(r"(\d+)-of-0*([1-9]\d*)", name)
    number, count = map(int, shard.groups()) if shard else (1, 1)
    furthest = 0.0  # the client may run two bars for one file

    class Reporter(tqdm):  # type: ignore[type-arg]
        monitor_interval = 0  # or each download leaves a thread behind

        def __init__(self, *args: Any, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(*args, **{**options, "disable": False, "file": io.StringIO()})

        def display(self, *_: Any, **__: Any) -> None:
            nonlocal furthest
            furthest = max(furthest, self.n / self.total if self.total else 0)
            progress("downloading", (max(number, 1) - 1 + furthest) / count)

    return Reporter
