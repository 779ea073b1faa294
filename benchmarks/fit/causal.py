"""Fits the small models in a causal adapter's file, and writes them into it.

Fit `copy` and then `heads`, on git repositories, and `fills` on folders. Use none that is reported on.
"""

import argparse
import pickle
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from benchmarks.fit.causal_choices import Choice, Weights, fit, yes_or_no
from benchmarks.fit.common import holes
from engine.checkpoints import adapter
from engine.decoding.tree import Ask
from engine.steps import finish
from infill.cleanup.vetting import Site
from infill.models.causal import ranking
from infill.models.causal.copy_prior import Matches
from infill.models.causal.fitted import BIAS, UNFITTED, Features, FittedModel
from infill.models.causal.model import CausalModel
from infill.models.context import gather
from infill.models.interface import Control
from infill.models.loading import load_model
from infill.models.local.canonical import canonical
from infill.suggesting.pipeline import Pipeline
from infill.syntax import Parsers
from midfill.evaluation.commits import Repository
from midfill.evaluation.retyping import Run, Typist, runs

T = TypeVar("T")
_LOW_GATE = 0.4
_TYPING = Control("balanced", None, None, 1, _LOW_GATE, lambda _: None, lambda _: False, bool, bool)


def typists(args: argparse.Namespace, seed: int) -> Iterator[tuple[Run, Typist]]:
    for path in args.inputs:
        repository = Repository(path)
        with repository.checkout() as checkout:
            for run in runs(repository, args.sample, seed, args.skip):
                yield run, Typist(run, checkout, {"min_confidence": _LOW_GATE})


def copy(model: CausalModel, args: argparse.Namespace) -> dict[str, Weights]:
    """By the likelihood of the true tokens, each with the snippets that typing up to it would have found."""
    choices, parsers, matching = [], Parsers(), model.copying.matching
    for run, typist in typists(args, seed=1):
        lines = run.text.split("\n")
        for row, line in enumerate(lines):
            above = "".join(each + "\n" for each in lines[:row])
            request = typist.request(above)
            context = gather(request, Site(parsers, request.prefix, request.suffix, request.language))
            gap, config = model.situate(context, _TYPING)
            tokens = tuple(model.vocabulary.encode(gap.line + canonical(line) + "\n"))
            with model.contexts.lend(gap, config, "typing", stale=True) as reading:
                finish(reading.cached.read(lambda: True))
                finish(reading.cached.predict([Ask(tokens, len(tokens))]))
                tree = reading.cached.tree
            for at in range(len(gap.lead), len(tokens)) if line.strip() else ():
                typed = model.vocabulary.spell(tokens[:at]).decode(errors="ignore").rpartition("\n")[2]
                p, true = tree.probabilities(tokens[:at]), matching.plain([tokens[at]])
                if p is not None and len(true) and b"\n" in model.vocabulary.spell(tokens[:at]):
                    matches = Matches(
                        model.copying, replace(gap.context, related=typist.request(above + typed).related)
                    )
                    listed, features, priors = matches.evidence(tokens[:at], p)
                    rest, classes = p.astype(float), matches.classes()
                    rest[listed] = rest[matching.spaces] = rest[matching.line_ends] = 0
                    priors[len(listed) :] = np.bincount(classes, rest, len(priors) - len(listed))
                    right = np.append(listed == true[0], np.zeros(len(priors) - len(listed), bool))
                    right[len(listed) + classes[true[0]]] = not right.any()
                    choices.append(Choice(features, priors + 1e-12, right))
    return {"copy prior": fit(_kept(choices, args), hidden=8, pull=1.5)}


def heads(model: CausalModel, args: argparse.Namespace) -> dict[str, Weights]:
    """At every key, whatever was offered at the one before."""
    seen: list[tuple[Sequence[str], Features]] = []
    model.fitted["head confidence"] = FittedModel({BIAS: [-30]})
    model.observe = lambda name, texts, features: seen.append((texts, features))
    pipeline, found = Pipeline(model), []
    for run, typist in typists(args, seed=2):
        keys = {}
        for at in range(len(run.text) + 1):
            if run.text[:at].rpartition("\n")[2].strip() or run.text[at : at + 1].strip():
                seen.clear()
                finish(pipeline.steps(typist.request(run.text[:at])))
                own = canonical(run.text[:at])
                keys[len(own)] = list(seen)
        found.append((canonical(run.text), keys))
    choices = [
        choice
        for text, keys in _kept(found, args)
        for at, each in keys.items()
        for texts, features in each
        for choice in yes_or_no(features, [text.startswith(head, at) for head in texts])
    ]
    # Keys of one line say much the same, so there is less evidence than there are rows.
    return {"head confidence": fit(choices, start=UNFITTED["head confidence"], pull=30)}


def fills(model: CausalModel, args: argparse.Namespace) -> dict[str, Weights]:
    """The ranking, where the true fill is among the candidates; then the confidence in the best one."""
    seen: list[tuple[Sequence[str], Features]] = []
    model.observe = lambda name, texts, features: seen.append((texts, features))
    pipeline, found = Pipeline(model), []
    for kind, share in (("line", 1), ("block", 3)):
        for task in holes(args.inputs, kind, args.sample // share, 10 * args.sample // share):
            seen.clear()
            finish(pipeline.steps(task.request()))
            truth = canonical(task.answer).split()
            found += [
                (features, np.array([text.split() == truth for text in texts])) for texts, features in seen
            ]
    found = [found[at] for at in np.random.default_rng(0).permutation(len(_kept(found, args)))]
    choices = [Choice(features, np.ones(len(right)), right) for features, right in found if right.any()]
    weights, confidence = fit(choices, start=UNFITTED["ranking"], pull=10), []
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
    parser.add_argument("adapter", type=Path)
    parser.add_argument("inputs", nargs="+", type=Path, metavar="PATH")
    parser.add_argument("--sample", type=int, default=40, help="commits a repository, or lines a language")
    parser.add_argument("--skip", type=int, default=10, help="the newest commits, which are left for reports")
    parser.add_argument("--also", type=Path, help="another adapter that is to get the same weights")
    parser.add_argument("--keep", type=Path, help="pickle what was observed, for study")
    args = parser.parse_args()
    model = load_model(adapter=str(args.adapter))
    assert isinstance(model, CausalModel)
    weights = parts[args.part](model, args)
    for path in filter(None, (args.adapter, args.also)):
        old = adapter.read(path)
        replace(old, fitted=old.fitted | weights).write(path)


if __name__ == "__main__":
    main()
