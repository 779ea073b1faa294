"""python -m benchmarks.speed FOLDER... [--llama-server PATH]

Runs the typing of `midfill bench`, and then the peer and the references on the same requests.
"""

import argparse
import shutil
import statistics
import tempfile
from pathlib import Path

import torch

from benchmarks.speed import peer, references
from engine.backends.pytorch import devices
from engine.checkpoints import download
from infill.models.local.effort import BUDGETS
from infill.models.local.model import LocalModel
from midfill.bench.figures import percentile, table
from midfill.bench.replay import ALONG, CASES, SAME_LINE
from midfill.cli import bench

PLAIN_LOOPS = 9

parser = argparse.ArgumentParser(description=__doc__)
bench.add_arguments(parser)
parser.add_argument("--llama-server", default=shutil.which("llama-server"), metavar="PATH")
parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the peer's converted weights here")
args = parser.parse_args()

report, samples = bench.measure_typing(args, bench.choose_lines(args, "automatic"))
print(bench.describe(report), end="\n\n", flush=True)
ours = {row["case"]: row["p50_ms"] for row in report["typing"]}
device, context_tokens = devices.prepare(args.device, args.threads, 0), BUDGETS[args.effort].context_tokens
threads, checkpoint = torch.get_num_threads(), download.fetch(args.model, lambda *_: None)

with tempfile.TemporaryDirectory() as temporary:
    folder, rows = args.keep or Path(temporary), []
    peers = {"llama.cpp": peer.llama_cpp(folder, threads, args.llama_server)} if args.llama_server else {}
    for name, running in {**peers, "CTranslate2": peer.ctranslate2(folder, threads)}.items():
        with running as generate:
            timed = peer.time_peer(generate, samples, context_tokens)
        for case in (case for case in CASES if case != ALONG and ours.get(case)):
            times = [ms for kind, ms in timed if kind == case]
            p50, p95 = percentile(times, 0.5), percentile(times, 0.95)
            ratio = p50 and round(ours[case] / p50, 2)
            rows.append(
                {"peer": name, "case": case, "p50_ms": p50, "p95_ms": p95, "Midfill's p50 to it": ratio}
            )
print(table(rows), end="\n\n", flush=True)

plain = references.Transformers(checkpoint)
yardstick = plain.one_pass_ms()
print(f"One fp32 pass over 256 tokens: {yardstick:.0f} ms")
print(*(f"  {case}: {ms / yardstick:.2f} of it" for case, ms in ours.items() if ms), sep="\n")
edits = [sample for sample in samples if sample.case == SAME_LINE and sample.tokens][:PLAIN_LOOPS]
loop = statistics.median(plain.loop_ms(sample, context_tokens) for sample in edits)
tuned = statistics.median(sample.ms for sample in edits)
print(f"The plain loop on {len(edits)} edits: {loop:.0f} ms against {tuned:.0f}, {loop / tuned:.1f} times")

model = LocalModel(checkpoint, args.adapter, device)
context = model.vocabulary.encode(Path(peer.__file__).read_text())[:context_tokens]
for size in (5, 15, 30):
    whole, floor = references.pass_and_floor_ms(model, context, size)
    print(f"A pass of {size} rows: {whole:.1f} ms, its floor {floor:.1f} ms, {whole / floor:.2f} times")
