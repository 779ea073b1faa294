"""Replays the edits of real commits, and asks for the next edit after each."""

import statistics
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from engine.steps import finish
from infill.next_edit import Buffer, History, NextEdit, Recent, predict
from infill.next_edit.edit import Edit
from infill.project import Project
from infill.suggesting.pipeline import Pipeline
from midfill.evaluation import uncommitted
from midfill.evaluation.commits import Checkout, Commit, FileChange, Repository

PLACES = range(2, 13)
"""A file is replayed if its commit changed it in so many places."""


@dataclass(frozen=True)
class PartlyEdited:
    """A file after some of its commit's edits."""

    change: FileChange
    edits: list[Edit]
    """All of them, from the top down. Each one's line counts those before it as made."""
    made: int
    lines: list[str]

    @classmethod
    def first(cls, change: FileChange) -> "PartlyEdited":
        edits: list[Edit] = []
        for hunk in change.hunks:
            old, new = (
                change.before[hunk.old.start : hunk.old.stop],
                change.after[hunk.new.start : hunk.new.stop],
            )
            edits += Edit(change.path, hunk.new.start, tuple(old), tuple(new)).by_line()
        return cls(change, edits, 0, change.before)

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    @property
    def cursor(self) -> int:
        last = self.edits[self.made - 1]
        return max(last.line, last.end - 1)

    def following(self, key: str) -> Iterator[tuple["PartlyEdited", Recent]]:
        """After each edit to come, with the history of a document named `key`."""
        history, stage = History(), self
        for made, edit in enumerate(self.edits[self.made :], self.made + 1):
            lines = [*stage.lines[: edit.line], *edit.new, *stage.lines[edit.line + len(edit.old) :]]
            history.record(key, stage.text, "\n".join(lines))
            stage = PartlyEdited(self.change, self.edits, made, lines)
            yield stage, history.recent()

    def given_by(self, offer: NextEdit) -> range:
        """The numbers of the edits to come, one or a run of them, that an offer makes exactly."""
        (first, start), (last, end) = offer.start, offer.end
        middle = (self.lines[first][:start] + offer.text + self.lines[last][end:]).split("\n")
        outcome = [*self.lines[:first], *middle, *self.lines[last + 1 :]]
        behind = 0  # how far the edits that are passed over would move a line
        for number in range(self.made, len(self.edits)):
            lines = list(self.lines)
            for stop, edit in enumerate(self.edits[number : number + PLACES.stop], number + 1):
                lines[edit.line - behind : edit.line - behind + len(edit.old)] = edit.new
                if lines == outcome:
                    return range(number, stop)
            behind += len(self.edits[number].new) - len(self.edits[number].old)
        return range(0)


def replay(
    pipeline: Pipeline | None,
    repository: Repository,
    commits: Iterable[Commit],
    seed: int = 0,
    progress: Callable[[], object] | None = None,
) -> dict[str, Any]:
    counts: Counter[str] = Counter()
    times: list[float] = []
    with repository.checkout() as checkout:
        for commit in commits:
            counts += replay_commit(pipeline, checkout, commit, times)
            counts += uncommitted.replay(repository, commit, seed)
            counts["commits"] += 1
            if progress:
                progress()
    names = "commits files edits found repeats repeats_found offers right other_file_offers other_file_right"
    return {
        **{name: counts[name] for name in (*names.split(), *uncommitted.COUNTS)},
        "ms_p50": round(statistics.median(times), 1) if times else None,
    }


def replay_commit(
    pipeline: Pipeline | None, checkout: Checkout, commit: Commit, times: list[float]
) -> Counter[str]:
    """Each file starts with an empty history, in a project where the commit's earlier files are done."""
    counts: Counter[str] = Counter()
    starts = {str(checkout.root / change.path): PartlyEdited.first(change) for change in commit.changes}
    if not any(len(start.edits) in PLACES for start in starts.values()):
        return counts
    with checkout.editing(commit) as make:
        for key, start in list(starts.items()):
            del starts[key]
            if len(start.edits) in PLACES and not checkout.project.exclusions.reason(key, start.text):
                counts += _replay_file(pipeline, checkout.project, key, start, starts, times)
            make(start.change)
    return counts


def _replay_file(
    pipeline: Pipeline | None,
    project: Project,
    key: str,
    start: PartlyEdited,
    later: dict[str, PartlyEdited],
    times: list[float],
) -> Counter[str]:
    counts = Counter(files=1, edits=len(start.edits) - 1)
    found: set[int] = set()
    for stage, recent in start.following(key):
        buffer, began = Buffer(key, stage.text, start.change.language), time.perf_counter()
        for offer in finish(predict(pipeline, recent, buffer, stage.cursor, project)):
            times.append((time.perf_counter() - began) * 1000)
            if offer.key == key:
                found.update(given := stage.given_by(offer))
                counts.update(offers=1, right=bool(given))
            else:
                right = offer.key in later and bool(later[offer.key].given_by(offer))
                counts.update(offers=1, right=right, other_file_offers=1, other_file_right=right)
    cores = [edit.core for edit in start.edits]
    repeats = {number for number, core in enumerate(cores) if core in cores[:number]}
    counts.update(found=len(found), repeats=len(repeats), repeats_found=len(repeats & found))
    return counts


def table(summary: dict[str, Any]) -> str:
    def share(title: str, part: str, whole: str) -> str:
        percent = f"{summary[part] / summary[whole]:.0%}" if summary[whole] else "-"
        return f"{title:<30}{percent:>5}  {summary[part]:,} of {summary[whole]:,}"

    time_taken = "-" if summary["ms_p50"] is None else f"{summary['ms_p50']:.0f} ms"
    return "\n".join(
        [
            f"Files replayed: {summary['files']:,}. Commits: {summary['commits']:,}.",
            share("Offers that are exactly right", "right", "offers"),
            share("  of those in other files", "other_file_right", "other_file_offers"),
            share("Repeats found", "repeats_found", "repeats"),
            share("All following edits found", "found", "edits"),
            f"{'Time to an offer, p50':<28}{time_taken:>7}",
            "With `midfill next --write`:",
            share("Finished commits altered", "finished_altered", "finished"),
            share("  with anything listed", "finished_listed", "finished"),
            share("Half-made renames ended", "half_made_ended", "half_made"),
            share("  with a wrong word written", "half_made_harmed", "half_made"),
        ]
    )
