"""Simpler ways to complete, on the tasks and with the report of `midfill eval`.

    python -m benchmarks.baselines copy|masks PATH... [the task options of midfill eval]

They have no confidence to gate by, so they show every automatic suggestion.
"""

import argparse
import itertools
import re
from collections.abc import Callable
from typing import Any

from engine.checkpoints.families import PRESETS
from engine.errors import MidfillError
from infill import Request, Result, Suggestion
from midfill.cli import evaluate

MASKED_MODEL, MASKED_REVISION = PRESETS["base"].repo, PRESETS["base"].revision
MASKS = 10
PREFIX_TOKENS, SUFFIX_TOKENS = 384, 128
_CHARACTERS = 8000

Complete = Callable[[Request], Result]


def copy_similar_line(request: Request) -> Result:
    """Copy the line, of the file or the snippets, that starts as typed and follows the most similar line."""
    *above, typed = request.prefix.split("\n")
    last = next((line for line in reversed(above) if line.strip()), "")
    wanted = _tokens(last)
    best, best_score = "", -1.0
    texts = ["\n".join(above), request.suffix.partition("\n")[2], *(each.text for each in request.related)]
    for text in texts:
        lines = [line for line in text.split("\n") if line.strip()]
        for previous, line in itertools.pairwise(lines):
            if not line.lstrip().startswith(typed.lstrip()):
                continue
            score = len(wanted & _tokens(previous)) / len(wanted | _tokens(previous))
            if score > best_score:
                best_score = score
                best = line.lstrip()[len(typed.lstrip()) :]
                if not typed:
                    width = max(0, len(_indent(last)) + len(_indent(line)) - len(_indent(previous)))
                    best = (_indent(last) + _indent(line) + " ")[0] * width + best
    return _result(best)


def _tokens(line: str) -> set[str]:
    return set(re.findall(r"\w+|\S", line))


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def fixed_hole() -> Complete:
    """The stock masked model on a hole of MASKS tokens, surest token first, the whole text each pass."""
    import torch
    from transformers import AutoModelForMaskedLM, AutoTokenizer

    tokenizer: Any = AutoTokenizer.from_pretrained(
        MASKED_MODEL, revision=MASKED_REVISION, split_special_tokens=True
    )
    model: Any = AutoModelForMaskedLM.from_pretrained(
        MASKED_MODEL, revision=MASKED_REVISION, dtype=torch.float32
    )

    @torch.inference_mode()
    def complete(request: Request) -> Result:
        before = tokenizer.encode(request.prefix[-_CHARACTERS:], add_special_tokens=False)[-PREFIX_TOKENS:]
        after = tokenizer.encode(request.suffix[:_CHARACTERS], add_special_tokens=False)[:SUFFIX_TOKENS]
        masks = [tokenizer.mask_token_id] * MASKS
        ids = torch.tensor([tokenizer.cls_token_id, *before, *masks, *after, tokenizer.sep_token_id])
        hole = range(1 + len(before), 1 + len(before) + MASKS)
        masked = list(hole)
        while masked:
            chances, choices = model(input_ids=ids[None]).logits[0, masked].softmax(-1).max(-1)
            surest = int(chances.argmax())
            ids[masked.pop(surest)] = choices[surest]
        text = _cut(tokenizer.decode(ids[hole.start : hole.stop], skip_special_tokens=True), request)
        return _result(text, MASKS, len(tokenizer.encode(text, add_special_tokens=False)))

    return complete


def _cut(text: str, request: Request) -> str:
    """A line ends at its newline; a block before a line that is the suffix's first, or is less indented."""
    if request.span != "block":
        return text.partition("\n")[0]
    following = next((line for line in request.suffix.split("\n") if line.strip()), "")
    lines = text.split("\n")
    for number, line in enumerate(lines[1:], 1):
        finished = number < len(lines) - 1
        leaves = line.strip() and len(_indent(line)) < max(1, len(_indent(following)))
        if leaves or (finished and following and line == following):
            return "\n".join(lines[:number]).rstrip()
    return text


def _result(text: str, passes: int = 0, tokens: int = 0) -> Result:
    if not text:
        return Result((), passes=passes, reason="no candidate")
    return Result((Suggestion(text, None, "unchecked"),), passes=passes, tokens=tokens)


BASELINES: dict[str, tuple[str, Callable[[], Complete]]] = {
    "copy": ("copy the most similar line", lambda: copy_similar_line),
    "masks": (f"{MASKED_MODEL}, a fixed hole of {MASKS} masks, fp32", fixed_hole),
}


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("baseline", choices=BASELINES)
    evaluate.add_task_options(parser)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args(argv)
    description, load = BASELINES[args.baseline]
    try:
        tasks = evaluate.load_tasks(args)
    except MidfillError as error:
        parser.error(str(error))
    evaluate.evaluate(args, tasks, load(), description, {})


if __name__ == "__main__":
    main()
