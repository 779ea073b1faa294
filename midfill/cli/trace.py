"""`--trace`: the span after each pass, one line a pass, so that it reads the same in a log."""

from itertools import groupby

from rich.console import Console
from rich.text import Text

_STYLES = {
    "committed": "",
    "new": "bold green",
    "guessed": "italic yellow",
    "kept": "cyan",
    "refused": "strike red",
}
_BRACKETS = {"guessed": "{?%s?}", "kept": "{+%s+}", "refused": "[-%s-]"}
"""Where there are no colours."""


class TracePrinter:
    """Called by the completer after each pass."""

    def __init__(self, place: str, console: Console | None = None) -> None:
        self._console = console or Console(stderr=True, soft_wrap=True, highlight=False)
        plain = self._console.options.ascii_only
        self._mask = "[?]" if plain else "░"
        self._visible = {"\n": "\\n", "\t": "\\t"} if plain else {"\n": "⏎", "\t": "⇥"}
        self._committed: list[str | None] = []
        self._console.print(Text(place, "bold"))

    def __call__(self, number: int, pieces: list[str | None]) -> None:
        marks = ["masked" if piece is None else getattr(piece, "mark", "committed") for piece in pieces]
        settled = [piece for piece, mark in zip(pieces, marks, strict=True) if mark in ("committed", "kept")]
        for at, mark in enumerate(marks):
            if mark == "committed" and self._committed[: at + 1] != pieces[: at + 1]:
                marks[at] = "new"
        verified = "kept" in marks or "refused" in marks
        line = Text.assemble((f"{'verify' if verified else 'pass':>6} {number:>2} |", "dim"))
        for mark, run in groupby(zip(marks, pieces, strict=True), lambda pair: pair[0]):
            text = "".join(self._mask if piece is None else self._shown(piece) for _, piece in run)
            coloured = self._console.color_system and not self._console.no_color
            line.append(text if coloured else _BRACKETS.get(mark, "%s") % text, _STYLES.get(mark, "dim"))
        self._committed = settled
        self._console.print(line)

    def finish(self, completion: str) -> None:
        """The last pass may have been spent on a candidate that lost, or that was trimmed afterwards."""
        self._console.print(Text.assemble(("  chosen  |", "dim"), (self._shown(completion), "bold")))

    def _shown(self, text: str) -> str:
        return "".join(
            self._visible.get(each) or (each if each.isprintable() else ascii(each)[1:-1]) for each in text
        )
