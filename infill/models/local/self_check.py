"""For a preset that has never been run on its real weights: a few fills that any working coder gets right."""

from engine.errors import MidfillError
from engine.steps import finish
from infill.models.context import Context, RequestKind
from infill.models.interface import Control, Model

KNOWN_FILLS = (
    ("import ma", "\n\nprint(math.pi)\n", "th"),
    ("def add(a, b):\n    return a + ", "\n", "b"),
    ("def area(width, height):\n    ", " = width * height\n    return surface\n", "surface"),
)


def check(model: Model) -> None:
    control = Control(
        "fast", None, None, 0.0, lambda text: None, lambda text: False, bool, bool, max_tokens=6
    )
    wrong = []
    for before, after, expected in KNOWN_FILLS:
        candidates = finish(model.propose(Context(before, after, RequestKind.FILL), control)).candidates
        if not any(each.text.startswith(expected) for each in candidates):
            wrong.append(before.rpartition("\n")[2] + expected)
    if len(wrong) > 1:  # one may be the model's own opinion
        raise MidfillError(
            f"{model.description.partition(',')[0]} fails its self-check: it cannot even write {wrong[0]!r}. "
            "Its files may have changed, or Midfill may read them wrongly; choose another model"
        )
