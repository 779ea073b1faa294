"""Cursors in mid-line: are true fills accepted, and does any accepted fill leave a new error?

At half of the cursors the rest of the line is what an editor would have closed. At the others it is the
line's own text. Each DIR holds one folder for each package.
"""

import argparse
import ast
import random
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from html.parser import HTMLParser
from pathlib import Path

from benchmarks.validator import Hole, Source, holes, read_sources
from infill.cleanup.vetting import Site, Vetted
from infill.languages.parsers import Parsed, TimeBudget
from infill.syntax import Parsers
from infill.syntax.lexing import CLOSER_OF, unmatched
from infill.text.languages import NAMES

MAX_FILE = 50_000
"""Characters. Each accepted fill costs a parse of the whole file."""
_TOKEN = re.compile(r"\w+|[-+*/%&|^=!:]+|\S")
_CLOSER = re.compile(rb"""[)\]}]|["'`]{1,3}|/?>|</[\w:.-]*>""")
_OPENER = re.compile(rb"""[$#]?[(\[{]|\w{0,2}["'`]{1,3}|<|<\w.*>""")
_TAGGED = ("html", "xml", "vue", "svelte")
_VOID = ("area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr")


@dataclass(frozen=True)
class Gap:
    hole: Hole
    before: str
    fill: str
    after: str
    tail: str = ""
    """What the true line has past the auto-closed characters. Its user has yet to type that."""


@lru_cache(maxsize=4)
def _parsed(source: Source) -> Parsed:
    budget = TimeBudget()
    budget.seconds = 60
    return Parsed.of(source.language, f"{source.text}\n".encode(), budget)


def _auto_closed(hole: Hole, column: int) -> tuple[str, str]:
    """The closers of the pairs that are open at a column and close on its line; and the line past them."""
    start, line = len(hole.prefix.encode()), hole.line.encode()
    at = start + len(hole.line[:column].encode())
    closers, end = b"", at
    node = _parsed(hole.source).tree.root_node.descendant_for_byte_range(at, at)
    if node and node.type == "svelte_raw_text":  # its grammar sees no pairs in there, but an editor does
        typed = hole.line.encode()[max(0, node.start_byte - start) : at - start].decode()
        closers = "".join(
            CLOSER_OF[typed[each]] for each in unmatched(typed, "typescript").openers[::-1]
        ).encode()
    while node:
        parts = [
            each for each in node.children if start <= each.start_byte < each.end_byte <= start + len(line)
        ]
        parts = [
            each for each in parts if not each.children or each.type.lower().endswith(("tag", "g_element"))
        ]
        opened = any(part.end_byte <= at and _OPENER.fullmatch(part.text or b"") for part in parts)
        closing = (part for part in parts if part.start_byte >= end and _CLOSER.fullmatch(part.text or b""))
        if opened and (last := next(closing, None)) and "binary" not in node.type and not node.is_error:
            closers, end = closers + (last.text or b""), last.end_byte
        node = node.parent
    return closers.decode(), line[end - start :].decode()


def _is_whole(hole: Hole, column: int, fill: str) -> bool:
    """With auto-closing, a line never lacks one half of a pair."""
    even = all(fill.count(opener) == fill.count(closer) for opener, closer in ("()", "[]", "{}"))
    return even and _auto_closed(hole, column) == _auto_closed(hole, column + len(fill))


def gaps(sources: list[Source], rng: random.Random) -> Iterator[Gap]:
    wants_closers, tries = False, 0
    for hole in holes(sources, rng):
        line = hole.line.rstrip()
        starts = [found.start() for found in _TOKEN.finditer(line)]
        if len(starts) < 3 or len(line) > 200:
            continue
        first = rng.randrange(1, len(starts) - 1)
        before = line[: starts[first]]
        if before.endswith(("<", "</", "{/")) and hole.source.language in (*_TAGGED, "tsx"):
            continue  # Any other name would orphan the element's other tag, on another line.
        closers, tail = _auto_closed(hole, starts[first]) if wants_closers else ("", "")
        tries += 1
        if closers and len(line) > len(before + closers + tail):
            yield Gap(hole, before, line[starts[first] :], closers, tail.rstrip())
        elif not wants_closers or tries > 30:
            end = starts[min(first + rng.randint(1, 8), len(starts) - 1)]
            fill = line[starts[first] : end].rstrip()
            if not _is_whole(hole, len(before), fill):
                continue
            yield Gap(hole, before, fill, line[len(before + fill) :])
        else:
            continue
        wants_closers, tries = not wants_closers, 0


