"""How often the language layer binds a name in a Python function as Python's own `symtable` does."""

import argparse
import random
import symtable
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from infill.languages import Occurrence, analyse


def _expected(table: symtable.SymbolTable) -> Iterator[tuple[int, str, str]]:
    """Each function's first line, a name in it, and where that is bound."""
    for symbol in table.get_symbols() if isinstance(table, symtable.Function) else ():
        place = "local" if symbol.is_local() else "outer" if symbol.is_free() else "global"
        yield table.get_lineno(), symbol.get_name(), place
    for child in table.get_children():
        yield from _expected(child)


def compared(text: str) -> Iterator[tuple[Occurrence, bool]]:
    """Each name that both know of, and whether they agree."""
    expected = set(_expected(symtable.symtable(text, "<text>", "exec")))
    known = {(line, name) for line, name, _ in expected}
    analysis = analyse(text, "python", seconds=60)
    for word in analysis.occurrences():
        line = text.count("\n", 0, word.scope.start) + 1
        # From Python 3.12 on, a comprehension has no table of its own.
        if word.role == "name" and word.scope.kind == "function" and (line, word.name) in known:
            binding = analysis.binding(word)
            home = binding.scope if binding else analysis.file
            place = "global" if home == analysis.file else "local" if home == word.scope else "outer"
            yield word, (line, word.name, place) in expected


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--files", type=int, default=300)
    args = parser.parse_args()
    paths = sorted(args.folder.rglob("*.py"))
    total = wrong = 0
    for path in random.Random(1).sample(paths, min(args.files, len(paths))):
        with suppress(SyntaxError, UnicodeDecodeError):
            for word, agrees in compared(path.read_text(encoding="utf-8")):
                total, wrong = total + 1, wrong + (not agrees)
                if not agrees:
                    print(f"{path}: {word.name} at offset {word.start}")
    print(f"{total - wrong} of {total} names agree")


if __name__ == "__main__":
    main()
