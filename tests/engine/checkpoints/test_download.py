"""Downloading, through the real hub client, from a stand-in hub on loopback."""

import errno
import hashlib
import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import numpy as np
import pytest
from huggingface_hub import constants
from safetensors.numpy import save

from engine.checkpoints import download
from engine.errors import MidfillError

MODEL = "someone/tiny"
FILES = {
    "config.json": json.dumps({"model_type": "modernbert"}).encode(),
    "tokenizer.json": b'{"model": {}}',
    "model.safetensors": save({"weight": np.arange(50_000, dtype=np.float32)}),
}


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests += 1
        body = self.server.files.get(self.path.rpartition("/")[2]) if MODEL in self.path else None
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        self.send_response(404 if body is None else 206 if start else 200)
        self.send_header("Content-Length", str(len(body or b"") - start))
        self.send_header("ETag", f'"{hashlib.sha256(body or b"").hexdigest()}"')
        if body is None and MODEL in self.path:
            self.send_header("X-Error-Code", "EntryNotFound")
        self.send_header("X-Repo-Commit", "a" * 40)
        self.end_headers()
        return (body or b"")[start:]

    def do_GET(self):
        weights = self.path.endswith(".safetensors")
        sent = self.wfile.write(self.do_HEAD()[: self.server.cut if weights else None])
        if weights:
            self.server.sent += sent
            self.server.cut = self.server.cut and 0  # the client goes on for as long as it gets something

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.files, server.requests, server.sent, server.cut = dict(FILES), 0, 0, None
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(
        constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
    )
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 10)
    monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 10_000)
    monkeypatch.setattr("time.sleep", lambda seconds: None)  # the client's back-off
    yield server
    server.shutdown()
    server.server_close()


def fetch(model=MODEL):
    return download.fetch(model, lambda *_: None)


def whole(checkpoint):
    return {name: (checkpoint.folder / name).read_bytes() for name in FILES} == FILES


def test_the_first_use_downloads_with_progress_and_later_ones_need_no_network(hub):
    reports = []
    assert download.cached(MODEL) is None
    assert whole(download.fetch(MODEL, lambda *report: reports.append(report)))
    assert reports[-1] == ("downloading", 1.0)
    hub.requests = 0
    assert whole(fetch())
    assert hub.requests == 0


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_is_downloaded_again(hub, name):
    (fetch().folder / name).write_bytes(FILES[name][:-3])
    assert whole(fetch())


def test_a_cache_that_lost_its_blobs_is_filled_again(hub):
    shutil.rmtree(fetch().folder.parent.parent / "blobs")
    assert whole(fetch())


def interrupted(hub, cache):
    hub.cut = 120_000
    with pytest.raises(MidfillError, match="check the connection"):
        fetch()
    hub.cut = None
    (draft,) = cache.rglob("*.incomplete")
    return draft


def test_a_broken_download_says_so_and_the_next_try_fetches_only_the_rest(hub, tmp_path):
    draft = interrupted(hub, tmp_path)
    draft.with_name(f"{draft.stem}.1234abcd.incomplete").touch()  # as the hub client leaves them when killed
    assert whole(fetch())
    assert hub.sent == len(FILES["model.safetensors"])
    assert not list(tmp_path.rglob("*.incomplete"))


def test_a_damaged_start_is_not_built_upon(hub, tmp_path):
    draft = interrupted(hub, tmp_path)
    draft.write_bytes(draft.read_bytes()[:-9] + b"?" * 9)
    assert whole(fetch())


def test_progress_never_goes_back_with_two_bars_or_a_second_shard():
    shares = []
    for name in ("model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"):
        bar = download._progress_bar(lambda _, share: shares.append(share), name)
        with bar(total=10, mininterval=0) as written, bar(total=10, mininterval=0) as received:
            for each, size in ((received, 8), (written, 2), (written, 8)):
                each.update(size)
    assert shares == sorted(shares) and {0.4, 0.5, 0.9, 1.0} <= set(shares)


def test_two_starts_at_once_both_get_the_model(hub):
    with ThreadPoolExecutor() as pool:
        assert all(map(whole, pool.map(fetch, [MODEL] * 2)))


def test_no_network_on_first_use(hub):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(MidfillError, match="needs the network once"):
        fetch()


def test_a_full_disk(hub, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", full)
    with pytest.raises(MidfillError, match="the disk is full"):
        fetch()


@pytest.mark.parametrize("name", ["huge", "someone/else", "./no/folder", ""])
def test_an_unknown_model(hub, name):
    with pytest.raises(MidfillError, match="unknown model"):
        fetch(name)


def test_another_family_is_refused_before_its_weights_are_fetched(hub, tmp_path):
    hub.files["config.json"] = b'{"model_type": "gpt2", "architectures": ["GPT2LMHeadModel"]}'
    with pytest.raises(MidfillError, match="autoregressive"):
        fetch()
    assert not list(tmp_path.rglob("model.safetensors"))


def test_shards_are_fetched_but_only_after_the_model_is_admitted(hub, tmp_path):
    def refuse(name, config):
        raise MidfillError("too large")

    weights = hub.files.pop("model.safetensors")
    shards = {"a": "one.safetensors", "b": "two.safetensors"}
    hub.files |= {"model.safetensors.index.json": json.dumps({"weight_map": shards}).encode()}
    hub.files |= dict.fromkeys(shards.values(), weights)
    with pytest.raises(MidfillError, match="too large"):
        download.fetch(MODEL, lambda *_: None, refuse)
    assert not list(tmp_path.rglob("*.safetensors"))
    assert [path.name for path in fetch().weights] == list(shards.values())
    assert download.cached(MODEL) == fetch()


def test_a_folder_without_a_model(tmp_path):
    with pytest.raises(MidfillError, match=r"has no readable config\.json"):
        fetch(str(tmp_path))
