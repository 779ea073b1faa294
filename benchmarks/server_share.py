"""The CPU time that the language server itself spends on a key: a change, then an automatic request.

The model and the search of the project are replaced by ones that cost nothing.
"""

import statistics
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest import mock

import psutil

import lsp_server
from engine.steps import Steps
from infill import Result, Suggestion
from infill.project import Project
from midfill.bench.lsp_client import AUTOMATIC, start

LINES, KEYS_A_ROUND, ROUNDS = 600, 200, 5


def serve() -> None:
    def steps(*_: object) -> Steps[Result]:
        yield
        return Result((Suggestion("value", 0.9, "valid"),))

    pipeline: Any = SimpleNamespace(model=SimpleNamespace(description="none"), steps=steps, prepare=steps)
    with mock.patch.object(Project, "related", lambda *_: ()):
        lsp_server.main(lambda *_: pipeline)


def measure(root: Path) -> list[float]:
    sources = sorted(Path(lsp_server.__file__).parent.glob("*.py"))
    lines = "".join(source.read_text("utf-8") for source in sources).splitlines(keepends=True)
    uri, middle, rounds = (root / "typed.py").as_uri(), LINES // 2, []
    process, client = start((sys.executable, "-m", "benchmarks.server_share", "serve"))
    try:
        client.initialize(rootUri=root.as_uri())
        client.settled()
        for _ in range(ROUNDS):
            client.open(uri, "".join([*lines[:middle], "\n", *lines[middle:LINES]]))
            before = sum(psutil.Process(process.pid).cpu_times()[:2])
            for key in range(KEYS_A_ROUND):
                client.change(uri, key + 2, (middle, key), (middle, key), "name, "[key % 6])
                if not client.answer(client.inline(uri, (middle, key + 1), AUTOMATIC))["result"]["items"]:
                    sys.exit("the server gave no item")
            rounds.append((sum(psutil.Process(process.pid).cpu_times()[:2]) - before) * 1000 / KEYS_A_ROUND)
    finally:
        process.kill()
    return rounds


if __name__ == "__main__":
    if sys.argv[1:] == ["serve"]:
        serve()
    with tempfile.TemporaryDirectory() as folder:
        print(f"{statistics.median(measure(Path(folder))):.2f} ms of CPU a key, in a file of {LINES} lines")
