"""Hard use of the real server and model: mixed edits, requests and cancels over many documents.

It fails on a request without exactly one answer, an unexpected error, a crash, or memory that grows.
"""

import argparse
import random
import statistics
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import psutil

from midfill.bench.lsp_client import AUTOMATIC, INVOKED, LspClient, position, start

REPOSITORY = Path(__file__).parents[1]
SOURCES = {
    "python": "[eilm]*/**/*.py",
    "typescript": "editors/vscode/src/*.ts",
    "lua": "editors/nvim/lua/**/*.lua",
}
TYPED = [*'aeinrst_ .,=()[]:"', "\n", "\n    ", "return ", "é", "😀", "\f"]
WEIGHTS = {
    "edit": 45,
    "automatic": 24,
    "next": 10,
    "invoked": 6,
    "refill": 2,
    "cancel": 11,
    "reopen": 1,
    "malformed": 1,
}
PAUSE_EVERY = 100
"""Operations. Then the typist waits for an answer, so that the model also gets to finish."""
KEY_SECONDS = 0.004
MAX_GROWTH = 0.05
OUTCOMES = {-32800: "cancelled", -32801: "stale", -32602: "malformed"}


@dataclass
class Tab:
    uri: str
    language: str
    original: str
    text: str = ""
    version: int = 1
    cursor: int = 0

    def position(self, offset: int) -> tuple[int, int]:
        head = self.text[:offset]
        return head.count("\n"), len(head.rpartition("\n")[2].encode("utf-16-le")) // 2


class Typist:
    def __init__(self, client: LspClient, buffers: list[Tab], rng: random.Random) -> None:
        self.client, self.buffers, self.rng = client, buffers, rng
        self.asked: list[int] = []
        self.buffer = buffers[0]
        for buffer in buffers:
            self._open(buffer)

    def act(self, kind: str) -> None:
        if self.rng.random() < 0.1:
            self.buffer = self.rng.choice(self.buffers)
            self.buffer.cursor = self.rng.randint(0, len(self.buffer.text))
        client, buffer = self.client, self.buffer
        here = buffer.position(buffer.cursor)
        if kind == "edit":
            self._edit(buffer)
        elif kind in ("automatic", "invoked"):
            self.asked.append(client.inline(buffer.uri, here, AUTOMATIC if kind == "automatic" else INVOKED))
        elif kind == "next":
            at = {"textDocument": {"uri": buffer.uri, "version": buffer.version}, "position": position(here)}
            self.asked.append(client.request("midfill/nextEdit", at))
        elif kind == "refill":
            self.asked.append(client.refill(buffer.uri, buffer.version, (here[0], 0), (here[0] + 1, 0)))
        elif kind == "cancel":
            client.cancel(self.rng.choice(self.asked[-2:] or [0]))
        elif kind == "malformed":
            self.asked.append(client.request("textDocument/inlineCompletion", {"position": None}))
        else:
            client.notify("textDocument/didClose", {"textDocument": {"uri": buffer.uri}})
            self._open(buffer)

    def _open(self, buffer: Tab) -> None:
        buffer.text, buffer.version, buffer.cursor = buffer.original, 1, 0
        self.client.open(buffer.uri, buffer.text, buffer.language)

    def _edit(self, buffer: Tab) -> None:
        start, end, new = buffer.cursor, buffer.cursor, self.rng.choice(TYPED)
        if self.rng.random() < 0.3:
            start, new = max(end - self.rng.randint(1, 6), 0), ""
        buffer.version += 1
        self.client.change(buffer.uri, buffer.version, buffer.position(start), buffer.position(end), new)
        buffer.text, buffer.cursor = buffer.text[:start] + new + buffer.text[end:], start + len(new)


def copy_documents(root: Path, count: int, rng: random.Random) -> list[Tab]:
    """Midfill's own source files, as a workspace."""
    files = [(language, file) for language, glob in SOURCES.items() for file in sorted(REPOSITORY.glob(glob))]
    files = [(language, file) for language, file in files if "node_modules" not in file.parts]
    rng.shuffle(files)
    buffers = []
    for number in range(count):
        language, file = files[number % len(files)]
        copy, text = root / f"document_{number}{file.suffix}", file.read_text("utf-8")
        copy.write_text(text, "utf-8")
        buffers.append(Tab(copy.as_uri(), language, text))
    return buffers


def outcome(client: LspClient, number: int) -> str:
    answers = client.answers.get(number, [])
    if len(answers) != 1:
        return "ANSWERED TWICE" if answers else "UNANSWERED"
    if error := answers[0].get("error"):
        return OUTCOMES.get(error["code"], "FAILED")
    result = answers[0]["result"]
    return "filled" if result and result.get("items", result.get("edits", True)) else "empty"


def soak(root: Path, operations: int, documents: int, seed: int, threads: int) -> bool:
    rng = random.Random(seed)
    process, client = start()
    memory: list[float] = []
    try:
        client.initialize({"threads": threads}, rootUri=root.as_uri())
        if (status := client.settled())["state"] != "ready":
            sys.exit(status["message"])
        print(status["message"])
        typist = Typist(client, copy_documents(root, documents, rng), rng)
        kinds = rng.choices(list(WEIGHTS), list(WEIGHTS.values()), k=operations)
        began = time.monotonic()
        for done, kind in enumerate(kinds, 1):
            typist.act(kind)
            time.sleep(KEY_SECONDS)
            if done % PAUSE_EVERY == 0:
                typist.act("invoked")
                client.answer(typist.asked[-1])
                memory.append(psutil.Process(process.pid).memory_info().rss / 2**20)
        # Before `shutdown`, which would answer a forgotten request and hide the fault.
        client.wait(lambda: all(number in client.answers for number in typist.asked))
        client.answer(client.request("shutdown"))
        client.notify("exit")
        code = process.wait(60)
    except (TimeoutError, OSError) as error:
        sys.exit(f"FAILED: {error}; the server's exit code is {process.poll()}")
    finally:
        process.kill()

    outcomes = Counter(outcome(client, number) for number in typist.asked)
    errors = [line["message"] for line in client.sent("window/logMessage") if line["type"] == 1]
    # The first quarter is left out: caches are still filling.
    quarter = max(len(memory) // 4, 1)
    early, late = statistics.median(memory[quarter : 2 * quarter]), statistics.median(memory[-quarter:])
    print(f"{operations} operations on {documents} documents: {_list(kinds)}")
    print(f"time: {time.monotonic() - began:.0f} s")
    print(f"{len(typist.asked)} requests: {_list(list(outcomes.elements()))}")
    print(f"resident MiB: second quarter {early:.0f}, last quarter {late:.0f}, peak {max(memory):.0f}")
    print(f"errors logged: {len(errors)}; exit code: {code}", *errors[:3], sep="\n")
    answered = not any(name.isupper() for name in outcomes) and outcomes["filled"] > 0
    return answered and not errors and code == 0 and late <= early * (1 + MAX_GROWTH)


def _list(names: list[str]) -> str:
    return ", ".join(f"{count} {name}" for name, count in Counter(names).most_common())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--operations", type=int, default=10_000)
    parser.add_argument("--documents", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=0)
    args = parser.parse_args()
    if args.operations < 2 * PAUSE_EVERY or args.documents < 1:
        parser.error(f"it takes at least {2 * PAUSE_EVERY} operations and one document")
    with tempfile.TemporaryDirectory() as root:
        passed = soak(Path(root), args.operations, args.documents, args.seed, args.threads)
    print("passed" if passed else "FAILED")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
