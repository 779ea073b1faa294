"""How each family of coders was taught to lay out a fill-in-the-middle (FIM) prompt."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FimFormat:
    """A prompt is `opening`, the prefix, `between`, the suffix and `closing`, unless `suffix_first`."""

    opening: str
    between: str
    closing: str
    ends: tuple[str, ...] = ()
    """Tokens that end a fill, besides the model's own end of text."""
    suffix_first: bool = False
    model: str = ""
    """Part of the model's name, where two families have the same tokens."""

    def join(self, prefix: str, suffix: str) -> str:
        first, second = (suffix, prefix) if self.suffix_first else (prefix, suffix)
        return f"{self.opening}{first}{self.between}{second}{self.closing}"

    def split(self, prompt: str) -> tuple[str, str, str] | None:
        """What stands before `opening`, the prefix and the suffix; or None for a prompt of another format."""
        before, _, rest = prompt.partition(self.opening)
        first, between, second = rest.removesuffix(self.closing).partition(self.between)
        if not between or not rest.endswith(self.closing):
            return None
        return (before, second, first) if self.suffix_first else (before, first, second)


FIM_FORMATS = (
    # Qwen's coders and CodeGemma
    FimFormat(
        "<|fim_prefix|>",
        "<|fim_suffix|>",
        "<|fim_middle|>",
        ("<|fim_pad|>", "<|file_sep|>", "<|file_separator|>"),
    ),
    FimFormat(
        "<fim_suffix>", "<fim_prefix>", "<fim_middle>", ("<filename>",), suffix_first=True, model="mellum"
    ),
    FimFormat("<fim_prefix>", "<fim_suffix>", "<fim_middle>", ("<file_sep>",)),  # StarCoder and Granite
    FimFormat("<｜fim▁begin｜>", "<｜fim▁hole｜>", "<｜fim▁end｜>"),  # DeepSeek Coder
    FimFormat("<[fim-suffix]>", "<[fim-prefix]>", "<[fim-middle]>", suffix_first=True),  # Seed-Coder
    FimFormat("<|code_prefix|>", "<|code_suffix|>", "<|code_middle|>"),  # GLM
    FimFormat("<PRE> ", " <SUF>", " <MID>", ("<EOT>",)),  # Code Llama
    FimFormat("[SUFFIX]", "[PREFIX]", "", suffix_first=True),  # Codestral
)
