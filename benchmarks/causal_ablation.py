"""What each part of the default model gives: `midfill eval` with some parts switched off.

    python -m benchmarks.causal_ablation --without PART,... --model smol REPO... --commits N
    python -m benchmarks.causal_ablation --without PART,... --model smol-large TASKS --execute

The released model and the plain backbone go through the same replay with `--model base`, and with
`--model smol --adapter none`.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce

from infill.models.causal.config import CausalConfig
from infill.models.causal.model import CausalModel
from infill.models.causal.rules import RULES
from midfill.cli import evaluate, options, replay


def _without_rule(name: str, config: CausalConfig) -> CausalConfig:
    return replace(config, rules=config.rules - {name})


PARTS: dict[str, Callable[[CausalConfig], CausalConfig]] = {
    "masks": lambda config: replace(config, masks=0),
    "below": lambda config: replace(config, below=False),
    "ranking": lambda config: replace(config, judged=0),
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
    if not set(off) <= PARTS.keys() or (off and not isinstance(model, CausalModel)):
        parser.error("--without takes the parts that --help lists, and needs one causal --model")
    if isinstance(model, CausalModel):
        model.adjust = lambda config: reduce(lambda each, name: PARTS[name](each), off, config)
    description = f"{completer.description}, without: {', '.join(off) or 'nothing'}"
    if args.commits:
        replay.retype(args, replay.load_runs(args), completer.complete, description)
    else:
        keywords = {**options.request_options(args), "min_confidence": args.min_confidence}
        evaluate.evaluate(args, evaluate.load_tasks(args), completer.complete, description, keywords)


if __name__ == "__main__":
    main()
