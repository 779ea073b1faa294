"""How much of a missing line the project's snippets hold, source by source. No model is involved.

python -m benchmarks.retrieval FOLDER... [--sample N] [--seed N]

The figures in docs/context.md come from CORPUS/train, with the repository on PYTHONPATH. The weights of the
search were chosen on other cursors there. The measure counts text to copy, not what a definition teaches.

python -m benchmarks.retrieval --seed 1 werkzeug scrapy beets pypdf celery mongoose knex tiptap-core mongodb
    golang-github-spf13-cobra-dev golang-github-yuin-goldmark-dev librust-petgraph-dev librust-toml-edit-dev
    zxing commons-io tmux c-ares leveldb box2d
"""

import argparse
import re
import statistics
import time
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import psutil

from infill import Snippet
from infill.project import Project
from infill.project.near_lines import NearLines, Sides
from midfill.evaluation.holes import make_holes
from midfill.evaluation.task import Task

_TOKEN = re.compile(r"\w+|\S")


def trigrams(line: str) -> list[tuple[str, str, str]]:
    tokens = ["", "", *_TOKEN.findall(line)]
    return list(zip(tokens, tokens[1:], tokens[2:], strict=False))


def coverage(task: Task, snippets: Iterable[Snippet]) -> tuple[bool, float]:
    """Whether the snippets or the nearby lines hold the true line, and what share of its trigrams."""
    sides = Sides.between(task.prefix, task.suffix)
    near = NearLines.of(sides)
    lines = [*near.above, *near.below, *(line for each in snippets for line in each.text.split("\n"))]
    known = {trigram for line in lines for trigram in trigrams(line)}
    true_line = sides.typed + task.answer
    missing = trigrams(true_line)[-len(_TOKEN.findall(task.answer)) :]
    return true_line.strip() in map(str.strip, lines), sum(each in known for each in missing) / len(missing)


def of_kinds(snippets: Iterable[Snippet], *kinds: str) -> list[Snippet]:
    return [each for each in snippets if each.kind in kinds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--sample", type=int, default=50, help="cursors in each folder and language")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    scores = defaultdict(list)
    times = defaultdict(list)
    for folder in args.folders:
        project, alone = Project([folder]), Project([])
        memory, start = psutil.Process().memory_info().rss, time.thread_time()
        project.index()
        seconds, memory = time.thread_time() - start, psutil.Process().memory_info().rss - memory
        print(f"{folder}: indexed in {seconds:.1f} s of CPU, {memory / 2**20:+.0f} MiB")
        for task in make_holes([folder], kinds=["rest"], sample=args.sample, seed=args.seed, project=False):
            line_start = task.prefix[: task.prefix.rfind("\n") + 1]
            found = []
            keys = {
                "a new line": line_start,
                "half a line": task.prefix,
                "a key": task.prefix + task.answer[0],
            }
            for moment, prefix in keys.items():
                start = time.thread_time()
                found.append(project.related(task.path, prefix, task.suffix, task.language))
                times[moment].append((time.thread_time() - start) * 1000)
            untyped, everything, _ = found
            for name, snippets in {
                "no snippets": (),
                "the first two similar ones": of_kinds(everything, "similar")[:2],
                "the similar ones": of_kinds(everything, "similar"),
                "those and the definitions": of_kinds(everything, "similar", "definition"),
                "all snippets": everything,
                "all, from the same file only": alone.related(
                    task.path, task.prefix, task.suffix, task.language
                ),
                "all, without the typed text": untyped,
            }.items():
                scores[name].append(coverage(task, snippets))
    print(f"\n{len(scores['no snippets'])} cursors{'true line':>29}{'trigrams':>10}")
    for name, pairs in scores.items():
        lines, shares = zip(*pairs, strict=True)
        print(f"{name:30}{statistics.fmean(lines):10.1%}{statistics.fmean(shares):10.1%}")
    for moment, ms in times.items():
        print(f"search after {moment}: median {statistics.median(ms):.2f} ms of CPU, longest {max(ms):.1f}")


if __name__ == "__main__":
    main()
