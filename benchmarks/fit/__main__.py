"""Fits the small models around the network, and writes them into infill/models/local/fitted.json.

Fit `copy` and then `heads`, on git repositories, and `fills` on folders. Use none that is reported on.
"""

import argparse
import json
import pickle
import random
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from benchmarks.fit.choices import Choice, Weights, fit, yes_or_no
from benchmarks.fit.holes import holes
from engine.backends.interface import Probabilities
from engine.decoding.canvas import Ask
from engine.steps import finish
from infill.cleanup.vetting import Site
from infill.models.context import gather
from infill.models.interface import Candidate, Control
from infill.models.loading import load_model
from infill.models.local import ranking
from infill.models.local.canonical import canonical
from infill.models.local.copy_prior import Matches
from infill.models.local.fitted import BIAS, PATH, Features, FittedModel
from infill.models.local.model import LocalModel
from infill.request import Request, Suggestion
from infill.suggesting.pipeline import Pipeline
from infill.suggesting.stops import with_stand_ins, without_stand_ins
from infill.syntax import Parsers
from midfill.evaluation import sketches
from midfill.evaluation.commits import Repository
from midfill.evaluation.retyping import Run, Typist, runs
from midfill.training.corpus import find, functions_in

T = TypeVar("T")
Observed = tuple[str, Sequence[Candidate], Features]
_LOW_GATE = 0.3
_PLAIN_RANKING = {
    "denoiser": [0.5],
    "backbone": [0.5],
    "below near": [1.0],
    "below far": [1.0],
    "one line": [-4.0],
    "undefined names": [-3.0],
    "unused names": [-1.5],
}
_TYPING = Control("balanced", None, None, _LOW_GATE, lambda _: None, lambda _: False, bool, bool)


def typists(args: argparse.Namespace, seed: int) -> Iterator[tuple[Run, Typist]]:
    for path in args.inputs:
        repository = Repository(path)
        with repository.checkout() as checkout:
            for run in runs(repository, args.sample, seed, args.skip):
                yield run, Typist(run, checkout, {"min_confidence": _LOW_GATE})


def copy(model: LocalModel, args: argparse.Namespace) -> dict[str, Weights]:
    """By the likelihood of the true tokens, in short files too, where there is little to copy."""
    choices = [
        choice
        for run, typist in typists(args, seed=1)
        for choice in next_tokens(model, run.text, typist.request)
    ]
    return {"copy prior": fit_copy(_kept(choices, args) + alone(model, args.alone, 2 * args.sample))}


def fit_copy(choices: list[Choice]) -> Weights:
    blocks = [choices[at : at + 50] for at in range(0, len(choices), 50)]
    random.Random(0).shuffle(blocks)
    return fit([choice for block in blocks for choice in block], hidden=8, pull=3)


def alone(model: LocalModel, folders: Sequence[Path], count: int) -> list[Choice]:
    """In the last lines of functions that stand alone."""
    functions = functions_in(find(folders)) if folders else []
    choices: list[Choice] = []
    for function in random.Random(0).sample(functions, min(count, len(functions))):
        lines = function.split("\n")
        first = max(1, len(lines) - 8)
        last = max(first + 1, len(lines) - 2)
        above, below = "\n".join([*lines[:first], ""]), "\n".join(["", *lines[last:], ""])
        ask = partial(_between, above, below)
        choices += next_tokens(model, "\n".join(lines[first:last]), ask)
    return choices


def _between(above: str, below: str, typed: str) -> Request:
    return Request(above + typed, below, language="python", automatic=True)


def next_tokens(model: LocalModel, text: str, ask: Callable[[str], Request]) -> Iterator[Choice]:
    """Each with the snippets that typing up to it would have found."""
    lines, parsers, vocabulary = text.split("\n"), Parsers(), model.quick.vocabulary
    for row, line in enumerate(lines):
        above = "".join(each + "\n" for each in lines[:row])
        request = ask(above)
        context = gather(request, Site(parsers, request.prefix, request.suffix, request.language))
        gap, config = model.situate(model.quick, context, _TYPING)
        tokens = tuple(vocabulary.encode(gap.line + canonical(line) + "\n"))
        with model.quick.reader.lend(gap, config, "typing", stale=True) as reading:
            finish(reading.read(lambda: True))
            finish(reading.canvas.predict([Ask(tokens, len(tokens))]))
        for at in range(len(gap.lead), len(tokens)) if line.strip() else ():
            _, begun, typed = vocabulary.spell(tokens[:at]).decode(errors="ignore").rpartition("\n")
            p, true = (
                reading.canvas.probabilities(tokens[:at]),
                model.quick.copying.matching.plain([tokens[at]]),
            )
            if p is not None and len(true) and begun:
                matches = Matches(
                    model.quick.copying, replace(gap.context, related=ask(above + typed).related)
                )
                yield _choice(model, matches, tokens[:at], p, true[0])


