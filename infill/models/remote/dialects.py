"""How each kind of server is asked to fill a gap greedily, with log-probabilities if it gives them."""

from collections.abc import Callable

from infill.models.remote.fim_formats import FimFormat
from infill.models.remote.gap import RemoteGap

Body = dict[str, object]
Dialect = Callable[[RemoteGap], Body]

_LONGEST_LINE_APART = 200


def mercury(gap: RemoteGap) -> Body:
    """It has no temperature."""
    return {"prompt": gap.prompt(), "suffix": gap.after, "max_tokens": gap.max_tokens, "stop": [gap.stop]}


def codestral(gap: RemoteGap) -> Body:
    """It refuses `logprobs`."""
    return {**mercury(gap), "temperature": 0}


def openai(gap: RemoteGap) -> Body:
    """Also DeepSeek's and `midfill serve`'s."""
    return {**codestral(gap), "logprobs": 1}


FALLBACK: dict[Dialect, Dialect] = {openai: codestral, codestral: mercury}
"""What to try if a server objects: the same request with one field less."""


def ollama(gap: RemoteGap) -> Body:
    """For `/api/generate`. Its `/v1/completions` takes `logprobs`, and returns none."""
    # A request's stops replace the model's own.
    ends = ["<|endoftext|>", "<|fim_pad|>", "<|file_sep|>", "<|file_separator|>", "<file_sep>", "<EOT>"]
    return {
        "prompt": gap.prompt() or "\n",  # an empty one only loads the model
        "suffix": gap.after,
        "stream": False,
        "logprobs": True,
        "options": {"num_predict": gap.max_tokens, "stop": [gap.stop, *ends], "temperature": 0},
    }


def llama_cpp(gap: RemoteGap) -> Body:
    """For `/infill`. Its `/v1/completions` takes a suffix, and ignores it."""
    # The server keeps only the end of `input_prefix`, so each key there would shift its whole cache. The
    # cursor's line goes in `prompt` instead, unless it is long: that field takes its room from the suffix.
    line = gap.before[gap.before.rfind("\n") + 1 :]
    line = line if len(line) <= _LONGEST_LINE_APART else ""
    return {
        "input_prefix": gap.before.removesuffix(line),
        "prompt": line,
        "input_suffix": gap.after,
        "input_extra": [{"filename": each.path, "text": each.text} for each in gap.others],
        "n_predict": gap.max_tokens,
        "stop": [gap.stop],
        "temperature": 0,
        "n_probs": 1,
        "response_fields": ["content", "completion_probabilities"],  # the whole reply repeats the prompt
    }


def vllm(fim: FimFormat, gap: RemoteGap) -> Body:
    """It refuses a suffix, so the prompt is laid out here, as the model was taught."""
    return {
        "prompt": fim.join(gap.prompt(), gap.after),
        "max_tokens": gap.max_tokens,
        "stop": [gap.stop, *fim.ends],
        "temperature": 0,
        "logprobs": 1,
        "skip_special_tokens": False,  # or the stops would never be seen
    }
