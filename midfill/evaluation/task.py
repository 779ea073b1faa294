"""A gap whose answer is known."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

from infill.request import DEFAULT_MIN_CONFIDENCE, Request, Snippet, Span


@dataclass(frozen=True)
class Task:
    """`prefix + answer + suffix` is the true document, with "\\n" line ends."""

    id: str
    kind: str
    """Tasks of one kind and language are reported together."""
    prefix: str
    answer: str
    suffix: str
    _: KW_ONLY
    language: str
    span: Span
    path: str | None = None
    related: tuple[Snippet, ...] = ()
    automatic: bool = False
    """Asked as an editor asks while someone types: the model may stay silent or give only a head."""
    test: str | None = None
    """Python that raises, when run after the finished program, unless that is right."""

    def request(self, options: Mapping[str, Any] | None = None) -> Request:
        """All that the model is told. `options` are keywords for `Request`; None leaves one as it is."""
        keywords: dict[str, Any] = {"span": self.span}
        keywords |= {name: value for name, value in (options or {}).items() if value is not None}
        gate = keywords.pop("min_confidence", DEFAULT_MIN_CONFIDENCE)
        return Request(
            self.prefix,
            self.suffix,
            language=self.language,
            path=self.path,
            related=self.related,
            automatic=self.automatic,
            min_confidence=gate if self.automatic else 0.0,
            **keywords,
        )
