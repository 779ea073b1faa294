"""Whether latency depends on the size of the file or of the workspace.

The same lines are typed in each setting. FOLDER's Python files are the padding, copied as often as needed.
"""

import argparse
import ast
import statistics
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from midfill.bench import replay
from midfill.bench.figures import table
from midfill.evaluation.holes import make_holes
from midfill.evaluation.task import Task

LINES, FILES = (200, 20_000), (1_000, 10_000)


def statements(text: str) -> Iterator[tuple[int, int]]:
    """The rows of each top-level statement."""
    for node in ast.parse(text).body:
        decorators = getattr(node, "decorator_list", [])
        yield min(each.lineno for each in (node, *decorators)) - 1, node.end_lineno or node.lineno


def resized(task: Task, padding: Sequence[str], lines: int) -> Task | None:
    """The statement that holds the cursor, with the same padding next to it whatever the size."""
    row, rows = task.prefix.count("\n"), (task.prefix + task.answer + task.suffix).split("\n")
    first, stop = next(span for span in statements("\n".join(rows)) if span[0] <= row < span[1])
    if stop - first > LINES[0] // 2:
        return None
    sides: list[list[str]] = [[], []]
    for number, block in enumerate(cycle(padding)):
        lines -= block.count("\n")
        if lines < stop - first:
            break
        sides[number % 2].append(block)
    prefix = "".join(reversed(sides[0])) + "\n".join(task.prefix.split("\n")[first:])
    suffix = "\n".join([*task.suffix.split("\n")[: stop - row], "\n\n"]) + "".join(sides[1])
    return replace(task, prefix=prefix, suffix=suffix)


def medians(root: Path, tasks: Sequence[Task], name: str) -> dict[str, object]:
    """Over all requests, shown or not, so that every setting counts the same ones."""
    with replay.session([root], {}) as server:
        samples = [
            sample for task in tasks for sample in server.replay(replace(task, path=str(root / "open.py")))
        ]
    found = {case: [sample.ms for sample in samples if sample.case == case] for case in replay.CASES[:2]}
    times = {f"{case} p50 ms": round(statistics.median(ms)) for case, ms in found.items()}
    return {"setting": name, **times, "peak MB": round(server.peak_mb)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sample", type=int, default=12)
    args = parser.parse_args()
    texts = [path.read_text("utf-8") for path in sorted(args.folder.rglob("*.py"))]
    split = [(text.split("\n"), text) for text in texts[:200]]
    padding = [
        "\n".join(rows[a:b]) + "\n\n\n" for rows, text in split for a, b in statements(text) if 4 < b - a < 25
    ]
    holes = make_holes([args.folder], kinds=["automatic"], languages=["python"], sample=200, project=False)
    chosen = [*islice((task for task in holes if resized(task, padding, LINES[0])), args.sample)]
    sized = {lines: [found for task in chosen if (found := resized(task, padding, lines))] for lines in LINES}
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)
        rows = [medians(root, sized[lines], f"{lines:,} lines") for lines in LINES]
        for files in FILES:
            for number, text in zip(range(files), cycle(texts)):
                (folder := root / f"package_{number // 100}").mkdir(exist_ok=True)
                (folder / f"module_{number}.py").write_text(f"# {number}\n{text}", "utf-8")
            rows.append(medians(root, sized[LINES[0]], f"{files:,} files"))
    print(table(rows))


if __name__ == "__main__":
    main()
