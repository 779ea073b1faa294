"""Fits infill/next_edit/weights.json: what each sign for a place is worth, by logistic regression.

    python -m benchmarks.next_edit_weights places REPOSITORY... --commits 420
    python -m benchmarks.next_edit_weights written REPOSITORY... --commits 100

`places` fits the finders' evidence, and runs no model. `written` fits the odds of the model's versions.
The shipped weights are from pypa/hatch, modelcontextprotocol/python-sdk and BurntSushi/jiff.
"""

import argparse
import itertools
import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.steps import finish
from infill.models.interface import Model
from infill.models.loading import load_model
from infill.next_edit import Buffer, Recent, finders, ranking
from infill.next_edit.changes import changes
from infill.next_edit.code import Code
from infill.next_edit.codebase import Codebase
from infill.next_edit.moment import Moment
from infill.next_edit.prediction import NEEDED_AT_THE_CURSOR, Choice
from midfill.evaluation.commits import Repository
from midfill.evaluation.partly_edited import PLACES, PartlyEdited

GIVEN = {"above": -1.5, "other_file": -0.5, "leaves_the_file": -1.3, "error": -1.0, "open": -1.0}
"""A replay goes down one file and has no language server, so it cannot tell what these are worth.
An `error`, or an `open` line that has no draft, is worth a question to the model but no offer."""
UNWEIGHED = {"sure", "broken", "proven", "closely_alike"}
FILES_A_COMMIT, PLACES_A_FILE = 3, 40
"""So that no one sweeping change decides the weights."""
MOST_LINES = 1200
"""Longer files would take most of the time."""

Example = tuple[Mapping[str, float], bool]


def files(path: Path, skip: int, commits: int) -> Iterator[PartlyEdited]:
    for commit in itertools.islice(Repository(path).commits(), skip, skip + commits):
        starts = [start for start in map(PartlyEdited.first, commit.changes) if len(start.edits) in PLACES]
        yield from (start for start in starts[:FILES_A_COMMIT] if len(start.lines) <= MOST_LINES)


def requests(start: PartlyEdited) -> Iterator[tuple[PartlyEdited, Recent, Buffer, bool]]:
    """Those of a replay, and one within each line of several changes. True: only the cursor's line counts."""
    key = start.change.path
    for stage, recent in start.following(key):
        yield stage, recent, stage.after_the_edit(key), False
        yield from ((stage, recent, buffer, True) for buffer, _ in stage.at_the_cursor(key, 0))
        for edit in stage.edits[stage.made :][:1]:
            if len(edit.old) == len(edit.new) == 1 and len(made := changes(edit)) > 1:
                begun = (edit.new[0][: made[1].new_offset] + edit.old[0][len(made[1].before) :],)
                halves = [replace(edit, new=begun), replace(edit, old=begun)]
                edits = [*stage.edits[: stage.made], *halves, *stage.edits[stage.made + 1 :]]
                half, own = next(replace(stage, edits=edits).following(key))
                yield half, Recent(recent.edits + own.edits), half.after_the_edit(key), True


def examples(start: PartlyEdited, model: Model | None) -> Iterator[Example]:
    """Without a model, the finders' drafts. With one, its versions of the cursor's line."""
    for stage, recent, buffer, only_its_line in requests(start):
        if not recent.edits:
            continue
        code = Code(buffer.key, buffer.text)
        moment = Moment(recent.edits, buffer.key, buffer.line, buffer.column)
        codebase = Codebase(lambda _: None, lambda *_: (), [code])
        rules = finish(finders.learn(recent.edits, codebase))
        rules += finders.for_an_editor(moment, (), rules, codebase)
        choice = Choice(model, codebase, rules, moment, recent, patient=True)
        places = finish(choice.candidates(rules, [code], moment, -np.inf))
        if model or only_its_line:
            places = [each for each in places if buffer.line in each.lines]
        if model:
            places = [each for each in finish(choice.versions(places)) if each.is_written]
        # A replay makes no edit above the cursor.
        drafts = (p for p in places if p.line >= buffer.line and p.cursor is None and not p.changes_nothing)
        for place in drafts:
            # The checks of safety take long, and matter little for an unlikely place.
            if ranking.log_odds(place.evidence) < NEEDED_AT_THE_CURSOR or choice.is_safe(place):
                yield place.evidence, bool(stage.given_by(place.offer(0)))


def fit(by_file: list[list[Example]]) -> dict[str, float]:
    rows = [example for file in by_file for example in file]
    names = sorted(
        {name for evidence, _ in rows for name, value in evidence.items() if value} - {*GIVEN, *UNWEIGHED}
    )
    signs = np.array([[evidence.get(name, 0) for name in names] for evidence, _ in rows], float)
    right = np.array([was_right for _, was_right in rows], float)
    # Unlikely places are many, and say little about where the threshold lies.
    crowds = [max(1, sum(was_right for _, was_right in file) * 2, len(file) / 4) for file in by_file]
    shares = np.array(
        [min(1, PLACES_A_FILE / crowd) for file, crowd in zip(by_file, crowds, strict=True) for _ in file]
    )
    weights = np.zeros(len(names))
    for _ in range(12):  # Newton's method, with a standard normal prior
        chances = 1 / (1 + np.exp(-signs @ weights))
        curvature = (signs.T * (shares * chances * (1 - chances))) @ signs + np.eye(len(names))
        weights -= np.linalg.solve(curvature, signs.T @ (shares * (chances - right)) + weights)
    return dict(zip(names, weights.round(2).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["places", "written"])
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=420, help="of each")
    parser.add_argument("--skip", type=int, default=50, help="the newest commits, which are left for reports")
    args = parser.parse_args()
    starts = (start for path in args.repositories for start in files(path, args.skip, args.commits))
    model = load_model() if args.part == "written" else None
    found = [[*examples(start, model)] for start in starts]
    weights = dict(sorted((ranking.WEIGHTS | fit(found) | GIVEN).items()))
    Path(ranking.__file__).with_name("weights.json").write_text(json.dumps(weights, indent=1) + "\n")
    print(f"Fitted on {sum(map(len, found)):,} places in {len(found):,} files.")


if __name__ == "__main__":
    main()
