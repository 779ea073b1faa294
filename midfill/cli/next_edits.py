"""`midfill next`: the places that the uncommitted changes of a git work tree seem to have missed."""

import argparse
import itertools
import os
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from engine.errors import MidfillError
from infill.next_edit import NextEdit, missed
from infill.next_edit.place import Place
from infill.next_edit.review import is_a_guess, is_doubted
from infill.text.files import SourceFile, read_source
from midfill.cli import diff, options, undo
from midfill.cli.gaps import GapFill, MarkedGap, filled
from midfill.cli.terminal import Exit, count, print_readable, report
from midfill.cli.work_tree import WorkTree

_RECORD = "midfill-undo.json"
_LINE_END = re.compile(r"\r\n?|\n")
_WHY = {
    "rename": "the name was changed elsewhere",
    "repeat": "similar code was changed",
    "signature": "the function's parameters were changed",
    "insertion": "this was inserted beside similar lines",
    "deletion": "similar lines were deleted",
    "removal": "it uses something that was removed",
}
_ANSWERS = """y - make this change
n - do not make it
a - make it, and the later ones in this file
d - make neither it nor the later ones in this file
q - stop here, and write the changes chosen so far"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Exit codes: 0 done, 2 could not start or go on (then no file was changed), 130 interrupted."
    )
    parser.add_argument("--diff", action="store_true", help="print what --write changes as a unified diff")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--write", action="store_true", help="mend what the changes have provably broken, and list the rest")
    add("--patch", action="store_true", help="ask about each place in turn, like `git add -p`")
    add("--undo", action="store_true", help="take back the last --write or --patch")
    options.add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    if args.diff and (args.patch or args.undo):
        raise MidfillError(f"--diff has no bearing on {'--patch' if args.patch else '--undo'}")
    tree = WorkTree()
    if args.undo:
        names = undo.take_back(tree.root, tree.own_file(_RECORD))
        report(f"{count(len(names), 'file')} restored" + f": {', '.join(names)}" * bool(names))
    elif places := _missed(tree):
        if args.write or args.diff:
            _mend(places, tree, args)
        else:
            _review(places, tree, args)
    return Exit.DONE


def _missed(tree: WorkTree, *, quietly: bool = False) -> list[Place]:
    changed, codebase = tree.changed(), tree.codebase()
    edits = tree.edits(changed, codebase)
    own = sum(bool(changed[edit.key]) for edit in edits)
    places = missed(edits, codebase) if own else []
    if not places and not quietly:
        no_edit = (
            "the uncommitted changes edit no source file" if changed else "there are no uncommitted changes"
        )
        report(f"nothing seems to be missing after {count(own, 'edit')}" if own else no_edit)
    return places


def _mend(places: Sequence[Place], tree: WorkTree, args: argparse.Namespace) -> None:
    """The proof comes from the code, so no model is loaded."""
    offers = [place.offer(1) for place in places]
    proven, others = ([offer for offer in offers if offer.is_proven == wanted] for wanted in (True, False))
    files = list(_by_file(proven))
    if args.write:
        _write(files, tree)
    for source, fills in files if args.diff else ():
        diff.print_diff(source, fills, Path(source.name).resolve().relative_to(tree.root).as_posix())
    for offer in () if args.diff else proven:
        report(_heading(offer))
    if args.write and proven:
        others = [place.offer(1) for place in _missed(tree, quietly=True)]  # Their lines may have moved.
    for offer in others:
        if args.diff:
            report(_heading(offer))
        else:
            print_readable(_described(offer))
    done = f"{count(len(proven), 'place')} {'changed' if args.write else 'found'}"
    report(done + f", and {len(others):,} worth a look; --patch asks about each" * bool(others))


def _review(places: Sequence[Place], tree: WorkTree, args: argparse.Namespace) -> None:
    model = options.load_completer(args).pipeline.model if any(map(is_a_guess, places)) else None
    offers = [place.offer(1) for place in places if not is_doubted(model, place)]
    if args.patch:
        chosen = list(_chosen(offers))
        _write(list(_by_file(chosen)), tree)
        report(f"{count(len(chosen), 'place')} changed")
        return
    for offer in offers:
        print_readable(_described(offer))
    report(f"{count(len(offers), 'place')} found")


def _chosen(offers: Sequence[NextEdit]) -> Iterator[NextEdit]:
    for_the_file: dict[str, str] = {}
    for number, offer in enumerate(offers, 1):
        if not (answer := for_the_file.get(offer.key)):
            print_readable(_described(offer))
        if not _has_mending(offer):
            continue
        answer = answer or _ask(f"({number}/{len(offers)}) Make this change [y,n,a,d,q,?]? ")
        if answer == "q":
            return
        if answer in "ad":
            for_the_file[offer.key] = answer
        if answer in "ya":
            yield offer


def _ask(question: str) -> str:
    """The end of the input stops, as it does for git."""
    while True:
        print(question, end="", file=sys.stderr, flush=True)
        line = sys.stdin.readline()
        if (answer := line.strip().lower()[:1] if line else "q") in tuple("ynadq"):
            return answer
        print(_ANSWERS, file=sys.stderr)


def _write(files: Sequence[tuple[SourceFile, list[GapFill]]], tree: WorkTree) -> None:
    if files:
        rewrites = [(source, filled(source.text, fills)) for source, fills in files]
        undo.write(rewrites, tree.root, tree.own_file(_RECORD))


def _by_file(offers: Sequence[NextEdit]) -> Iterator[tuple[SourceFile, list[GapFill]]]:
    for key, group in itertools.groupby(offers, lambda offer: offer.key):
        source = read_source(os.path.relpath(key))
        lines, ends = _LINE_END.split(source.text), [*_LINE_END.finditer(source.text)]
        starts = [0, *(end.end() for end in ends)]
        fills = []
        for offer in group:
            (first, start), (last, end) = offer.start, offer.end
            if tuple(lines[first : last + 1]) != offer.lines:
                raise MidfillError(f"{source.name}: changed while it was being read; no file was changed")
            line_end = ends[min(first, len(ends) - 1)][0] if ends else "\n"
            gap = MarkedGap(starts[first] + start, starts[last] + end, first + 1, start + 1)
            fills.append(GapFill(gap, offer.text.replace("\n", line_end)))
        yield source, fills


def _outcome(offer: NextEdit) -> list[str]:
    return (offer.lines[0][: offer.start[1]] + offer.text + offer.lines[-1][offer.end[1] :]).split("\n")


def _has_mending(offer: NextEdit) -> bool:
    return offer.cursor is None and _outcome(offer) != list(offer.lines)


def _heading(offer: NextEdit) -> str:
    place = f"{os.path.relpath(offer.key)}:{offer.start[0] + 1}:{offer.start[1] + 1}"
    return f"{place}: {'' if offer.is_proven else 'worth a look: '}{_WHY[offer.reason]}"


def _described(offer: NextEdit) -> str:
    old, new = list(offer.lines), _outcome(offer)
    if not _has_mending(offer):
        return "\n".join([_heading(offer), *(f"   {line}" for line in old)])
    if old[-1] == new[-1]:  # Whole lines end at the start of one that stays.
        del old[-1], new[-1]
    return "\n".join([_heading(offer), *(f"  -{line}" for line in old), *(f"  +{line}" for line in new)])
