from dataclasses import replace

import pytest

from infill.request import DEFAULT_MIN_CONFIDENCE
from midfill.evaluation.humaneval import read_tasks
from midfill.evaluation.report import share, summarise, tables
from midfill.evaluation.runner import run_tasks
from midfill.evaluation.task import Task
from tests.midfill.evaluation.samples import SINGLE, result, write_tasks

CURSOR = Task("a", "automatic", "x = ", "first(items)", "\n", language="python", span="auto", automatic=True)


def judge(task, completions, **keywords):
    answers = iter(completions)
    tasks = [task] * len(completions)
    return list(run_tasks(tasks, lambda _: result(next(answers), passes=2, tokens=3), **keywords))


@pytest.mark.parametrize(("hits", "n", "low", "high"), [(0, 10, 0, 0.2775), (50, 100, 0.4038, 0.5962)])
def test_wilson_intervals(hits, n, low, high):
    estimate = share([True] * hits + [False] * (n - hits))
    assert (estimate.low, estimate.high) == pytest.approx((low, high), abs=1e-4)


def test_each_figure_counts_its_own_kind_of_failure(tmp_path):
    (task,) = read_tasks(write_tasks(tmp_path / "tasks.jsonl", [SINGLE[2]]))
    lines = ["result += number  ", "result = result + number", "result -= number", "result +="]
    (row,) = summarise(judge(task, [*(" " * 8 + line for line in lines), ""], execute=True))
    assert (row.pass_at_1.value, row.exact.value, row.empty.value) == (0.4, 0.2, 0.2)
    assert (row.parses.value, row.parses.n) == (0.75, 4)
    assert (row.mean_passes, row.tokens_per_pass, row.shown) == (2, 1.5, None)


def test_nothing_is_run_unless_asked(tmp_path):
    (task,) = read_tasks(write_tasks(tmp_path / "tasks.jsonl", [SINGLE[0]]))
    (row,) = summarise(judge(task, [f"    open({str(tmp_path / 'ran')!r}, 'w')"]))
    assert row.pass_at_1 is None
    assert not (tmp_path / "ran").exists()


def test_automatic_suggestions_are_right_if_they_start_the_true_text():
    (row,) = summarise(judge(CURSOR, ["first(", "first(items)", "first(items))", "fi", ""]))
    assert row.shown.value == 3 / 5
    assert row.right_when_shown.value == 2 / 3
    assert row.right_characters.value == (6 + 12) / 5
    assert row.exact is None
    assert "60.0% (23-88)" in tables([row])


def test_only_automatic_requests_are_gated():
    assert CURSOR.request().min_confidence == DEFAULT_MIN_CONFIDENCE
    assert CURSOR.request({"min_confidence": 0.8}).min_confidence == 0.8
    assert replace(CURSOR, automatic=False).request({"min_confidence": 0.8}).min_confidence == 0


def test_parsing_in_other_languages_and_in_files_that_were_broken_before():
    task = Task("a", "rest", "int x = ", "1;", "\n", language="c", span="line")
    assert [outcome.parses for outcome in judge(task, ["2;", "2 +;"])] == [True, False]
    assert judge(replace(task, suffix="\n}}"), ["2;"])[0].parses is None
