"""python -m benchmarks.speed FOLDER... --llama-server PATH

Runs the typing of `midfill bench` and some whole lines, and then the peer on the same.
"""

import argparse
import shutil
import statistics
import tempfile
from pathlib import Path

from benchmarks.speed import lines, peer, precision
from infill.models.loading import BETTER, LARGEST, QUICK, load_model
from infill.models.local.model import LocalModel
from midfill.bench.figures import table
from midfill.bench.replay import ALONG, FRESH, Sample
from midfill.cli import bench

parser = argparse.ArgumentParser(description=__doc__)
bench.add_arguments(parser)
parser.add_argument("--lines", type=int, default=12, help="to type at each of --sample places")
parser.add_argument("--whole", type=int, default=80, help="whole lines to try; 0 for none")
parser.add_argument("--ways", action="store_true", help="write those again without masks, without copies")
parser.add_argument("--llama-server", default=shutil.which("llama-server"), metavar="PATH")
parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the peer's converted weights here")
args = parser.parse_args()

samples: list[Sample] = []
if args.lines:
    report, samples = bench.measure_typing(args, bench.choose_lines(args, "automatic"), args.lines)
    print(bench.describe(report), end="\n\n", flush=True)
if args.whole:
    model = load_model(args.model, adapter=args.adapter, device=args.device, threads=args.threads)
    assert isinstance(model, LocalModel)
    tasks = bench.choose_lines(argparse.Namespace(**{**vars(args), "sample": args.whole}), "line")
    whole = lines.time_lines(model, tasks, args.effort, all_ways=args.ways)
    print(f"Whole lines\n{table(lines.rows(whole))}", end="\n\n", flush=True)
    samples += whole[lines.EVERYTHING]
    if args.ways:
        agreeing, count = precision.int8_agreement(QUICK, [task.prefix for task in tasks[:8]])
        print(f"int8 picks fp32's top token at {agreeing / count:.1%} of {count} places\n")

if args.llama_server:
    alone = args.effort == "fast" or args.model == QUICK
    backbone = QUICK if alone else LARGEST if args.model == LARGEST else BETTER
    with tempfile.TemporaryDirectory() as temporary:
        best = peer.best_runs(backbone, args.keep or Path(temporary), args.llama_server, samples)
    rows = []
    for case, (theirs, flags) in best.items():
        if case not in (ALONG, FRESH):
            ours = [each.ms for each in samples if each.case == case and each.suggestion and each.tokens]
            figures = {"p50_ms": round(statistics.median(ours), 1), "llama.cpp_p50_ms": round(theirs, 1)}
            ratio = round(statistics.median(ours) / theirs, 2)
            rows.append({"case": case, "n": len(ours), **figures, "Midfill to it": ratio, "its flags": flags})
    print(f"llama.cpp on {backbone}\n{table(rows)}")
