"""Asking for each task's completion, and judging it."""

import ast
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from infill.request import Request, Result
from midfill.evaluation import execution
from midfill.evaluation.code_lines import parse
from midfill.evaluation.task import Task

MIN_SHOWN_CHARACTERS = 3
"""A shorter automatic suggestion saves no typing, and counts as none."""


@dataclass(frozen=True)
class TaskResult:
    task: Task
    result: Result
    ms: float
    verdict: execution.Verdict | None = None
    """None if the program was not to be run."""
    parses: bool | None = None
    """None if nothing was returned, or nothing can be said."""

    @property
    def exact(self) -> bool:
        """The same text as the answer, but for spaces at the ends of lines."""
        rest_of_line = self.task.suffix.partition("\n")[0]
        return _lines(self.result.completion + rest_of_line) == _lines(self.task.answer + rest_of_line)

    @property
    def shown(self) -> bool:
        return len(self.result.completion) >= MIN_SHOWN_CHARACTERS

    @property
    def right(self) -> bool:
        """Shown, and accepting it types nothing but what the author typed."""
        return self.shown and self.task.answer.startswith(self.result.completion)

    def record(self) -> dict[str, object]:
        """One line of the results file, with enough of the surroundings to read a failure."""
        task, result = self.task, self.result
        return {
            "id": task.id,
            "kind": task.kind,
            "language": task.language,
            "before": task.prefix[-300:],
            "answer": task.answer,
            "completion": result.completion,
            "after": task.suffix[:150],
            "exact": self.exact,
            **({"shown": self.shown, "right": self.right} if task.automatic else {}),
            "verdict": self.verdict,
            "parses": self.parses,
            "confidence": result.suggestions[0].confidence if result.suggestions else None,
            "reason": result.reason,
            "passes": result.passes,
            "tokens": result.tokens,
            "ms": round(self.ms, 1),
        }


def run_tasks(
    tasks: Iterable[Task],
    complete: Callable[[Request], Result],
    options: Mapping[str, Any] | None = None,
    *,
    execute: bool = False,
) -> Iterator[TaskResult]:
    """`options` are keywords for `Request`. With `execute`, generated code is run."""
    for task in tasks:
        request = task.request(options)
        start = time.perf_counter()
        result = complete(request)
        ms = (time.perf_counter() - start) * 1000
        program = task.prefix + result.completion + task.suffix
        verdict = execution.execute(f"{program}\n{task.test}") if execute and task.test else None
        parses = None
        # An automatic suggestion may be only a head, and a file that did not parse before proves nothing.
        if result.completion and not task.automatic:
            if _parses(program, task.language):
                parses = True
            elif _parses(task.prefix + task.answer + task.suffix, task.language):
                parses = False
        yield TaskResult(task, result, ms, verdict, parses)


def _parses(program: str, language: str) -> bool:
    if language != "python":
        return not parse(program, language).has_error
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(program)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.split("\n")]
