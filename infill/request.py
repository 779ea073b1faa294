"""What goes into a completion and what comes out: plain data, checked when built."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal, get_args

from engine.errors import MidfillError

Span = Literal["line", "block", "auto"]
Effort = Literal["fast", "balanced", "best"]
Syntax = Literal["valid", "incomplete", "unchecked"]
SnippetKind = Literal["similar", "typed", "definition", "edit"]

MIN_CONTEXT_TOKENS = 32
MAX_CONTEXT_TOKENS = 4096
DEFAULT_MIN_CONFIDENCE = 0.5
"""The gate that editors put on automatic suggestions unless the user sets another."""


@dataclass(frozen=True)
class Snippet:
    """Code from elsewhere that may help with a request."""

    path: str
    text: str
    kind: SnippetKind = "similar"
    """Why it was chosen. One that is `typed` changes with each key, so a model copies from it, unread."""


@dataclass(frozen=True)
class Request:
    """A cursor between `prefix` and `suffix`, and how to complete it."""

    prefix: str
    suffix: str = ""
    _: KW_ONLY
    language: str | None = None
    """A language's name or LSP id. Without it, `path` or a shebang decides."""
    path: str | None = None
    """Only a name: nothing is read from it."""
    span: Span = "auto"
    effort: Effort = "balanced"
    steps: int | None = None
    """A cap on passes. What they leave of the span comes from the masks as they stand."""
    max_tokens: int | None = None
    """A cap on a suggestion's length, below the model's own."""
    context_tokens: int | None = None
    """None leaves it to `effort`."""
    deadline_ms: int = 0
    """When it passes, decoding ends with what it has. 0: none."""
    min_confidence: float = 0.0
    """A suggestion is cut to the head that reaches this confidence, or withheld."""
    automatic: bool = False
    """Nobody asked for it: stay silent where a suggestion would be in the way."""
    may_cover: bool = False
    """The caller can apply `Suggestion.covers`, as editors can."""
    unfinished: bool = False
    """Someone is typing, so the start of a statement is welcome. Each of the two above implies it."""
    limit: int = 1
    """The most suggestions to return."""
    related: tuple[Snippet, ...] = ()
    """The most useful first."""
    names: tuple[str, ...] = ()
    """If known: all the names that can stand at the cursor, as the language's own server lists them."""
    may_sketch: bool = False
    """The caller can apply `Suggestion.stops`, as editors with snippets can."""

    def __post_init__(self) -> None:
        for name in ("prefix", "suffix"):
            if not isinstance(getattr(self, name), str):
                raise MidfillError(f"{name} must be a string")
        for name in ("language", "path"):
            if not isinstance(getattr(self, name), str | None):
                raise MidfillError(f"{name} must be a string")
        _one_of("span", self.span, get_args(Span))
        _one_of("effort", self.effort, get_args(Effort))
        _whole("deadline_ms", self.deadline_ms, 0)
        _whole("limit", self.limit, 1)
        for name in ("steps", "max_tokens"):
            if getattr(self, name) is not None:
                _whole(name, getattr(self, name), 1)
        if self.context_tokens is not None:
            _whole("context_tokens", self.context_tokens, MIN_CONTEXT_TOKENS, MAX_CONTEXT_TOKENS)
        if not isinstance(self.min_confidence, int | float) or not 0 <= self.min_confidence <= 1:
            raise MidfillError(f"min_confidence must be a number from 0 to 1, not {self.min_confidence!r}")


@dataclass(frozen=True)
class Suggestion:
    """`prefix + text + suffix[covers:]` is the finished document, in its own line ends."""

    text: str
    confidence: float | None
    """From 0 to 1; None if the model gives none."""
    syntax: Syntax
    covers: int = 0
    """How many characters right of the cursor `text` contains, in order. 0 unless `Request.may_cover`."""
    stops: tuple[tuple[int, ...], ...] = ()
    """A sketch's tab stops, each as the offsets in `text` at which one and the same word is left out."""


@dataclass(frozen=True)
class Result:
    """The suggestions, best first; or none, and the `reason`."""

    suggestions: tuple[Suggestion, ...]
    _: KW_ONLY
    ms: float = 0.0
    passes: int = 0
    """Denoising passes. Encoding the context is not one."""
    tokens: int = 0
    """The length of the best suggestion in the model's tokens."""
    context_tokens: int = 0
    """How many tokens the model read. Like the two above, 0 where a remote model does not tell."""
    reason: str | None = None

    @property
    def completion(self) -> str:
        """The best suggestion's text, or an empty string."""
        return self.suggestions[0].text if self.suggestions else ""


def _one_of(name: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise MidfillError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def _whole(name: str, value: object, least: int, most: int | None = None) -> None:
    if isinstance(value, bool) or not isinstance(value, int) or not least <= value <= (most or value):
        bounds = f"from {least} to {most}" if most else f"of at least {least}"
        raise MidfillError(f"{name} must be a whole number {bounds}, not {value!r}")
