"""python -m benchmarks.speed FOLDER... --llama-server PATH

Runs the typing of `midfill bench` and some whole lines, and then the peer and the references on the same.
"""

import argparse
import shutil
import statistics
import tempfile
from pathlib import Path

from benchmarks.speed import lines, peer, references
from engine.backends.native import team
from engine.backends.pytorch import devices
from infill.models.causal.model import CausalModel
from infill.models.loading import QUICK, load_model
from midfill.bench.figures import Row, table
from midfill.bench.replay import ALONG
from midfill.cli import bench

parser = argparse.ArgumentParser(description=__doc__)
bench.add_arguments(parser)
parser.add_argument("--llama-server", default=shutil.which("llama-server"), metavar="PATH")
parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the peer's converted weights here")
args = parser.parse_args()

report, samples = bench.measure_typing(args, bench.choose_lines(args, "automatic"))
print(bench.describe(report), end="\n\n", flush=True)

model = load_model(QUICK, device=args.device, threads=args.threads)
assert isinstance(model, CausalModel)
tasks = bench.choose_lines(args, "line")
whole, context_tokens = lines.time_lines(model, tasks)
print(
    f"Whole lines, after {context_tokens} tokens of context\n{table(lines.rows(whole))}",
    end="\n\n",
    flush=True,
)
samples += whole[lines.EVERYTHING]
shown = [each for each in samples if each.suggestion and each.case != ALONG]
ours = {case: statistics.median(s.ms for s in shown if s.case == case) for case in {s.case: 0 for s in shown}}

if args.llama_server:
    rows: list[Row] = []
    with tempfile.TemporaryDirectory() as temporary:
        for flags in peer.TUNINGS:
            with peer.llama_cpp(
                args.keep or Path(temporary), team.threads(), args.llama_server, flags
            ) as generate:
                timed = peer.time_peer(generate, samples, context_tokens)
            for case, ms in ours.items():
                p50 = statistics.median(each for kind, each in timed if kind == case)
                rows.append(
                    {
                        "llama.cpp": flags,
                        "case": case,
                        "p50_ms": round(p50, 1),
                        "Midfill to it": round(ms / p50, 2),
                    }
                )
    print(table(rows), end="\n\n", flush=True)

devices.set_up("cpu")
yardstick = references.modernbert_pass_ms()
print(f"One fp32 ModernBERT pass over 256 tokens: {yardstick:.0f} ms")
print(*(f"  {case}: {ms / yardstick:.2f} of it" for case, ms in ours.items()), sep="\n")
agreeing, count = references.int8_agreement(QUICK, [task.prefix for task in tasks[:8]])
print(f"int8 picks fp32's top token at {agreeing / count:.1%} of {count} places")
