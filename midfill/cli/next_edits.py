"""`midfill next`: the places that the uncommitted changes of a git work tree seem to have missed."""

import argparse
import itertools
import os
import re
from collections.abc import Sequence
from pathlib import Path

from engine.errors import MidfillError
from engine.steps import finish
from infill.next_edit import NextEdit, missed
from infill.project import Project
from infill.text.files import SourceFile, read_source, write_source
from midfill.cli import diff, options, work_tree
from midfill.cli.gaps import Fill, Gap, filled
from midfill.cli.terminal import Exit, count, print_readable, progress_bar, report

_LINE_END = re.compile(r"\r\n?|\n")
_WHY = {
    "rename": "the name was changed elsewhere",
    "repeat": "similar code was changed",
    "signature": "the function's parameters were changed",
    "insertion": "this was inserted beside similar lines",
    "deletion": "similar lines were deleted",
    "removal": "it uses something that was removed",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exit codes: 0 done, 1 some file was not, 2 could not start or go on, 130 interrupted."
    parser.add_argument("--diff", action="store_true", help="print a unified diff, not a list")
    parser.add_argument("--write", action="store_true", help="make the changes in place")
    options.add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    root = work_tree.root()
    project = Project([root])
    changed = work_tree.changed_files(root)
    if not (edits := work_tree.edits(root, changed, project)):
        report(
            "the uncommitted changes edit no source file" if changed else "there are no uncommitted changes"
        )
        return Exit.DONE
    pipeline = options.load_completer(args).pipeline
    with progress_bar() as bar:
        bar.add_task(f"Following {count(len(edits), 'edit')}", total=None)
        project.index()
        offers = finish(missed(pipeline, edits, project))
    done = 0
    for key, group in itertools.groupby(offers, lambda offer: offer.key):
        try:
            done += _finish(Path(key), list(group), root, args)
        except MidfillError as error:
            report(error)
    if offers:
        report(f"{count(done, 'place')} {'changed' if args.write else 'found'}")
    else:
        report(f"nothing seems to be missing after {count(len(edits), 'edit')}")
    return Exit.DONE if done == len(offers) else Exit.PARTLY_DONE


def _finish(path: Path, offers: Sequence[NextEdit], root: Path, args: argparse.Namespace) -> int:
    source = read_source(os.path.relpath(path))
    fills = _fills(source, offers)
    if args.write:
        write_source(path, source, filled(source.text, fills))
    if args.diff:
        diff.print_diff(source, fills, path.relative_to(root).as_posix())
    for offer in () if args.diff else offers:
        place = f"{source.name}:{offer.start[0] + 1}:{offer.start[1] + 1}: {_WHY[offer.reason]}"
        if args.write:
            report(place)
        else:
            print_readable("\n".join([place, *_preview(offer)]))
    return len(offers)


def _fills(source: SourceFile, offers: Sequence[NextEdit]) -> list[Fill]:
    lines, ends = _LINE_END.split(source.text), [*_LINE_END.finditer(source.text)]
    starts = [0, *(end.end() for end in ends)]
    fills = []
    for offer in offers:
        (first, start), (last, end) = offer.start, offer.end
        if tuple(lines[first : last + 1]) != offer.lines:
            raise MidfillError(f"{source.name}: changed while it was being read, so it was left alone")
        line_end = ends[min(first, len(ends) - 1)][0] if ends else "\n"
        gap = Gap(starts[first] + start, starts[last] + end, first + 1, start + 1)
        fills.append(Fill(gap, offer.text.replace("\n", line_end)))
    return fills


def _preview(offer: NextEdit) -> list[str]:
    old = list(offer.lines)
    new = (old[0][: offer.start[1]] + offer.text + old[-1][offer.end[1] :]).split("\n")
    if old[-1] == new[-1]:  # whole lines end at the start of one that stays
        del old[-1], new[-1]
    return [*(f"  -{line}" for line in old), *(f"  +{line}" for line in new)]
