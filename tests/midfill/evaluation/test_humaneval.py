import pytest

from infill import MidfillError
from midfill.evaluation.humaneval import read_tasks
from tests.midfill.evaluation.samples import BODY, HEAD, MULTI, SINGLE, record, write_tasks


def test_line_tasks_move_their_last_newline_to_the_suffix(tmp_path):
    tasks = read_tasks(write_tasks(tmp_path / "tasks.jsonl.gz", SINGLE + MULTI))
    assert len(tasks) == 14
    for task in tasks:
        assert task.prefix + task.answer + task.suffix == HEAD + "".join(BODY)
        assert task.suffix.startswith("\n")
        assert task.span == {"single-line": "line", "multi-line": "block"}[task.kind]


def test_a_random_span_is_left_as_it_is(tmp_path):
    (task,) = read_tasks(write_tasks(tmp_path / "tasks.jsonl", [record("RandomSpan", 0, 1)]))
    assert (task.answer, task.span) == (BODY[0], "auto")


def test_the_request_does_not_depend_on_the_answer(tmp_path):
    other = {**MULTI[0], "canonical_solution": "    a = 1\n    b = 2\n    c = 3\n"}
    first, second = read_tasks(write_tasks(tmp_path / "tasks.jsonl", [MULTI[0], other]))
    assert first.answer != second.answer
    assert first.request() == second.request()


def test_samples_are_seeded_and_nested(tmp_path):
    path = write_tasks(tmp_path / "tasks.jsonl", MULTI)
    assert read_tasks(path, sample=3, seed=1) == read_tasks(path, sample=6, seed=1)[:3]
    assert read_tasks(path, sample=6, seed=1) != read_tasks(path, sample=6, seed=2)


def test_lines_filter_before_sampling(tmp_path):
    tasks = read_tasks(write_tasks(tmp_path / "tasks.jsonl", MULTI), sample=5, lines=range(2, 4))
    assert sorted(task.answer.count("\n") + 1 for task in tasks) == [2, 2, 2, 3, 3]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "holds no tasks"),
        (b"\nprint(1)\n", ":2: is not a JSON object"),
        (b'{"task_id": "a", "prompt": 1}', 'no text in "prompt"'),
        (b"\x1f\x8b\x08\x00", "damaged"),
    ],
)
def test_bad_files_are_refused(tmp_path, data, message):
    (tmp_path / "tasks").write_bytes(data)
    with pytest.raises(MidfillError, match=message):
        read_tasks(tmp_path / "tasks")
