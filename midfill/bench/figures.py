"""From timings to the figures that are reported."""

import platform
import statistics
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import psutil
from tabulate import tabulate

from engine.steps import in_turn
from infill.request import Request
from midfill.bench.replay import CASES, Sample

if TYPE_CHECKING:
    from infill.completer import Completer

Figures = dict[str, object]


def hardware() -> str:
    name = platform.processor() or platform.machine()
    with suppress(OSError, IndexError):
        name = Path("/proc/cpuinfo").read_text().split("model name\t: ")[1].partition("\n")[0]
    return f"{name}, {psutil.cpu_count(logical=False)} cores, {platform.system()} {platform.machine()}"


def percentile(values: Sequence[float], share: float) -> float | None:
    return round(sorted(values)[min(len(values) - 1, int(share * len(values)))], 1) if values else None


def latencies(samples: Sequence[Sample]) -> list[Figures]:
    """Only requests that return a suggestion count, but for the last column."""
    rows: list[Figures] = []
    for case in CASES:
        asked = [sample for sample in samples if sample.case == case]
        shown = [sample for sample in asked if sample.suggestion]
        passes, times = sum(sample.passes for sample in shown), [sample.ms for sample in shown]
        row: Figures = {"case": case, "requests": len(asked), "shown": len(shown)}
        row |= {"p50_ms": percentile(times, 0.5), "p95_ms": percentile(times, 0.95)}
        row |= {
            "passes": round(passes / len(shown), 1) if shown else None,
            "tokens_a_pass": round(sum(sample.tokens for sample in shown) / passes, 2) if passes else None,
            "silent_p50_ms": percentile([sample.ms for sample in asked if not sample.suggestion], 0.5),
        }
        rows += [row] if asked else []
    return rows


def throughput(completer: "Completer", requests: Sequence[Request], together: int) -> Figures:
    """Returned tokens for each second of the whole job, in which every request brings a new context."""
    began = time.perf_counter()
    results = list(in_turn(map(completer.begin, requests), together))
    seconds = time.perf_counter() - began
    return {
        "together": together,
        "requests": len(results),
        "tokens_a_second": round(sum(result.tokens for result in results) / seconds, 1),
        "context_tokens": round(statistics.mean(result.context_tokens for result in results)),
        "output_tokens": round(statistics.mean(result.tokens for result in results), 1),
        "passes": round(statistics.mean(result.passes for result in results), 1),
    }


def table(rows: Sequence[Figures]) -> str:
    titles = {name: name.replace("_", " ") for name in rows[0]}
    return tabulate(rows, titles, "plain", missingval="-")
