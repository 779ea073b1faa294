"""The `midfill` section of the editor's configuration, checked."""

import difflib
import json
import re
from dataclasses import dataclass
from typing import Any, TypeVar, get_args

import attrs
from attrs import validators as valid

from infill.models.loading import DEFAULT_MODEL
from infill.models.remote.endpoint import service_of
from infill.request import DEFAULT_MIN_CONFIDENCE, MAX_CONTEXT_TOKENS, MIN_CONTEXT_TOKENS, Effort

T = TypeVar("T")

SECTION = "midfill"
AUTOMATIC_DEADLINE_MS = 2000
MAX_THREADS = 1024
_EFFORTS = get_args(Effort)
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
        return service_of(self.model) is not None


def _setting(default: T, wanted: str, *checks: Any) -> T:
    """`wanted` tells the user what passes the checks."""
    return attrs.field(default=default, metadata={"wanted": wanted, "check": valid.and_(*checks)})


def _text(default: str) -> str:
    return _setting(default, "a string", valid.instance_of(str))


def _switch(default: bool) -> bool:
    return _setting(default, "true or false", valid.instance_of(bool))


def _number(default: T, kind: type[float], least: int, most: int) -> T:
    wanted = f"a {'whole ' * (kind is int)}number from {least} to {most}"
    is_number = valid.instance_of((int, kind)), valid.not_(valid.instance_of(bool))
    return _setting(default, wanted, *is_number, valid.ge(least), valid.le(most))


@attrs.frozen
class Settings:
    """An editor spells their names in camel case."""

    model: str = _text(DEFAULT_MODEL)
    adapter: str = _text("auto")
    device: str = _text("auto")
    threads: int = _number(0, int, 0, MAX_THREADS)
    effort: Effort = _setting("balanced", f"one of {', '.join(_EFFORTS)}", valid.in_(_EFFORTS))  # noqa: RUF009
    context_tokens: int | None = _number(None, int, MIN_CONTEXT_TOKENS, MAX_CONTEXT_TOKENS)
    deadline_ms: int | None = _number(None, int, 0, 2**53)
    min_confidence: float = _number(DEFAULT_MIN_CONFIDENCE, float, 0, 1)
    exclude: tuple[str, ...] | None = _setting(
        (), "a list of strings", valid.deep_iterable(valid.instance_of(str), valid.instance_of(list))
    )
    """None if the user meant to exclude something, and we cannot tell what."""
    completion_menu: bool = _switch(False)
    unload_minutes: float = _number(30, float, 0, 10**6)
    next_edits: bool = _switch(True)
    sketches: bool = _switch(True)

    @property
    def choice(self) -> ModelChoice:
        return ModelChoice(self.model, self.adapter, self.device, self.threads)

    def deadline(self, *, automatic: bool) -> int:
        if self.deadline_ms is not None:
            return self.deadline_ms
        return AUTOMATIC_DEADLINE_MS if automatic else 0


_FIELDS = {
    re.sub(r"_(.)", lambda found: found[1].upper(), field.name): field for field in attrs.fields(Settings)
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
        for meant in () if key in _FIELDS else difflib.get_close_matches(key, _FIELDS, n=1, cutoff=0.8):
            problems.append(f"{SECTION}.{key} is not a setting; did you mean {meant}?")
            if meant == "exclude" and section[key]:
                values["exclude"] = None
                problems.append(f"Until then, {_CLOSED}.")
    for key, field in _FIELDS.items():
        value = section.get(key)
        if value in (None, "", {}) or field.name in values:
            continue
        try:
            field.metadata["check"](None, field, value)
            values[field.name] = tuple(value) if isinstance(value, list) else value
        except (TypeError, ValueError):
            values[field.name] = None if key == "exclude" else getattr(last, field.name)
            outcome = f"until it is, {_CLOSED}" if key == "exclude" else "it stays as it was"
            problems.append(
                f"{SECTION}.{key} must be {field.metadata['wanted']}, not {_shown(value)}; {outcome}."
            )
    return attrs.evolve(defaults or Settings(), **values), problems


def _shown(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 60 else text[:59] + "…"
