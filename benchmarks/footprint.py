"""How light Midfill is beside an editor: its start, its memory in several windows, and a busy machine.

    python -m benchmarks.footprint FOLDER... [the options of midfill bench] [--only PART]

Memory is the proportional set size, which Linux alone reports. The start needs transformers, to compare with.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path

import psutil

from midfill.bench import replay
from midfill.bench.figures import percentile
from midfill.cli import bench

_RUNS = 3
_WINDOWS = 3


def start(args: argparse.Namespace) -> str:
    def seconds(command: Sequence[object]) -> tuple[float, float]:
        began, used = time.perf_counter(), sum(os.times()[2:4])
        subprocess.run([*map(str, command)], check=True, capture_output=True)
        return time.perf_counter() - began, sum(os.times()[2:4]) - used

    with tempfile.TemporaryDirectory() as folder:
        (source := Path(folder, "area.py")).write_text("def area(width, height):\n    return <FILL>\n")
        fill = [Path(sys.executable).with_name("midfill"), "fill", source, "--effort", "fast"]
        commands = (
            [*fill, "--model", args.model],
            [sys.executable, "-c", "from transformers import LlamaForCausalLM"],
        )
        seconds(commands[0])  # converts the weights
        runs = [[seconds(command) for command in commands] for _ in range(_RUNS)]
    ours, theirs = ([*map(statistics.median, zip(*times, strict=True))] for times in zip(*runs, strict=True))
    return (
        f"a cold process to its first fill: {ours[0]:.2f} s, {ours[0] / theirs[0]:.2f} of importing "
        f"transformers' Llama; in CPU time {ours[1]:.2f} s, {ours[1] / theirs[1]:.2f} of it"
    )


def memory(args: argparse.Namespace) -> str:
    tasks, servers, totals = bench.choose_lines(args, "automatic"), [], []
    with ExitStack() as running:
        for _ in range(_WINDOWS):
            servers.append(server := running.enter_context(_server(args)))
            for task in tasks:
                list(server.replay(task))
            totals.append(sum(each.process.memory_full_info().pss for each in servers) / 1e6)
    return (
        f"one server: {totals[0]:.0f} MB, at most {servers[0].peak_mb:.0f} resident while typing; "
        f"{_WINDOWS} servers: {totals[-1]:.0f} MB, {totals[-1] / totals[0]:.2f} times"
    )


def busy(args: argparse.Namespace) -> str:
    tasks = bench.choose_lines(args, "automatic")

    def typed(loops: int) -> tuple[float, float]:
        """The p95 on the same line, and the server's CPU seconds a request."""
        # With a deadline, what a fresh cursor left unread would count against the next key.
        with _server(args, deadlineMs=0) as server, ExitStack() as running:
            for _ in range(loops):
                loop = running.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
                running.callback(loop.kill)
            used = sum(server.process.cpu_times()[:2])
            samples = [sample for task in tasks for sample in server.replay(task)]
            used = sum(server.process.cpu_times()[:2]) - used
        times = [sample.ms for sample in samples if sample.case == replay.SAME_LINE]
        return percentile(times, 0.95) or float("nan"), used / len(samples)

    (idle, each), (loaded, _) = typed(0), typed(len(psutil.Process().cpu_affinity()))
    return (
        f"same line, p95: {idle:.0f} ms idle, {loaded:.0f} with every core busy, {loaded / idle:.1f} times; "
        f"{100 * each:.1f} CPU seconds for 100 keys, fresh cursors among them"
    )


def _server(args: argparse.Namespace, **settings: object) -> AbstractContextManager[replay.Session]:
    return replay.session(args.folders, bench.server_settings(args) | settings)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start, memory, busy)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    bench.add_arguments(parser)
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else parts:
        print(parts[name](arguments), flush=True)
