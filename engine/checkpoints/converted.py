"""Keeps converted weights on disk, for a quick start. Anything here can be made again, so no fault in it is
an error: a damaged file is replaced, and a full disk only costs time."""

import hashlib
import os
import shutil
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import platformdirs
from safetensors.torch import load, save
from torch import Tensor

_VERSION = 1
_KEPT_FOLDERS = 6


def root() -> Path:
    return (
        Path(os.environ.get("MIDFILL_CACHE") or platformdirs.user_cache_path("midfill", False)) / "converted"
    )


class Converted:
    """One set of weights, told from others by `identity`. A file for each matrix keeps memory low."""

    def __init__(self, identity: object) -> None:
        self._folder = root() / hashlib.sha256(repr((_VERSION, identity)).encode()).hexdigest()[:24]
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            self._folder.touch()
            by_use = sorted(self._folder.parent.iterdir(), key=lambda folder: folder.stat().st_mtime)
            for folder in by_use[:-_KEPT_FOLDERS]:
                shutil.rmtree(folder, ignore_errors=True)

    def tensors(self, name: str, convert: Callable[[], dict[str, Tensor]]) -> dict[str, Tensor]:
        return load(self.data(name, lambda: save(convert())))

    def data(self, name: str, make: Callable[[], bytes]) -> bytes:
        path = self._folder / name.partition("+")[0]
        with suppress(OSError), path.open("rb") as file:
            checksum, data = file.read(4), file.read()
            if data and checksum == zlib.crc32(data).to_bytes(4):
                return data
        data = make()
        partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
        try:
            partial.write_bytes(zlib.crc32(data).to_bytes(4) + data)
            partial.replace(path)
        except OSError:
            with suppress(OSError):
                partial.unlink()
        return data
