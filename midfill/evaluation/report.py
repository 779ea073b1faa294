"""Outcomes summed up by kind and language, with 95% intervals, as data or as tables."""

import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from tabulate import tabulate

from midfill.evaluation.runner import TaskResult

_Z = statistics.NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    n: int


@dataclass(frozen=True)
class Row:
    """A figure is None where no task measures it."""

    kind: str
    language: str
    tasks: int
    pass_at_1: Estimate | None
    exact: Estimate | None
    parses: Estimate | None
    """Of the completions that are not empty."""
    empty: Estimate | None
    shown: Estimate | None
    right_when_shown: Estimate | None
    right_characters: Estimate | None
    """For each cursor, whether or not anything was shown there."""
    mean_passes: float
    tokens_per_pass: float | None
    median_ms: float
    p95_ms: float


def share(flags: Sequence[bool]) -> Estimate | None:
    """Wilson's interval, which stays honest near 0% and for few tasks."""
    if not (n := len(flags)):
        return None
    rate = sum(flags) / n
    scale = 1 + _Z**2 / n
    middle = (rate + _Z**2 / (2 * n)) / scale
    reach = _Z * math.sqrt(rate * (1 - rate) / n + _Z**2 / (4 * n**2)) / scale
    return Estimate(rate, max(0.0, middle - reach), min(1.0, middle + reach), n)


def mean(counts: Sequence[int]) -> Estimate | None:
    if not (n := len(counts)):
        return None
    value = statistics.fmean(counts)
    reach = _Z * statistics.stdev(counts) / math.sqrt(n) if n > 1 else 0.0
    return Estimate(value, max(0.0, value - reach), value + reach, n)


def summarise(outcomes: Iterable[TaskResult]) -> list[Row]:
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[outcome.task.kind, outcome.task.language].append(outcome)
    return [_row(kind, language, group) for (kind, language), group in groups.items()]


def _row(kind: str, language: str, outcomes: list[TaskResult]) -> Row:
    asked = [outcome for outcome in outcomes if not outcome.task.automatic]
    automatic = [outcome for outcome in outcomes if outcome.task.automatic]
    passes = sum(outcome.result.passes for outcome in outcomes)
    times = sorted(outcome.ms for outcome in outcomes)
    return Row(
        kind,
        language,
        len(outcomes),
        pass_at_1=share([each.verdict == "passed" for each in outcomes if each.verdict]),
        exact=share([each.exact for each in asked]),
        parses=share([each.parses for each in asked if each.parses is not None]),
        empty=share([not each.result.completion for each in asked]),
        shown=share([each.shown for each in automatic]),
        right_when_shown=share([each.right for each in automatic if each.shown]),
        right_characters=mean([len(each.result.completion) * each.right for each in automatic]),
        mean_passes=passes / len(outcomes),
        tokens_per_pass=sum(each.result.tokens for each in outcomes) / passes if passes else None,
        median_ms=statistics.median(times),
        p95_ms=times[math.ceil(0.95 * len(times)) - 1],
    )


def interval(estimate: Estimate | None) -> str:
    return f"{estimate.value:.1%} ({estimate.low * 100:.0f}-{estimate.high * 100:.0f})" if estimate else ""


def _percent(estimate: Estimate | None) -> str:
    return f"{estimate.value:.1%}" if estimate else ""


def _amount(estimate: Estimate | None) -> str:
    return f"{estimate.value:.1f} ({estimate.low:.1f}-{estimate.high:.1f})" if estimate else ""


_COLUMNS: dict[str, Callable[[Row], str]] = {
    "kind": lambda row: row.kind,
    "language": lambda row: row.language,
    "n": lambda row: str(row.tasks),
    "pass@1": lambda row: interval(row.pass_at_1),
    "exact": lambda row: interval(row.exact),
    "parses": lambda row: _percent(row.parses),
    "empty": lambda row: _percent(row.empty),
    "shown": lambda row: interval(row.shown),
    "right if shown": lambda row: interval(row.right_when_shown),
    "right chars": lambda row: _amount(row.right_characters),
    "passes": lambda row: f"{row.mean_passes:.1f}",
    "tok/pass": lambda row: "" if row.tokens_per_pass is None else f"{row.tokens_per_pass:.2f}",
    "ms p50/p95": lambda row: f"{row.median_ms:.0f}/{row.p95_ms:.0f}",
}


def tables(rows: Sequence[Row]) -> str:
    """Automatic suggestions are judged differently, so they get a table of their own."""
    groups = ([row for row in rows if not row.shown], [row for row in rows if row.shown])
    return "\n\n".join([*(_table(group) for group in groups if group), "In brackets: 95% intervals."])


def _table(rows: Sequence[Row]) -> str:
    return aligned({title: [*map(cell, rows)] for title, cell in _COLUMNS.items()}, labels=2)


def aligned(table: Mapping[str, Sequence[str]], labels: int) -> str:
    """Columns by their titles. The first are `labels`, and the others figures. An empty one is left out."""
    columns = {title: [cell or "-" for cell in cells] for title, cells in table.items() if any(cells)}
    sides = ["left" if position < labels else "right" for position in range(len(columns))]
    return tabulate(columns, "keys", "plain", disable_numparse=True, colalign=sides)
