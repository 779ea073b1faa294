"""How often the validator accepts the true lines of real files, and how often it rejects damaged ones.

Each DIR holds one folder for each package. Damaged lines need node, gofmt and gcc on the PATH.
"""

import argparse
import random
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from benchmarks.validator_damage import PROGRAMS, damage, judge
from engine.errors import MidfillError
from infill.cleanup.vetting import Site, Vetted
from infill.syntax import Parsers
from infill.syntax.lexing import indentation
from infill.text.files import decode_source
from infill.text.languages import NAMES, from_path
from infill.text.plain import unix_lines

FILE_BYTES = range(100, 200_000)
ACCEPTED = ("valid", "unchecked")
"""In a gap in finished code. An `incomplete` line is dropped there, whether it is true or damaged."""


@dataclass(frozen=True)
class Source:
    path: Path
    package: Path
    language: str
    text: str


@dataclass(frozen=True)
class Hole:
    source: Source
    prefix: str
    line: str
    suffix: str

    def judged(self, line: str) -> bool | None:
        return judge(
            self.prefix + line + self.suffix, self.source.path, self.source.package, self.source.language
        )


def read_sources(folders: list[Path]) -> dict[str, list[Source]]:
    sources = defaultdict(list)
    for package in sorted(package for folder in folders for package in folder.iterdir()):
        for path in sorted(package.rglob("*")):
            language = from_path(path.name)
            if language and path.is_file() and path.stat().st_size in FILE_BYTES:
                with suppress(MidfillError):  # some fixtures are in an encoding that they do not declare
                    if (text := unix_lines(decode_source(path.read_bytes(), path.name).text)).strip():
                        sources[language].append(Source(path, package, language, text))
    return sources


def holes(sources: list[Source], rng: random.Random) -> Iterator[Hole]:
    """Lines that are not blank, from files drawn by their size. Comments count: cursors stand in them too."""
    sizes = [len(source.text) for source in sources]
    while True:
        source = rng.choices(sources, sizes)[0]
        lines = source.text.split("\n")
        at = rng.choice([at for at, line in enumerate(lines) if line.strip()])
        prefix = "".join(line + "\n" for line in lines[:at])
        yield Hole(source, prefix, lines[at], source.text[len(prefix) + len(lines[at]) :])


def measure_true_lines(sources: list[Source], count: int, seed: int, *, show: bool) -> Counter[str]:
    tally: Counter[str] = Counter()
    for _, hole in zip(range(count), holes(sources, random.Random(seed)), strict=False):
        parsers, language = Parsers(), hole.source.language
        prefix, line = hole.prefix + indentation(hole.line), hole.line.strip(" \t")
        site = Site(parsers, prefix, hole.suffix, language)
        status = site.check(line).status
        edit = site.vet(line)
        passed = {
            "put back": status in ACCEPTED,
            "as valid": status == "valid",
            "cut off": Site(parsers, prefix, "", language).check(line).status != "invalid",
            "unchanged": isinstance(edit, Vetted) and edit.text == line,
        }
        tally.update(name for name, did in passed.items() if did)
        if show and not all(passed.values()):
            _show(hole, ", ".join(f"not {name}" for name, did in passed.items() if not did), hole.line)
    return tally


@cache
def _is_sound(source: Source) -> bool:
    return bool(judge(source.text, source.path, source.package, source.language))


def damaged_lines(sources: list[Source], count: int, seed: int) -> Iterator[tuple[Hole, str]]:
    rng = random.Random(seed)
    for _, hole in zip(range(100 * count), holes(sources, rng), strict=False):
        line = damage(hole.line, hole.source.text, hole.source.language, rng)
        if line.strip() and line != hole.line and _is_sound(hole.source) and hole.judged(line) is False:
            yield hole, line
            count -= 1
            if not count:
                return


def measure_damaged_lines(sources: list[Source], count: int, seed: int, *, show: bool) -> Counter[str]:
    tally: Counter[str] = Counter()
    for hole, line in damaged_lines(sources, count, seed):
        status = Site(Parsers(), hole.prefix, hole.suffix, hole.source.language).check(line).status
        tally[status] += 1
        if show and status in ACCEPTED:
            _show(hole, status, line)
    return tally


def _show(hole: Hole, what: str, line: str) -> None:
    number = hole.prefix.count("\n") + 1
    print(f"  {hole.source.path}:{number}: {what}: {line.strip()[:120]}")


def _row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", metavar="DIR")
    parser.add_argument("--lines", type=int, default=1000, help="true lines for each language")
    parser.add_argument("--damaged", type=int, default=400, help="damaged lines for each language")
    parser.add_argument("--languages", nargs="+", choices=NAMES, default=NAMES, metavar="NAME")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", action="store_true", help="print each line that is judged wrongly")
    args = parser.parse_args()
    if missing := [folder for folder in args.folders if not folder.is_dir()]:
        parser.error(f"{missing[0]} is not a folder")
    sources = read_sources(args.folders)
    languages = [language for language in args.languages if sources[language]]

    columns = ("put back", "as valid", "cut off", "unchanged")
    _row("language", "files", *columns)
    for language in languages if args.lines else ():
        tally = measure_true_lines(sources[language], args.lines, args.seed, show=args.show)
        _row(language, len(sources[language]), *(f"{tally[name] / args.lines:.1%}" for name in columns))

    print()
    statuses = ("invalid", "incomplete", *ACCEPTED)
    _row("language", *statuses, "rejected")
    for language in (language for language in languages if language in PROGRAMS and args.damaged):
        if (program := PROGRAMS[language]) and not shutil.which(program):
            _row(language, f"not measured: {program} is not on the PATH")
            continue
        tally = measure_damaged_lines(sources[language], args.damaged, args.seed, show=args.show)
        rejected = (tally["invalid"] + tally["incomplete"]) / max(1, tally.total())
        _row(language, *(tally[status] for status in statuses), f"{rejected:.1%}")


if __name__ == "__main__":
    main()
