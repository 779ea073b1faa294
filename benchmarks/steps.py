"""The curve of `--steps`: exact lines against time, with the context read.

python -m benchmarks.steps PATH... [the task options of midfill eval]
"""

import argparse
import statistics
from dataclasses import replace

from infill.request import Result
from midfill.bench.figures import Figures, table
from midfill.cli import evaluate, options

STEPS = 1, 2, 4, 8, None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    evaluate.add_arguments(parser)
    parser.set_defaults(holes=["line"], effort="fast")
    args = parser.parse_args()
    completer, tasks = options.load_completer(args), evaluate.load_tasks(args)
    found: dict[int | None, list[Result]] = {steps: [] for steps in STEPS}
    for task in tasks:
        request = task.request({"effort": args.effort})
        completer.prepare(request)
        for steps, results in found.items():
            results.append(completer.complete(replace(request, steps=steps)))
    rows: list[Figures] = [
        {
            "steps": steps or "no limit",
            "lines": len(tasks),
            "filled": sum(bool(each.completion) for each in results),
            "exact": sum(
                r.completion.strip() == t.answer.strip() for r, t in zip(results, tasks, strict=True)
            ),
            "mean_passes": round(statistics.fmean(each.passes for each in results), 1),
            "p50_ms": round(statistics.median(each.ms for each in results)),
        }
        for steps, results in found.items()
    ]
    print(table(rows))


if __name__ == "__main__":
    main()
