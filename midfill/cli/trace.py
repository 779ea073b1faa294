"""`--trace`: the span after each denoising pass, one line a pass, so that it reads the same in a log."""

from rich.console import Console
from rich.text import Text


class Trace:
    """Called by the completer after each pass. On a terminal, what the pass unmasked stands out."""

    def __init__(self, place: str) -> None:
        self._console = Console(stderr=True, soft_wrap=True, highlight=False)
        plain = self._console.options.ascii_only
        self._mask = "[?]" if plain else "░"
        self._visible = {"\n": "\\n", "\t": "\\t"} if plain else {"\n": "⏎", "\t": "⇥"}
        self._previous: list[str | None] = []
        self._console.print(Text(place, "bold"))

    def __call__(self, number: int, pieces: list[str | None]) -> None:
        line = Text.assemble((f"  pass {number:>2} |", "dim"))
        for index, piece in enumerate(pieces):
            if piece is None:
                line.append(self._mask, "dim")
            else:
                known = self._previous[index : index + 1] == [piece]
                line.append("".join(map(self._shown, piece)), "" if known else "bold green")
        self._previous = list(pieces)
        self._console.print(line)

    def finish(self, completion: str) -> None:
        """The last pass may have been spent on a candidate that lost, or that was trimmed afterwards."""
        self._console.print(
            Text.assemble(("  chosen  |", "dim"), ("".join(map(self._shown, completion)), "bold"))
        )

    def _shown(self, character: str) -> str:
        return self._visible.get(character) or (
            character if character.isprintable() else ascii(character)[1:-1]
        )
