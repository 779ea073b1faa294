"""Fits infill/next_edit/weights.json: what each sign for a place is worth, by logistic regression.

    python -m benchmarks.next_edit_weights REPOSITORY... --commits 500

No model runs. The shipped weights are from pypa/hatch, modelcontextprotocol/python-sdk and BurntSushi/jiff.
"""

import argparse
import itertools
import json
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from engine.steps import finish
from infill.next_edit import finders, ranking
from infill.next_edit.circumstances import Moment
from infill.next_edit.code import Code
from infill.next_edit.codebase import Codebase
from infill.next_edit.safety import is_safe
from midfill.evaluation.commits import Repository
from midfill.evaluation.edits import PLACES, PartlyEdited

GIVEN = {"above": -1.5, "other_file": -0.5, "leaves_the_file": -1.3}
"""A replay goes down one file, so it cannot tell what these are worth."""
UNWEIGHED = {"sure", "broken", "proven"}
FILES_A_COMMIT, PLACES_A_FILE = 3, 40
"""So that no one sweeping change decides the weights."""
HOPELESS = -1.5
"""Log-odds below which a place is not worth the time that the checks of safety take."""

Example = tuple[Mapping[str, float], bool]


def stages(path: Path, skip: int, commits: int) -> Iterator[PartlyEdited]:
    for commit in itertools.islice(Repository(path).commits(), skip, skip + commits):
        files = [stage for stage in map(PartlyEdited.first, commit.changes) if len(stage.edits) in PLACES]
        yield from files[:FILES_A_COMMIT]


def examples(start: PartlyEdited) -> Iterator[Example]:
    key = start.change.path
    for stage, recent in start.following(key):
        code, moment = Code(key, stage.text), Moment(recent.edits, key, stage.cursor)
        codebase = Codebase(lambda _: None, lambda *_: (), [code])
        rules = finish(finders.learn(recent.edits, codebase))
        for place in finish(ranking.ranked(rules, code, moment)):
            if place.line >= stage.cursor and place.cursor is None and not place.changes_nothing:
                is_hopeless = ranking.log_odds(place.evidence) < HOPELESS
                if is_hopeless or is_safe(place, rules, recent.edits, codebase):
                    yield place.evidence, bool(stage.given_by(place.offer(0)))


def fit(files: list[list[Example]]) -> dict[str, float]:
    rows = [example for file in files for example in file]
    names = sorted({name for evidence, _ in rows for name in evidence} - GIVEN.keys() - UNWEIGHED)
    signs = np.array([[evidence.get(name, 0) for name in names] for evidence, _ in rows], float)
    right = np.array([was_right for _, was_right in rows], float)
    shares = np.array([min(1, PLACES_A_FILE / len(file)) for file in files for _ in file])
    weights = np.zeros(len(names))
    for _ in range(12):  # Newton's method, with a standard normal prior
        chances = 1 / (1 + np.exp(-signs @ weights))
        curvature = (signs.T * (shares * chances * (1 - chances))) @ signs + np.eye(len(names))
        weights -= np.linalg.solve(curvature, signs.T @ (shares * (chances - right)) + weights)
    return dict(zip(names, weights.round(2).tolist(), strict=True)) | GIVEN


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=500, help="of each")
    parser.add_argument("--skip", type=int, default=50, help="the newest commits, which are left for reports")
    args = parser.parse_args()
    starts = (stage for path in args.repositories for stage in stages(path, args.skip, args.commits))
    files = [list(examples(stage)) for stage in starts]
    Path(ranking.__file__).with_name("weights.json").write_text(json.dumps(fit(files), indent=1) + "\n")
    print(f"Fitted on {sum(map(len, files)):,} places in {len(files):,} files.")


if __name__ == "__main__":
    main()
