"""The `midfill` section of the editor's configuration, checked."""

import difflib
import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, get_args

from engine.errors import MidfillError
from infill.models.loading import DEFAULT_MODEL
from infill.models.remote.endpoint import endpoint
from infill.request import DEFAULT_MIN_CONFIDENCE, MAX_CONTEXT_TOKENS, MIN_CONTEXT_TOKENS, Effort

SECTION = "midfill"
AUTOMATIC_DEADLINE_MS = 2000
MAX_THREADS = 1024
_CLOSED = "every file is excluded"


@dataclass(frozen=True)
class ModelChoice:
    """The settings that take a reload."""

    model: str
    adapter: str
    device: str
    threads: int

    @property
    def title(self) -> str:
        return "the default model" if self.model == DEFAULT_MODEL else self.model

    @property
    def is_remote(self) -> bool:
        try:
            return endpoint(self.model) is not None
        except MidfillError:  # a remote model that lacks its key, say
            return True


@dataclass(frozen=True)
class Settings:
    model: str = DEFAULT_MODEL
    adapter: str = "auto"
    device: str = "auto"
    threads: int = 0
    effort: Effort = "balanced"
    context_tokens: int | None = None
    deadline_ms: int | None = None
    min_confidence: float = DEFAULT_MIN_CONFIDENCE
    exclude: tuple[str, ...] | None = ()
    """None if the user meant to exclude something, and we cannot tell what."""
    completion_menu: bool = False
    unload_minutes: float = 30
    next_edits: bool = True

    @property
    def choice(self) -> ModelChoice:
        return ModelChoice(self.model, self.adapter, self.device, self.threads)

    def deadline(self, *, automatic: bool) -> int:
        if self.deadline_ms is not None:
            return self.deadline_ms
        return AUTOMATIC_DEADLINE_MS if automatic else 0


def _text(value: object) -> bool:
    return isinstance(value, str)


def _switch(value: object) -> bool:
    return isinstance(value, bool)


def _whole(least: int, most: float = float("inf")) -> Callable[[Any], bool]:
    return lambda value: type(value) is int and least <= value <= most


def _number(most: float) -> Callable[[Any], bool]:
    return lambda value: type(value) in (int, float) and 0 <= value <= most


def _globs(value: object) -> bool:
    return isinstance(value, list) and all(map(_text, value))


_RULES: dict[str, tuple[str, Callable[[Any], bool], str]] = {
    "model": ("model", _text, "a string"),
    "adapter": ("adapter", _text, "a string"),
    "device": ("device", _text, "a string"),
    "threads": ("threads", _whole(0, MAX_THREADS), f"a whole number from 0 to {MAX_THREADS}"),
    "effort": ("effort", lambda value: value in get_args(Effort), f"one of {', '.join(get_args(Effort))}"),
    "contextTokens": (
        "context_tokens",
        _whole(MIN_CONTEXT_TOKENS, MAX_CONTEXT_TOKENS),
        f"a whole number from {MIN_CONTEXT_TOKENS} to {MAX_CONTEXT_TOKENS}",
    ),
    "deadlineMs": ("deadline_ms", _whole(0), "a whole number of at least 0"),
    "minConfidence": ("min_confidence", _number(1), "a number from 0 to 1"),
    "exclude": ("exclude", _globs, "a list of strings"),
    "completionMenu": ("completion_menu", _switch, "true or false"),
    "nextEdits": ("next_edits", _switch, "true or false"),
    "unloadMinutes": ("unload_minutes", _number(10**6), "a number of minutes, or 0 for never"),
}


def read_settings(
    section: object, last: Settings, defaults: Settings | None = None
) -> tuple[Settings, list[str]]:
    """The new settings, and what was wrong. A bad value leaves that setting as it was in `last`,
    except that a bad `exclude` excludes everything.

    An unknown key is wrong only if it looks like a slip: editors keep their own settings in this section.
    """
    if section is None or section == []:  # Lua cannot tell an empty object from an empty list
        section = {}
    if not isinstance(section, dict):
        return last, [f"{SECTION} must be an object, not {_shown(section)}; nothing changes."]
    values: dict[str, Any] = {}
    problems = []
    for key in section:
        for meant in () if key in _RULES else difflib.get_close_matches(key, _RULES, n=1, cutoff=0.8):
            problems.append(f"{SECTION}.{key} is not a setting; did you mean {meant}?")
            if meant == "exclude" and section[key]:
                values["exclude"] = None
                problems.append(f"Until then, {_CLOSED}.")
    for key, (name, accepts, wanted) in _RULES.items():
        value = section.get(key)
        if value in (None, "", {}) or name in values:
            continue
        if accepts(value):
            values[name] = tuple(value) if isinstance(value, list) else value
        elif key == "exclude":
            values[name] = None
            problems.append(f"{SECTION}.{key} must be {wanted}, not {_shown(value)}; until it is, {_CLOSED}.")
        else:
            values[name] = getattr(last, name)
            problems.append(f"{SECTION}.{key} must be {wanted}, not {_shown(value)}; it stays as it was.")
    return replace(defaults or Settings(), **values), problems


def _shown(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 60 else text[:59] + "…"
