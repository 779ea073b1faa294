"""python -m benchmarks.fit precedent|ranker|calibration FOLDER...

Fit them in that order, pasting each result into infill/local/fitted.py. Use no package that is evaluated on.
"""

import argparse
import pprint
from pathlib import Path

from benchmarks.fit import calibration, precedent, ranker
from benchmarks.fit.common import holes
from engine import checkpoints, devices
from infill.local.model import LocalModel

PARTS = {"precedent": precedent, "ranker": ranker, "calibration": calibration}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("part", choices=PARTS)
parser.add_argument("folders", nargs="+", type=Path)
parser.add_argument("--sample", type=int, default=30, help="holes for each language")
parser.add_argument("--python", type=int, default=300, help="holes for Python, which is half the corpus")
parser.add_argument("--adapter", default="auto")
args = parser.parse_args()

part = PARTS[args.part]
tasks = holes(args.folders, part.HOLES, args.sample, args.python)
model = LocalModel(checkpoints.fetch("base", lambda *_: None), args.adapter, devices.prepare("auto", 0, 0))
pprint.pp(part.fit([row for task in tasks for row in part.observe(model, task)]))
