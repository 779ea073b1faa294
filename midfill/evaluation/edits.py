"""Replays the edits of real commits, and asks for the next edit after each."""

import statistics
import time
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from engine.steps import finish
from infill.models.interface import Model
from infill.next_edit import Buffer, NextEdit, Recent, predict
from midfill.evaluation import uncommitted
from midfill.evaluation.commits import Checkout, Commit, Repository
from midfill.evaluation.partly_edited import PLACES, PartlyEdited

_COUNTS = (
    "commits files edits found repeats repeats_found offers right other_file_offers other_file_right "
    "changing_lines changing_offers changing_right staying_lines staying_offers"
)


def replay(
    model: Model | None,
    repository: Repository,
    commits: Iterable[Commit],
    seed: int = 0,
    progress: Callable[[], object] | None = None,
) -> dict[str, Any]:
    with repository.checkout() as checkout:
        run = EditReplay(model, checkout, seed)
        for commit in commits:
            run.commit(commit)
            run.counts.update(uncommitted.replay(repository, commit, seed), commits=1)
            if progress:
                progress()
    return run.summary()


class EditReplay:
    def __init__(self, model: Model | None, checkout: Checkout, seed: int) -> None:
        self._model, self._checkout, self._seed = model, checkout, seed
        self.counts: Counter[str] = Counter()
        self._times: dict[str, list[float]] = {"ms_p50": [], "cursor_ms_p50": []}

    def summary(self) -> dict[str, Any]:
        times = {name: round(statistics.median(ms), 1) if ms else None for name, ms in self._times.items()}
        return {name: self.counts[name] for name in (*_COUNTS.split(), *uncommitted.COUNTS)} | times

    def commit(self, commit: Commit) -> None:
        """Each file starts with an empty history, in a project where the commit's earlier files are done."""
        checkout = self._checkout
        later = {str(checkout.root / change.path): PartlyEdited.first(change) for change in commit.changes}
        if not any(len(start.edits) in PLACES for start in later.values()):
            return
        with checkout.editing(commit) as make:
            for key, start in list(later.items()):
                del later[key]
                if len(start.edits) in PLACES and not checkout.project.exclusions.reason(key, start.text):
                    self._file(key, start, later)
                make(start.change)

    def _file(self, key: str, start: PartlyEdited, later: dict[str, PartlyEdited]) -> None:
        counts, found = self.counts, set[int]()
        for stage, recent in start.following(key):
            offer, ms = self._ask(recent, stage.after_the_edit(key))
            if offer:
                self._times["ms_p50"].append(ms)
                there = stage if offer.key == key else later.get(offer.key)
                given = there.given_by(offer) if there else range(0)
                counts.update(offers=1, right=bool(given))
                if there is stage:
                    found.update(given)
                else:
                    counts.update(other_file_offers=1, other_file_right=bool(given))
            self._at_the_cursor(key, stage, recent)
        cores = [edit.core for edit in start.edits]
        repeats = {number for number, core in enumerate(cores) if core in cores[:number]}
        counts.update(files=1, edits=len(cores) - 1, found=len(found))
        counts.update(repeats=len(repeats), repeats_found=len(repeats & found))

    def _at_the_cursor(self, key: str, stage: PartlyEdited, recent: Recent) -> None:
        for buffer, changes in stage.at_the_cursor(key, self._seed):
            offer, ms = self._ask(recent, buffer)
            self.counts["changing_lines" if changes else "staying_lines"] += 1
            if offer and offer.key == key and _is_on(offer, buffer.line):
                given = stage.given_by(offer)
                if changes:
                    self._times["cursor_ms_p50"].append(ms)
                    self.counts.update(changing_offers=1, changing_right=stage.made in given)
                else:
                    self.counts["staying_offers"] += not given

    def _ask(self, recent: Recent, buffer: Buffer) -> tuple[NextEdit | None, float]:
        began = time.perf_counter()
        offers = finish(predict(self._model, recent, buffer, self._checkout.project, patient=True))
        return next(iter(offers), None), (time.perf_counter() - began) * 1000


def _is_on(offer: NextEdit, line: int) -> bool:
    """Whole lines that go end at the start of one that stays."""
    return offer.start[0] == line or offer.start < (line, 0) < offer.end


def table(summary: dict[str, Any]) -> str:
    def share(title: str, part: str, whole: str) -> str:
        percent = f"{summary[part] / summary[whole]:.0%}" if summary[whole] else "-"
        return f"{title:<30}{percent:>5}  {summary[part]:,} of {summary[whole]:,}"

    def time_taken(name: str) -> str:
        return f"{'Time to an offer, p50':<28}" + (
            "-" if summary[name] is None else f"{summary[name]:.0f} ms"
        ).rjust(7)

    return "\n".join(
        [
            f"Files replayed: {summary['files']:,}. Commits: {summary['commits']:,}.",
            share("Offers that are exactly right", "right", "offers"),
            share("  of those in other files", "other_file_right", "other_file_offers"),
            share("Repeats found", "repeats_found", "repeats"),
            share("All following edits found", "found", "edits"),
            time_taken("ms_p50"),
            "With the cursor on the line that changes next:",
            share("Offered exactly", "changing_right", "changing_lines"),
            share("Offers there that are right", "changing_right", "changing_offers"),
            share("Offers on a line that stays", "staying_offers", "staying_lines"),
            time_taken("cursor_ms_p50"),
            "With `midfill next --write`:",
            share("Finished commits altered", "finished_altered", "finished"),
            share("  with anything listed", "finished_listed", "finished"),
            share("Half-made renames ended", "half_made_ended", "half_made"),
            share("  with a wrong word written", "half_made_harmed", "half_made"),
        ]
    )
