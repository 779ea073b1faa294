"""Confidence against the share that is exactly right, in fifths of the results of `midfill eval -o`."""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np


def judged(path: Path) -> Iterator[tuple[str, float, bool]]:
    for record in map(json.loads, path.read_text("utf-8").splitlines()):
        for offer in record.get("offers", ()):
            yield "retyped", offer["confidence"], offer["right"]
        if record.get("confidence") is not None and record["kind"] != "automatic":
            for group in ("all fills", record["kind"]):
                yield group, record["confidence"], record["exact"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", type=Path)
    groups = defaultdict(list)
    for path in parser.parse_args().results:
        for group, confidence, right in judged(path):
            groups[group].append((confidence, right))
    print("| | n | mean confidence, and the share that is right, in each fifth |")
    for group, pairs in groups.items():
        fifths = np.array_split(np.array(sorted(pairs, key=lambda pair: pair[0])), 5)
        cells = (f"{each[:, 0].mean():.0%}, {each[:, 1].mean():.0%}" for each in fifths if len(each))
        print(f"| {group} | {len(pairs)} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
