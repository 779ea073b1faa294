"""`midfill models`: what `--model` can name."""

import argparse

from tabulate import tabulate

from engine.checkpoints import download
from engine.checkpoints.families import PRESETS
from infill.models.loading import BETTER, DEFAULT_MODEL, LARGEST, QUICK
from midfill.cli.terminal import Exit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Uses no network."


def run(args: argparse.Namespace) -> int:
    rows = [("name", "size", "licence", "run on real weights", "downloaded", "source")]
    for name, preset in PRESETS.items():
        tried, here = ("yes" if fact else "no" for fact in (preset.revision, download.cached(name)))
        rows.append((name, preset.parameters, preset.licence, tried, here, preset.repo))
    rows.append(("mercury", "-", "-", "no", "-", "a server at INCEPTION_BASE_URL; your code is sent there"))
    print(tabulate(rows, tablefmt="plain"))
    print(f"\nThe default, {DEFAULT_MODEL}, is {QUICK} while typing, verified by {BETTER}, which also fills")
    print(f"what you wait for. {LARGEST} is the same with a larger verifier.")
    print("Also: a Hugging Face id or a folder of these families, PRESET=FOLDER, or a server's URL.")
    return Exit.DONE
