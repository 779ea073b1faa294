"""Retyped runs summed up, as data or as a table."""

import random
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from midfill.evaluation.report import Estimate, aligned, interval
from midfill.evaluation.retyping import Retyped

_RESAMPLES = 1000


@dataclass(frozen=True)
class Savings:
    language: str
    runs: int
    characters: int
    net: Estimate
    """(characters accepted - Tabs, those that leave a stop too - distinct suggestions shown) / characters"""
    saved: float
    """The same, if reading cost nothing."""
    characters_a_tab: float | None
    right: float | None
    wrong_a_line: float
    several_lines: int
    """How many accepted suggestions had them."""
    median_ms: float
    net_at_three: float
    """As `net`, if reading cost three keys."""
    whole_lines: float | None


def summarise(runs: Sequence[Retyped]) -> list[Savings]:
    languages = sorted({run.language for run in runs})
    groups = (
        {name: [run for run in runs if run.language == name] for name in languages} if languages[1:] else {}
    )
    return [_savings(name, group) for name, group in {**groups, "all": runs}.items()]


def _net(runs: Sequence[Retyped]) -> float:
    return sum(run.accepted - run.tabs - run.stops - len(run.offers) for run in runs) / sum(
        run.characters for run in runs
    )


def _savings(language: str, runs: Sequence[Retyped]) -> Savings:
    rng = random.Random(0)
    # Keys of one run are not independent, so the interval comes from drawing whole runs again.
    spread = sorted(_net(rng.choices(runs, k=len(runs))) for _ in range(_RESAMPLES))
    offers = [offer for run in runs for offer in run.offers]
    characters, accepted = sum(run.characters for run in runs), sum(run.accepted for run in runs)
    tabs = sum(run.tabs for run in runs)
    saved = accepted - tabs - sum(run.stops for run in runs)
    long_lines = sum(run.long_lines for run in runs)
    return Savings(
        language,
        len(runs),
        characters,
        Estimate(_net(runs), spread[_RESAMPLES // 40], spread[-_RESAMPLES // 40], len(runs)),
        saved / characters,
        accepted / tabs if tabs else None,
        tabs / len(offers) if offers else None,
        (len(offers) - tabs) / sum(run.lines for run in runs),
        sum(offer.right and "\n" in offer.text for offer in offers),
        statistics.median(ms for run in runs for ms in run.ms),
        (saved - 3 * len(offers)) / characters,
        sum(run.whole_lines for run in runs) / long_lines if long_lines else None,
    )


def table(rows: Sequence[Savings]) -> str:
    columns = {
        "language": [row.language for row in rows],
        "commits": [str(row.runs) for row in rows],
        "characters": [str(row.characters) for row in rows],
        "net keys saved": [interval(row.net) for row in rows],
        "at 3 keys": [f"{row.net_at_three:.1%}" for row in rows],
        "keys saved": [f"{row.saved:.1%}" for row in rows],
        "characters a Tab": [f"{row.characters_a_tab:.1f}" if row.characters_a_tab else "" for row in rows],
        "right": ["" if row.right is None else f"{row.right:.1%}" for row in rows],
        "whole lines": ["" if row.whole_lines is None else f"{row.whole_lines:.1%}" for row in rows],
        "wrong a line": [f"{row.wrong_a_line:.1f}" for row in rows],
        "ms p50": [f"{row.median_ms:.0f}" for row in rows],
    }
    note = "Net: reading a suggestion costs a key (or 3), and Tab costs one. In brackets: the 95% interval."
    return f"{aligned(columns, labels=1)}\n\n{note}"