def _choice(model: LocalModel, matches: Matches, line: Sequence[int], p: Probabilities, true: int) -> Choice:
    matching, (listed, features, priors) = model.quick.copying.matching, matches.evidence(line, p)
    rest, classes = p.astype(float), matches.classes()
    rest[listed] = rest[matching.spaces] = rest[matching.line_ends] = 0
    priors[len(listed) :] = np.bincount(classes, rest, len(priors) - len(listed))
    right = np.append(listed == true, np.zeros(len(priors) - len(listed), bool))
    right[len(listed) + classes[true]] = not right.any()
    return Choice(features, priors + 1e-12, right)


def heads(model: LocalModel, args: argparse.Namespace) -> dict[str, Weights]:
    """And sketches. At every key, whatever was offered at the one before."""
    seen: list[Observed] = []
    start = {
        "head confidence": {"log odds": [1.0]},
        "sketch confidence": {"log odds": [0.8], "joints": [0.5]},
    }
    model.quick.fitted |= {name: FittedModel({BIAS: [-30]}) for name in start}
    model.observe = lambda *observed: seen.append(observed)
    pipeline = Pipeline(model)
    found: list[tuple[str, dict[int, list[Observed]]]] = []
    for run, typist in typists(args, seed=2):
        keys = {}
        if len(found) % 4:  # the others are typed at once, with no verifier and a short context
            finish(pipeline.prepare(typist.request("")))
        for at in range(len(run.text) + 1):
            if run.text[:at].rpartition("\n")[2].strip() or run.text[at : at + 1].strip():
                seen.clear()
                finish(Pipeline(model).steps(typist.request(run.text[:at])))
                keys[len(canonical(run.text[:at]))] = list(seen)
        found.append((canonical(run.text), keys))
    choices: dict[str, list[Choice]] = {name: [] for name in start}
    for text, keys in _kept(found, args):
        for at, each in keys.items():
            for name, candidates, features in each:
                choices[name] += yes_or_no(features, [_is_right(one, text, at) for one in candidates])
    # Keys of one line say much the same, so there is less evidence than there are rows.
    return {name: fit(choices[name], start=start[name], pull=30) for name in start}


def _is_right(candidate: Candidate, text: str, at: int) -> bool:
    bare, stops = without_stand_ins(with_stand_ins(candidate))
    return bool(sketches.match(Suggestion(bare, None, "unchecked", stops=stops), text, at))


def fills(model: LocalModel, args: argparse.Namespace) -> dict[str, Weights]:
    """The ranking, where the true fill is among the candidates; then the confidence in the best one."""
    seen: list[Observed] = []
    model.observe = lambda *observed: seen.append(observed)
    pipeline, found = Pipeline(model), []
    for kind, share in (("line", 1), ("block", 3)):
        for task in holes(args.inputs, kind, args.sample // share, 10 * args.sample // share):
            seen.clear()
            finish(pipeline.steps(task.request()))
            truth = canonical(task.answer).split()
            found += [
                (features, np.array([each.text.split() == truth for each in fills]))
                for _, fills, features in seen
            ]
    found = [found[at] for at in np.random.default_rng(0).permutation(len(_kept(found, args)))]
    choices = [Choice(features, np.ones(len(right)), right) for features, right in found if right.any()]
    weights, confidence = fit(choices, start=_PLAIN_RANKING, pull=3), []
    for features, right in found:
        scores = FittedModel(weights)(features, len(right))
        confidence.append(
            yes_or_no(ranking.confidence_features(features, scores), right.tolist())[scores.argmax()]
        )
    return {"ranking": weights, "fill confidence": fit(confidence, start={"log odds": [0.5]}, pull=2)}


def _kept(observed: T, args: argparse.Namespace) -> T:
    if args.keep:
        args.keep.write_bytes(pickle.dumps(observed))
    return observed


def main() -> None:
    parts = {part.__name__: part for part in (copy, heads, fills)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("inputs", nargs="+", type=Path, metavar="PATH")
    parser.add_argument("--sample", type=int, default=40, help="commits a repository, or lines a language")
    parser.add_argument("--skip", type=int, default=10, help="the newest commits, which are left for reports")
    parser.add_argument("--alone", nargs="+", type=Path, default=(), help="for copy: folders of Python")
    parser.add_argument("--adapter", default="auto")
    parser.add_argument("--keep", type=Path, help="pickle what was observed, for study")
    args = parser.parse_args()
    model = load_model(adapter=args.adapter)
    assert isinstance(model, LocalModel)
    fitted = json.loads(PATH.read_text("utf-8")) | parts[args.part](model, args)
    lines = json.dumps(fitted, indent=1)
    PATH.write_text(re.sub(r"\[[^]]*]", lambda row: json.dumps(json.loads(row[0])), lines) + "\n", "utf-8")


if __name__ == "__main__":
    main()
