"""Downloads a model's weights so that closing the editor halfway loses nothing.

`hf_hub_download` alone starts from zero each time, and leaves its draft behind when the process is killed
(test_download.py shows both). So its own `http_get` fills a lasting draft here, in the cache that it reads.
"""

import hashlib
import re
from pathlib import Path
from typing import Any

from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url
from huggingface_hub.file_download import http_get, repo_folder_name
from huggingface_hub.utils import WeakFileLock, build_hf_headers  # type: ignore[attr-defined]


def fetch_blob(repo: str, revision: str | None, name: str, bar: Any) -> None:
    url = hf_hub_url(repo, name, revision=revision)
    about = get_hf_file_metadata(url)
    cache, folder = Path(constants.HF_HUB_CACHE), repo_folder_name(repo_id=repo, repo_type="model")
    # A large file's tag is its SHA-256. A small one is not worth resuming.
    if not (about.etag and about.size and re.fullmatch("[0-9a-f]{64}", about.etag)):
        return
    blob, lock = cache / folder / "blobs" / about.etag, cache / ".locks" / folder / f"{about.etag}.lock"
    for path in (blob, lock):
        path.parent.mkdir(parents=True, exist_ok=True)
    with WeakFileLock(lock):  # the client's own, so no draft of this file is still being written
        for left in blob.parent.glob(f"{blob.name}.*.incomplete"):
            left.unlink()
        if blob.exists() or (cache / folder / "snapshots" / str(about.commit_hash) / name).exists():
            return
        draft = blob.with_suffix(".incomplete")
        with draft.open("a+b") as file:
            if file.tell() < about.size:
                size, headers = about.size, build_hf_headers()
                http_get(
                    url, file, resume_size=file.tell(), headers=headers, expected_size=size, tqdm_class=bar
                )
            file.seek(0)
            whole = hashlib.file_digest(file, "sha256").hexdigest() == about.etag
        if whole:
            draft.replace(blob)
        else:
            draft.unlink()
