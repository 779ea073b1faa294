"""Refill on real lines: is one with a swapped operator or name restored?

Each DIR holds one folder for each package.
"""

import argparse
import random
import re
import time
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from benchmarks.validator import Hole, Source, holes, read_sources
from engine.steps import finish
from infill import Completer, Request
from infill.languages.grammars import built_in
from infill.models.loading import DEFAULT_MODEL
from infill.names.uses import NameRules
from infill.suggesting.refill import refill
from infill.syntax.lexing import code_only, indentation
from midfill.evaluation.code_lines import CodeLines

_SWAPS = {"==": "!=", "!=": "==", "===": "!==", "!==": "===", "<": "<=", "<=": "<", ">": ">=", ">=": ">"}
_SWAPS |= {
    "+": "-",
    "-": "+",
    "*": "/",
    "+=": "-=",
    "-=": "+=",
    "&&": "||",
    "||": "&&",
    "and": "or",
    "or": "and",
}
_VARIABLE = re.compile(r"(?<![\w.>:])[a-z]\w*\b(?![(!:])")


def swapped(hole: Hole, rng: random.Random) -> str | None:
    """The line with one operator for its opposite, or one variable for another of the last ten lines."""
    line, language = hole.line.strip(), hole.source.language
    code = code_only(line, language)
    slips = [
        (found, _SWAPS[found[0]]) for found in re.finditer(r"(?<= )\S+(?= )", code) if found[0] in _SWAPS
    ]
    if not slips or rng.random() < 0.3:
        above = code_only("\n".join(hole.prefix.split("\n")[-11:]), language)
        names = set(_VARIABLE.findall(above)) - built_in(language)
        used = (found for found in _VARIABLE.finditer(code) if found[0] in names)
        slips = [(found, name) for found in used for name in sorted(names - {found[0]})]
    if not slips:
        return None
    found, other = rng.choice(slips)
    return line[: found.start()] + other + line[found.end() :]


def cases(sources: dict[str, list[Source]], seed: int) -> Iterator[tuple[Hole, str]]:
    """The languages take turns."""
    rng = random.Random(seed)
    while True:
        for language in sorted(name for name in sources if sources[name] and NameRules.of(name).checked):
            for hole in holes(sources[language], rng):
                slip = swapped(hole, rng) if len(hole.line.strip()) <= 100 else None
                if slip and CodeLines(hole.source.text, language).is_code(hole.prefix.count("\n")):
                    yield hole, slip
                    break


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", metavar="DIR")
    parser.add_argument("--lines", type=int, default=100)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", action="store_true", help="print each line that comes out wrong")
    args = parser.parse_args()
    pipeline = Completer(args.model).pipeline
    tally: Counter[str] = Counter()
    began = time.perf_counter()
    for hole, slip in islice(cases(read_sources(args.folders), args.seed), args.lines):
        line, source = hole.line.strip(), hole.source
        request = Request(hole.prefix + indentation(hole.line), hole.suffix, language=source.language)
        fills = [each.split() for each in finish(refill(pipeline, request, slip))]
        tally["mended first"] += line.split() in fills[:1]
        tally["within three"] += line.split() in fills[:3]
        if args.show and line.split() not in fills[:3]:
            print(f"true {line}\nslip {slip}\ngot  {[' '.join(each) for each in fills]}\n", flush=True)
    seconds = (time.perf_counter() - began) / args.lines
    print(f"Of {args.lines} lines: {dict(tally)}; {seconds:.1f} s for each refill")


if __name__ == "__main__":
    main()
