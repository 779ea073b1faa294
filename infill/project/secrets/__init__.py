"""Finding passwords, tokens and keys in ordinary source files.

Each module has one kind of evidence: `names` (a value is given to a name such as `password`), `calls` (it is
passed where a function takes one), `uses` (it is compared with one, or typed into its field), `commands` (it
stands where a URL or a command has one) and `tokens` (it is too random for a person to have chosen it).
`files` knows whole files of secrets by their names.

No scanner is used, since they aim at few alarms: of 42 common shapes, detect-secrets 1.5's patterns find 6,
and Kingfisher 1.5's defaults 2. Here a false alarm only costs a line of context.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from infill.project.secrets import calls, commands, fields, names, tokens, uses
from infill.project.secrets.calls import SecretParameters as SecretParameters
from infill.project.secrets.scanning import Evidence, Offsets, Word, hinted_words

HIDDEN = "\x1a"
"""A mask that code does not hold, unlike an asterisk: ASCII's substitute character."""
LINES_AROUND = 60
"""How far from a line the evidence on it is looked for, where its whole file is too much to read."""

# The header alone is not a key: code that reads keys has to name it.
_KEY_BLOCK = re.compile(r"PRIVATE KEY(?: BLOCK)?-----.{0,300}?[A-Za-z0-9+/]{40}", re.DOTALL)
# Each alternative starts with a fixed character, which lets a search skip all others.
_TEMPLATE = re.compile(
    r"\$\{\{.{0,200}?\}\}|\{\{.{0,200}?\}\}|\{%.{0,200}?%\}|<%.{0,200}?%>"  # Jinja's, Helm's, ERB's
    r"""|\$\{[\w.]+\}|%[A-Z_]+%|\$[A-Z_]+\b|"\$\w+"(?=[\w:])"""  # a shell's variables
)
_NO_LINE_END = re.compile(r"[^\r\n]")


class Scan:
    """The credentials in one text. `known` are the credential parameters of functions defined elsewhere."""

    def __init__(self, text: str, language: str | None, known: SecretParameters = frozenset()) -> None:
        self._text = text
        text = _with_line_feeds(text)
        words = list(hinted_words(text))
        self.parameters: SecretParameters = frozenset(calls.defined(text, words))
        """Those that this text defines."""
        self._spans = [
            *names.values(text, words, language),
            *calls.by_name(text, words),
            *calls.by_definition(text, self.parameters | known),
            *uses.values(text, words),
            *commands.values(text, words),
            *_beside_templates(text, words, language),
            *fields.kubernetes_secrets(text),
            *tokens.random_words(text),
        ]

    def masked(self, mask: str = "*") -> str:
        """Each character of a credential becomes `mask`, so that no position moves."""
        return _with_masks(self._text, self._spans, mask)


def masked(
    text: str, language: str | None = None, mask: str = "*", known: SecretParameters = frozenset()
) -> str:
    return Scan(text, language, known).masked(mask)


def masked_arguments(text: str, known: SecretParameters) -> str:
    """For a text that was masked before the definitions in other files were known."""
    return _with_masks(text, calls.by_definition(text, known), HIDDEN)


def parameters_in(text: str) -> SecretParameters:
    """Where the functions that a text defines take credentials."""
    text = _with_line_feeds(text)
    return frozenset(calls.defined(text, list(hinted_words(text))))


def holds_private_key(text: str) -> bool:
    return "PuTTY-User-Key-File-" in text[:100] or _KEY_BLOCK.search(text) is not None


def credential_in_lines(
    text: str, first: int, stop: int, language: str | None = None, known: SecretParameters = frozenset()
) -> bool:
    """Whether one stands on the lines from `first` up to `stop`, judged with the lines around them."""
    if first >= stop:
        return False
    around = len(text) if fields.SECRET_MANIFEST in text else LINES_AROUND
    start, end = max(0, first - around), stop + around
    flags = _lines_with_credentials("\n".join(text.split("\n", end)[start:end]), language, known)
    return any(flags[first - start : stop - start])


@lru_cache(maxsize=4)  # the text before a key is the text after the last one
def _lines_with_credentials(text: str, language: str | None, known: SecretParameters) -> tuple[bool, ...]:
    return tuple(HIDDEN in line for line in masked(text, language, HIDDEN, known).split("\n"))


def without_hidden_lines(text: str) -> str:
    """A model would imitate a mask, so other files' text goes to it without the lines that have one."""
    return "\n".join(line for line in text.split("\n") if HIDDEN not in line) if HIDDEN in text else text


def _beside_templates(text: str, words: Sequence[Word], language: str | None) -> Iterator[Offsets]:
    """A `{{ x }}` or `${X}` hides what follows it, so the rules run again with each read as a plain word."""
    filled = _TEMPLATE.sub(lambda template: "_" * len(template[0]), text)
    if filled != text:
        for start, end in (*names.values(filled, words, language), *commands.values(filled, words)):
            readings = (text[start:end], filled[start:end].replace("_", ""))
            if all(map(Evidence.SURE.admits, readings)) and "\n" not in readings[0]:
                yield start, end


def _with_line_feeds(text: str) -> str:
    """Of the same length, so that no span moves."""
    return text.replace("\r\n", " \n").replace("\r", "\n")


def _with_masks(text: str, spans: Iterable[Offsets], mask: str) -> str:
    def pieces() -> Iterator[str]:
        done = 0
        for start, end in sorted(spans):
            if end > done:
                yield text[done:start] + _NO_LINE_END.sub(mask, text[max(start, done) : end])
                done = end
        yield text[done:]

    return "".join(pieces())
