"""Plots quality against latency, from reports of `midfill eval --json --execute` on the same tasks."""

import argparse
import json
from pathlib import Path

from matplotlib.figure import Figure

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("reports", nargs="+", type=Path, help="each is labelled with its file's name")
parser.add_argument("-o", "--output", required=True, type=Path, metavar="PNG")
args = parser.parse_args()

figure = Figure(figsize=(6, 3.6), layout="constrained")
axes = figure.subplots()
for path in args.reports:
    (row,) = json.loads(path.read_bytes())["rows"]
    value, low, high = (100 * row["pass_at_1"][key] for key in ("value", "low", "high"))
    axes.errorbar(
        row["median_ms"], value, [[value - low], [high - value]], fmt="o", capsize=3, label=path.stem
    )
axes.set(xlabel="Median time for a line in a new context (ms)", ylabel="pass@1 (%), with its 95% interval")
axes.set_xlim(left=0)
axes.set_ylim(bottom=0)
axes.legend(loc="lower right")
axes.grid(alpha=0.3)
figure.savefig(args.output, dpi=110)