def slips(gap: Gap, rng: random.Random) -> list[str]:
    """What models and gates do: stop early, run on, and write what would suit another line."""
    ends = [found.end() for found in _TOKEN.finditer(gap.fill)][:-1]
    other = next(holes([gap.hole.source], rng)).line[:200]
    start = rng.choice([found.start() for found in _TOKEN.finditer(other)] or [0])
    runs_on = gap.fill + gap.after[: rng.randint(1, len(gap.after))]
    return [*(gap.fill[:end] for end in rng.sample(ends, min(3, len(ends)))), runs_on, other[start:]]


class _Tags(HTMLParser):
    """HTML's grammar closes any element by itself, so these are counted apart."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.open: Counter[str] = Counter()
        self.feed(text)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.open[tag] += tag not in _VOID

    def handle_endtag(self, tag: str) -> None:
        self.open[tag] -= tag not in _VOID


def errors(hole: Hole, line: str) -> int:
    """In the whole file with that line, by Python's parser, or by the plain grammar and a count of tags."""
    text = hole.prefix + line + hole.suffix
    if hole.source.language == "python":
        try:
            with warnings.catch_warnings(action="ignore"):
                ast.parse(text)
        except SyntaxError:
            return 1
        return 0
    budget = TimeBudget()
    budget.seconds = 60
    count = len([*_parsed(hole.source).revised(f"{text}\n".encode(), budget).errors()])
    if hole.source.language in _TAGGED:
        count += sum(map(abs, _Tags(text).open.values()))
    return count


def _endings(gap: Gap, line: str) -> Iterator[str]:
    """A line may be unfinished at its end, so an error counts only if none of these mends it."""
    yield from (gap.tail, "", ";", ",", " {}", ": 0,", ": pass", " 0;", " => 0;")
    if tags := re.findall(r"<([\w:.-]+)", line):
        yield f"</{tags[-1]}>"


def measure(sources: list[Source], count: int, seed: int, *, show: bool) -> Counter[str]:
    tally: Counter[str] = Counter()
    rng = random.Random(seed)
    for _, gap in zip(range(count), gaps(sources, rng), strict=False):
        hole = gap.hole
        site = Site(
            Parsers(), hole.prefix + gap.before, gap.after + hole.suffix, hole.source.language, may_cover=True
        )
        true_line = hole.line.rstrip()
        edit = site.vet(gap.fill)
        kept = isinstance(edit, Vetted) and gap.before + edit.text + gap.after[edit.covers :] == true_line
        tally["true"] += kept
        if show and not kept:
            print(f"  refused: {gap.before.lstrip()}«{gap.fill}»{gap.after}   {edit}")
        # Where the plain grammar misreads the true file, its count of errors says nothing.
        for slip in [] if errors(hole, true_line) else slips(gap, rng):
            edit = site.vet(slip)
            if not isinstance(edit, Vetted) or not gap.after[edit.covers :].strip():
                continue
            line = gap.before + edit.text + gap.after[edit.covers :]
            broken = all(errors(hole, line + ending) for ending in _endings(gap, line))
            tally.update(accepted=1, broken=broken)
            if show and broken:
                print(
                    f"  broken ({edit.syntax}): {gap.before.lstrip()}«{edit.text}»{gap.after[edit.covers :]}"
                )
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", metavar="DIR")
    parser.add_argument("--cursors", type=int, default=200, help="for each language")
    parser.add_argument("--languages", nargs="+", choices=NAMES, default=NAMES, metavar="NAME")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", action="store_true", help="print each fill that is judged wrongly")
    args = parser.parse_args()
    sources = read_sources(args.folders)
    print("| language | true fills accepted | other fills accepted | of those, with a new error |")
    for language in filter(sources.get, args.languages):
        files = [source for source in sources[language] if len(source.text) < MAX_FILE]
        tally = measure(files, args.cursors, args.seed, show=args.show)
        print(
            f"| {language} | {tally['true'] / args.cursors:.1%} | {tally['accepted']} | {tally['broken']} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
