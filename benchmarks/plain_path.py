"""A bidirectional model's time for a whole line on the tuned path, and on the plain one.

The plain path is fp32 with no cache: every pass computes the whole sequence and all its logits.
"""

import argparse

import psutil

from engine.backends import devices
from engine.checkpoints import download
from engine.steps import finish
from infill.models.local.model import LocalModel
from infill.suggesting.pipeline import Pipeline
from midfill.cli import evaluate, options


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    evaluate.add_task_options(parser)
    options.add_model_options(parser)
    parser.set_defaults(holes=["line"], sample=10, model="base")
    args = parser.parse_args()
    requests = [task.request({"span": "line"}) for task in evaluate.load_tasks(args)]
    checkpoint = download.fetch(args.model, lambda *_: None)
    device, means = devices.choose(args.device, args.threads), []
    for plain in (False, True):
        pipeline = Pipeline(LocalModel(checkpoint, args.adapter, device, plain=plain))
        resident = psutil.Process().memory_info().rss / 1e6
        results = [finish(pipeline.steps(request)) for request in requests]
        means.append(sum(result.ms for result in results) / len(results))
        passes = sum(result.passes for result in results) / len(results)
        print(
            pipeline.model.description,
            f"  {means[-1]:.0f} ms and {passes:.1f} passes a line; {resident:.0f} MB",
            sep="\n",
        )
    print(f"{len(requests)} lines: the tuned path is {means[1] / means[0]:.1f} times faster")


if __name__ == "__main__":
    main()
