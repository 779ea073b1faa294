"""From a model's name to a folder that holds it, downloading on first use. Does not import torch."""

import errno
import io
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from engine.errors import MidfillError

Progress = Callable[[Literal["downloading", "loading"], float | None], None]

CONFIG, TOKENIZER, WEIGHTS = FILES = ("config.json", "tokenizer.json", "model.safetensors")
PRESETS = {
    "base": ("answerdotai/ModernBERT-base", "8949b909ec900327062f0ebf497f51aef5e6f0c8"),
    "large": ("answerdotai/ModernBERT-large", "45bb4654a4d5aaff24dd11d4781fa46d39bf8c13"),
}


@dataclass(frozen=True)
class Checkpoint:
    """A model's files on disk. `revision` is None for a user's own folder."""

    name: str
    folder: Path
    revision: str | None


def cached(model: str) -> Checkpoint | None:
    """The model if all its files are on disk. Never uses the network."""
    if model and model not in PRESETS and (folder := Path(model).expanduser()).is_dir():
        return Checkpoint(str(folder), folder, None)
    from huggingface_hub import try_to_load_from_cache

    repo, revision = _hub_address(model)
    paths = [try_to_load_from_cache(repo, name, revision=revision) for name in FILES]
    if not all(isinstance(path, str) for path in paths):
        return None
    folder = Path(str(paths[0])).parent
    return Checkpoint(repo, folder, folder.name)


def fetch(model: str, progress: Progress) -> Checkpoint:
    """The model's files, whole. What is missing or damaged in the cache is downloaded."""
    checkpoint = cached(model)
    if checkpoint and checkpoint.revision is None:
        if damaged := _damaged(checkpoint.folder):
            raise MidfillError(f"the model folder {checkpoint.folder} has no readable {damaged[0]}")
    elif checkpoint is None or _damaged(checkpoint.folder):
        checkpoint = _download(model, progress)
    _check_family(checkpoint.name, checkpoint.folder / CONFIG)
    return checkpoint


def _hub_address(model: str) -> tuple[str, str | None]:
    for name, (repo, revision) in PRESETS.items():
        if model in (name, repo):
            return repo, revision
    if not re.fullmatch(r"\w[\w.-]*/\w([\w.-]*\w)?", model, re.ASCII) or ".." in model or "--" in model:
        raise MidfillError(
            f"unknown model {model!r}: give {' or '.join(PRESETS)}, a Hugging Face id (owner/name) or a folder"
        )
    return model, None


def _damaged(folder: Path) -> list[str]:
    return [name for name in FILES if not _readable(folder / name)]


def _readable(path: Path) -> bool:
    from safetensors import SafetensorError, safe_open

    try:
        if path.name == WEIGHTS:
            with safe_open(path, "numpy"):  # checks the header against the file's length
                return True
        return isinstance(json.loads(path.read_bytes()), dict)
    except (OSError, ValueError, SafetensorError):
        return False


def _check_family(name: str, config: Path) -> None:
    family = json.loads(config.read_bytes()).get("model_type")
    if family != "modernbert":
        raise MidfillError(f"{name} is a {family} model; Midfill runs ModernBERT masked-language models")


def _download(model: str, progress: Progress) -> Checkpoint:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils import logging

    # The hub client warns at every retry; the user gets one message, from us.
    logging.set_verbosity_error()
    repo, revision = _hub_address(model)
    progress("downloading", None)
    for name in FILES:
        bar = _reporter(progress if name == WEIGHTS else lambda *_: None)
        try:
            # The hub client locks each file, so two processes may do this at once.
            path = Path(hf_hub_download(repo, name, revision=revision, tqdm_class=bar))
            if not _readable(path):
                path = Path(
                    hf_hub_download(repo, name, revision=revision, tqdm_class=bar, force_download=True)
                )
        except Exception as error:
            raise MidfillError(_explain(repo, name, error)) from error
        if not _readable(path):
            raise MidfillError(f"{name} of {repo} arrived damaged; try again")
        if name == CONFIG:
            _check_family(repo, path)  # before gigabytes of weights that we could not run
    return Checkpoint(repo, path.parent, path.parent.name)


def _explain(repo: str, name: str, error: BaseException) -> str:
    from huggingface_hub.constants import HF_HUB_CACHE

    cause: BaseException | None = error
    while cause is not None:
        status = getattr(getattr(cause, "response", None), "status_code", None)
        if status in (401, 403, 404):
            return (
                f"unknown model {repo!r}: no such folder, and huggingface.co answered {status} for its {name}"
            )
        if isinstance(cause, OSError) and cause.errno in (errno.ENOSPC, errno.EDQUOT):
            return f"the disk is full: make room for {repo} in {HF_HUB_CACHE}, or set HF_HOME, and try again"
        if isinstance(cause, OSError) and cause.errno in (errno.EACCES, errno.EROFS, errno.ENOTDIR):
            return f"cannot write to the model cache {HF_HUB_CACHE} ({cause.strerror}); set HF_HOME"
        cause = cause.__cause__
    return (
        f"could not download {repo}, which needs the network once: check the connection "
        f"to huggingface.co and try again ({type(error.__cause__ or error).__name__})"
    )


def _reporter(progress: Progress) -> Any:
    """A progress bar class for the hub client that draws nothing and calls `progress`."""
    from tqdm import tqdm

    class Reporter(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(*args, **{**options, "disable": False, "file": io.StringIO()})

        def display(self, *_: Any, **__: Any) -> None:
            progress("downloading", self.n / self.total if self.total else None)

    return Reporter
