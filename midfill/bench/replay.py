"""Types real lines into the real language server, and times each answer from the editor's side."""

import re
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from engine.errors import MidfillError
from lsp_server.extensions import CURSOR
from lsp_server.model import IDLE_AFTER_SECONDS
from midfill.bench import lsp_client
from midfill.evaluation.task import Task

FRESH, SAME_LINE, NEW_LINE, ALONG = CASES = ("fresh cursor", "same line", "new line", "typing along")
KEY_SECONDS = 0.12
"""Between an answer and the next key. It is too short for the server to start on idle work."""
_EDITS = 4
_PIECE = re.compile(r"\w{1,3}|\W")
_TRACE = re.compile(r"(\d+) passes, (\d+) tokens")


@dataclass(frozen=True)
class Sample:
    case: str
    ms: float
    passes: int
    tokens: int
    suggestion: str
    prefix: str
    suffix: str


class Session:
    def __init__(
        self, process: "subprocess.Popen[bytes]", client: lsp_client.LspClient, trigger: int
    ) -> None:
        self.client, self._trigger = client, trigger
        self.process = psutil.Process(process.pid)
        self.cpu_seconds = self.peak_mb = self.initialize_ms = self.ready_seconds = 0.0
        self.description = ""

    def replay(self, task: Task, lines: int = 1) -> Iterator[Sample]:
        """Opens the task's file, and types its answer, `lines` lines in all, and the start of the next."""
        uri, text, version = Path(task.path or "").as_uri(), task.prefix, 1
        _, *following = task.suffix.split("\n", lines + 1)[: lines + 1]
        suffix = task.suffix[sum(len(each) + 1 for each in following) :]

        def retype(wanted: str) -> None:
            nonlocal text, version
            kept = text if wanted.startswith(text) else wanted
            version += 1
            self.client.change(uri, version, _end(kept), _end(text), wanted[len(kept) :])
            text = wanted

        def ask(case: str) -> Sample:
            time.sleep(KEY_SECONDS)
            traced, began = len(self.client.received), time.perf_counter()
            answer = self.client.answer(self.client.inline(uri, _end(text), self._trigger))
            ms = (time.perf_counter() - began) * 1000
            self.peak_mb = max(self.peak_mb, self.process.memory_info().rss / 1e6)
            found = _TRACE.search(str([message.get("params") for message in self.client.received[traced:]]))
            passes, tokens = map(int, found.groups()) if found else (0, 0)
            items = answer["result"]["items"]
            return Sample(case, ms, passes, tokens, items[0]["insertText"] if items else "", text, suffix)

        self.client.open(uri, text + suffix, task.language)
        yield (last := ask(FRESH))
        if len(last.suggestion.strip()) > 1 and self._trigger == lsp_client.AUTOMATIC:
            retype(text + last.suggestion[0])
            yield ask(ALONG)
            retype(task.prefix)
            # An edit ends the reading ahead, until the editor says where the cursor rests.
            self.client.notify(
                CURSOR, {"textDocument": {"uri": uri}, "position": lsp_client.position(_end(text))}
            )
        self.wait_until_idle()
        rest = task.answer
        for line in following or [""]:
            edits, offered, whole = 0, text + last.suggestion, text + rest
            for piece in _PIECE.findall(rest)[:-1]:
                retype(text + piece)
                if edits < _EDITS and not offered.startswith(text):
                    yield (last := ask(SAME_LINE))
                    edits, offered = edits + 1, text + last.suggestion if last.suggestion else offered
            rest = line.lstrip()
            retype(f"{whole}\n{line.removesuffix(rest)}")
            if rest:
                yield (last := ask(NEW_LINE))
        self.client.notify("textDocument/didClose", {"textDocument": {"uri": uri}})

    def wait_until_idle(self) -> None:
        """For the index of the workspace, and for the reading ahead that follows a pause."""
        time.sleep(IDLE_AFTER_SECONDS)
        while self.process.cpu_percent(0.25) > 5:
            pass


@contextmanager
def session(
    folders: Sequence[Path], settings: Mapping[str, object], *, invoked: bool = False
) -> Iterator[Session]:
    began = time.perf_counter()
    process, client = lsp_client.start()
    with process:
        try:
            started = Session(process, client, lsp_client.INVOKED if invoked else lsp_client.AUTOMATIC)
            roots = [{"uri": folder.resolve().as_uri(), "name": folder.name} for folder in folders]
            client.initialize(dict(settings), workspaceFolders=roots, trace="messages")
            started.initialize_ms = (time.perf_counter() - began) * 1000
            status = client.settled()
            if status["state"] != "ready":
                raise MidfillError(status["message"])
            started.ready_seconds, started.description = time.perf_counter() - began, status["message"]
            started.wait_until_idle()
            before = sum(started.process.cpu_times()[:2])
            yield started
            started.cpu_seconds = sum(started.process.cpu_times()[:2]) - before
        except TimeoutError as error:
            raise MidfillError(f"the language server failed: {error}") from None
        finally:
            process.kill()


def _end(text: str) -> tuple[int, int]:
    return text.count("\n"), len(text[text.rfind("\n") + 1 :].encode("utf-16-le")) // 2
