"""What a language's own server adds: commits are retyped with its names and signatures, and without.

    python -m benchmarks.language_server REPO... --language python --server "pyright-langserver --stdio"

The server is asked where the editors ask it, and its answer always comes in time.
"""

import argparse
import re
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from infill import Completer, Request, Snippet
from infill.request import DEFAULT_MIN_CONFIDENCE
from midfill.bench import lsp_client
from midfill.evaluation import savings
from midfill.evaluation.commits import Checkout, Repository
from midfill.evaluation.retyping import Retyped, Run, Typist, retype, runs

_AFTER_A_DOT = re.compile(r"\.\w*\Z")
_NAME_START = re.compile(r"(?:.*(?:\.|::|->)|\s*(?:from|import|use)\s(?:.*[\s,{(])?)(?=[\w$]*\Z)")
_NOT_NAMES = (1, 14, 15)
"""Of `CompletionItemKind`: text, keywords and snippets."""
_OPTIONS = {"min_confidence": DEFAULT_MIN_CONFIDENCE}


class HintedTypist(Typist):
    def __init__(self, run: Run, checkout: Checkout) -> None:
        super().__init__(run, checkout, _OPTIONS)
        self._root, self._version = checkout.root, 1
        self._answers: dict[tuple[str, str], Any] = {}

    @contextmanager
    def beside(self, command: str) -> Iterator[None]:
        """A server for each commit, since the files change under it."""
        process, self._client = lsp_client.start(shlex.split(command), stderr=subprocess.DEVNULL)
        with process:
            try:
                self._client.initialize(rootUri=self._root.as_uri())
                self._client.notify("workspace/didChangeConfiguration", {"settings": {}})
                start = super().request("")
                self._uri = Path(start.path or "").as_uri()
                self._client.open(self._uri, start.prefix + start.suffix, start.language or "")
                yield
            finally:
                process.kill()

    def request(self, typed: str, ahead: str = "") -> Request:
        request = super().request(typed, ahead)
        above, newline, line = request.prefix.rpartition("\n")
        if found := _NAME_START.match(line):
            listed = self._ask("completion", above + newline + found[0], request.suffix) or []
            items = listed["items"] if isinstance(listed, dict) else listed
            labels = (
                item.get("filterText") or item["label"]
                for item in items
                if item.get("kind") not in _NOT_NAMES
            )
            names = tuple(name[0] for label in labels if (name := re.search(r"[\w$#]+", label)))
            if any(name.startswith(line[found.end() :]) for name in names):
                request = replace(request, names=names)
        if call := _call_start(line):
            answer = self._ask("signatureHelp", above + newline + line[:call], request.suffix) or {}
            for signature in answer.get("signatures", [])[:1]:
                hint = Snippet("", signature["label"][:1000] + "\n", "definition")
                edits = sum(each.kind == "edit" for each in request.related)
                request = replace(request, related=(*request.related[:edits], hint, *request.related[edits:]))
        return request

    def _ask(self, method: str, prefix: str, suffix: str) -> Any:
        if (method, prefix) not in self._answers:
            self._version += 1
            document = {"uri": self._uri, "version": self._version}
            changes = [{"text": prefix + suffix}]
            self._client.notify(
                "textDocument/didChange", {"textDocument": document, "contentChanges": changes}
            )
            at = prefix.count("\n"), len(prefix.rpartition("\n")[2].encode("utf-16-le")) // 2
            params = {"textDocument": {"uri": self._uri}, "position": lsp_client.position(at)}
            answer = self._client.answer(self._client.request(f"textDocument/{method}", params))
            self._answers[method, prefix] = answer.get("result")
        return self._answers[method, prefix]


def _call_start(line: str) -> int:
    """The column after the innermost parenthesis that is open, or 0."""
    depth = 0
    for at in reversed(range(len(line))):
        depth += (line[at] == ")") - (line[at] == "(")
        if depth < 0:
            return at + 1
    return 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repositories", nargs="+", type=Path, metavar="REPO")
    parser.add_argument("--commits", type=int, default=10)
    parser.add_argument("--skip", type=int, default=0, help="of the newest commits")
    parser.add_argument("--language", required=True)
    parser.add_argument("--server", required=True, metavar="COMMAND")
    parser.add_argument("--show", action="store_true", help="print the wrong suggestions after a dot")
    args = parser.parse_args()
    completer = Completer()
    alone: list[Retyped] = []
    hinted: list[Retyped] = []
    for repository in map(Repository, args.repositories):
        with repository.checkout() as checkout:
            for run in runs(repository, args.commits, 0, args.skip):
                if run.change.language == args.language:
                    alone.append(retype(run, Typist(run, checkout, _OPTIONS), completer.complete))
                    with (typist := HintedTypist(run, checkout)).beside(args.server):
                        hinted.append(retype(run, typist, completer.complete))
    for title, done in (("Alone", alone), ("With the server", hinted)):
        offers = [offer for run in done for offer in run.offers if _AFTER_A_DOT.search(offer.typed)]
        wrong = [offer for offer in offers if not offer.right]
        print(f"{title}: {len(wrong)} wrong suggestions after a dot, and {len(offers) - len(wrong)} right")
        print(*(f"  {offer.typed.lstrip()}«{offer.text}»\n" for offer in wrong if args.show), sep="", end="")
        print(savings.table(savings.summarise(done)), end="\n\n")


if __name__ == "__main__":
    main()
