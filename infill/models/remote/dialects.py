"""How each kind of server is asked to fill a gap greedily, and how its reply is read."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from infill.models.remote.gap import RemoteGap

Body = dict[str, object]
Dialect = Callable[[RemoteGap], Body]

_LONGEST_LINE_APART = 200


def mercury(gap: RemoteGap) -> Body:
    """Also `midfill serve`'s. It has no temperature."""
    return {"prompt": gap.prompt(), "suffix": gap.after, "max_tokens": gap.max_tokens, "stop": [gap.stop]}


def openai(gap: RemoteGap) -> Body:
    """Also Codestral's and DeepSeek's."""
    return {**mercury(gap), "temperature": 0}


def ollama(gap: RemoteGap) -> Body:
    """It takes an empty prompt as a call to load the model; and a request's stops replace the model's own."""
    ends = ["<|endoftext|>", "<|fim_pad|>", "<|file_sep|>", "<|file_separator|>", "<file_sep>", "<EOT>"]
    return {**openai(gap), "prompt": gap.prompt() or "\n", "stop": [gap.stop, *ends]}


def llama_cpp(gap: RemoteGap) -> Body:
    """For `/infill`. Its `/v1/completions` takes a suffix, and ignores it."""
    # It cuts `input_prefix` to length, so a line sent apart moves no cached token. But it costs suffix.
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
        "response_fields": ["content"],  # the whole reply repeats the prompt
    }


@dataclass(frozen=True)
class FimTokens:
    """vLLM refuses a suffix, so the prompt is laid out here, with the tokens that the model was taught."""

    prefix: str
    suffix: str
    middle: str
    ends: tuple[str, ...]

    def __call__(self, gap: RemoteGap) -> Body:
        return {
            "prompt": f"{self.prefix}{gap.prompt()}{self.suffix}{gap.after}{self.middle}",
            "max_tokens": gap.max_tokens,
            "stop": [gap.stop, *self.ends],
            "temperature": 0,
            "skip_special_tokens": False,  # or the stops would never be seen
        }


FIM_TOKENS = (
    # Qwen's coders and CodeGemma; StarCoder and Granite; DeepSeek Coder.
    FimTokens(
        "<|fim_prefix|>",
        "<|fim_suffix|>",
        "<|fim_middle|>",
        ("<|fim_pad|>", "<|file_sep|>", "<|file_separator|>"),
    ),
    FimTokens("<fim_prefix>", "<fim_suffix>", "<fim_middle>", ("<file_sep>",)),
    FimTokens("<｜fim▁begin｜>", "<｜fim▁hole｜>", "<｜fim▁end｜>", ()),
)


def fills(reply: Any) -> list[str]:
    """Raises `KeyError`, `TypeError` or `AttributeError` for a reply of no known shape."""
    texts = [_text(choice) for choice in reply["choices"]] if "choices" in reply else [reply["content"]]
    return [text.replace("\r\n", "\n") for text in texts if text is not None]


def _text(choice: Any) -> Any:
    if "text" in choice:
        return choice["text"]
    # Codestral answers as a chat does.
    content = choice["message"]["content"]
    return "".join(chunk.get("text", "") for chunk in content) if isinstance(content, list) else content
