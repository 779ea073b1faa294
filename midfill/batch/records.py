"""One input line becomes a request, and its result becomes an output record."""

import hashlib
import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from engine.errors import MidfillError
from infill.request import Request, Result
from infill.text.limits import MAX_ID_CHARACTERS, MAX_RECORD_CHARACTERS, MAX_RECORD_NESTING
from infill.text.surrogates import SURROGATE
from midfill.batch.lines import Line

_HUMANEVAL = re.compile(r"(?:(SingleLine|MultiLine)|RandomSpan)Infilling(?:Light)?/HumanEval/")
_MAX_ERROR_CHARACTERS = 300


@dataclass(frozen=True)
class Record:
    """A line of input: its request, or why it has none."""

    line: int
    digest: str
    """Tells this record from any other that might stand in its place."""
    names: Mapping[str, object]
    """`id`, and `task_id` if the record has one: HumanEval's scorer looks for that."""
    request: Request | MidfillError
    ending: str = ""
    """Moved from the end of the gap to the suffix, and to be put back after the completion."""

    def completed(self, result: Result) -> dict[str, object]:
        best = result.suggestions[0] if result.suggestions else None
        fields = {
            **self.names,
            "completion": best.text + self.ending if best else "",
            "confidence": round(best.confidence, 4) if best and best.confidence is not None else None,
            "syntax": best.syntax if best else None,
            "ms": round(result.ms, 1),
            "passes": result.passes,
        }
        return fields if best else {**fields, "reason": result.reason}

    def failed(self, error: object) -> dict[str, object]:
        # A message may quote a value, and a value may be megabytes long.
        return {**self.names, "error": f"line {self.line}: {error}"[:_MAX_ERROR_CHARACTERS]}


def parse_record(line: Line, defaults: Mapping[str, Any]) -> Record:
    """`defaults` are keywords for `Request`, which the record's own fields override."""
    names: dict[str, object] = {"id": line.number}
    request: Request | MidfillError
    ending = ""
    try:
        fields = _load(line.text)
        names = {**names, **_names(fields)}
        if SURROGATE.search(line.text or ""):
            raise MidfillError("not valid UTF-8; save the file as UTF-8")
        request, ending = _request(fields, defaults)
    except MidfillError as error:
        request = error.with_traceback(None)
    return Record(line.number, digest([names["id"], line.text]), names, request, ending)


def digest(value: object) -> str:
    return hashlib.blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=6).hexdigest()


def _load(text: str | None) -> dict[str, Any]:
    if text is None:
        raise MidfillError(f"longer than the limit of {MAX_RECORD_CHARACTERS:,} characters")
    too_deep = MidfillError(f"nested deeper than the limit of {MAX_RECORD_NESTING} levels")
    try:
        fields = json.loads(text, strict=False)  # a raw tab in a string can mean only one thing
    except json.JSONDecodeError as error:
        problem = f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
        hint = " (each record must be on one line; `jq -c` does that)" if text in ("{", "[") else ""
        raise MidfillError(problem + hint) from None
    except RecursionError:
        raise too_deep from None
    except ValueError:
        raise MidfillError("holds a number with too many digits") from None
    if not isinstance(fields, dict):
        hint = " (`jq -c '.[]'` puts an array's items on lines)" if isinstance(fields, list) else ""
        raise MidfillError(f"not a JSON object{hint}")
    level: list[Any] = [fields]
    for _ in range(MAX_RECORD_NESTING):
        children = (item for node in level for item in (node.values() if isinstance(node, dict) else node))
        if not (level := [item for item in children if isinstance(item, dict | list)]):
            return fields
    raise too_deep


def _names(fields: dict[str, Any]) -> dict[str, object]:
    names = {key: fields[key] for key in ("id", "task_id") if fields.get(key) is not None}
    for key, value in names.items():
        if not isinstance(value, str | int) and not (isinstance(value, float) and math.isfinite(value)):
            raise MidfillError(f"{key} must be a string or a number")
        if len(str(value)) > MAX_ID_CHARACTERS:
            raise MidfillError(f"{key} is longer than the limit of {MAX_ID_CHARACTERS:,} characters")
    return {"id": names["task_id"], **names} if "task_id" in names else names


def _request(fields: dict[str, Any], defaults: Mapping[str, Any]) -> tuple[Request, str]:
    prefix = _text(fields, "prompt" if fields.get("prefix") is None and "prompt" in fields else "prefix")
    suffix = _text(fields, "suffix")
    options = dict(defaults)
    ending = ""
    if task := _HUMANEVAL.match(str(fields.get("task_id"))):
        options["language"] = "python"
        # These gaps include their last newline, which a completion does not.
        ending = "\n" if task[1] else ""
    # Exports from tables write "" or null for a value that is not there.
    options |= {key: fields[key] for key in ("language", "path", "span") if fields.get(key) not in (None, "")}
    request = Request(prefix, ending + suffix, **options)
    if request.path and ("\0" in request.path or SURROGATE.search(request.path)):
        raise MidfillError("path is not a valid file name")
    return request, ending


def _text(fields: dict[str, Any], key: str) -> str:
    # A misspelt suffix must not pass for an empty one: the completion would look fine, and be wrong.
    if key not in fields:
        raise MidfillError(f'has no "{key}" (where there is no text, give "")')
    text = fields[key]
    if not isinstance(text, str):
        raise MidfillError(f"{key} must be a string")
    if half := SURROGATE.search(text):
        raise MidfillError(f"{key} holds half of a character (U+{ord(half[0]):04X})")
    return text
