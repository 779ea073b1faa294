"""python -m benchmarks.fit copy_prior|calibration FOLDER...

Fit them in that order. Each goes into infill/models/local/fitted.json. Use no package that is evaluated on.
"""

import argparse
import json
from pathlib import Path

from benchmarks.fit import calibration, copy_prior
from benchmarks.fit.common import holes
from engine.backends import devices
from engine.checkpoints import download
from infill.models.local import fitted
from infill.models.local.model import LocalModel

PARTS = {"copy_prior": copy_prior, "calibration": calibration}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("part", choices=PARTS)
parser.add_argument("folders", nargs="+", type=Path)
parser.add_argument("--sample", type=int, default=50, help="holes for each language")
parser.add_argument(
    "--alone", type=int, default=400, help="holes in a Python function with nothing around it"
)
parser.add_argument("--adapter", default="auto")
args = parser.parse_args()

part = PARTS[args.part]
tasks = holes(args.folders, part.HOLES, args.sample, args.alone)
checkpoint, device = download.fetch("base", lambda *_: None), devices.choose("auto", 0)
model = LocalModel(checkpoint, args.adapter, device)
found = part.fit([row for task in tasks for row in part.observe(model, task)])
numbers = {**json.loads(fitted.PATH.read_bytes()), args.part: found}
fitted.PATH.write_text(
    "{\n" + ",\n".join(f'"{name}": {json.dumps(numbers[name])}' for name in PARTS) + "\n}\n"
)
