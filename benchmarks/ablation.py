"""What each part of a local model gives: `midfill eval` with some parts switched off.

python -m benchmarks.ablation --without PART,... REPO... --commits N
python -m benchmarks.ablation --without PART,... TASKS --execute
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce

from infill.models.local.config import DecodingConfig
from infill.models.local.model import LocalModel
from infill.models.local.rules import RULES
from midfill.cli import evaluate, options, replay


def _without_rule(name: str, config: DecodingConfig) -> DecodingConfig:
    return replace(config, rules=config.rules - {name})


PARTS: dict[str, Callable[[DecodingConfig], DecodingConfig]] = {
    "masks": lambda config: replace(config, masks=0),
    "copies": lambda config: replace(config, copies=False),
    "below": lambda config: replace(config, below=False),
    "verifier": lambda config: replace(config, verifier_tokens=0),
    "ranking": lambda config: replace(config, judged=0),
    "diversity": lambda config: replace(config, diversity=0),
    "nesting": lambda config: replace(config, nesting=False),
    "sketches": lambda config: replace(config, sketches=False),
    "blocks": lambda config: replace(config, blocks=False),
    "repair": lambda config: replace(config, repairs=0),
    **{name: partial(_without_rule, name) for name in RULES},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    evaluate.add_arguments(parser)
    parser.add_argument("--without", default="", metavar="PART,...", help=", ".join(PARTS))
    args = parser.parse_args()
    off = [*filter(None, args.without.split(","))]
    completer = options.load_completer(args)
    model = completer.pipeline.model
    if not set(off) <= PARTS.keys() or not isinstance(model, LocalModel):
        parser.error("--without takes the parts that --help lists, and needs a local --model")
    model.adjust = lambda config: reduce(lambda each, name: PARTS[name](each), off, config)
    description = f"{completer.description}, without: {', '.join(off) or 'nothing'}"
    if args.commits:
        replay.retype(args, replay.load_runs(args), completer.complete, description, completer.prepare)
    else:
        keywords = {**options.request_options(args), "min_confidence": args.min_confidence}
        evaluate.evaluate(args, evaluate.load_tasks(args), completer.complete, description, keywords)


if __name__ == "__main__":
    main()
