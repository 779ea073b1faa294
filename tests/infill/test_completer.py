"""The main job, with the real default model."""

import ast
import subprocess
import sys
import time
from dataclasses import replace

import pytest

from engine.steps import finish, in_turn
from infill import Completer, Request, Snippet
from infill.models.context import Context
from infill.models.interface import Control

pytestmark = pytest.mark.model

POINT = "class Point:\n    def __init__(self, x, y, z):\n        self.x = x\n        self.y = y\n        ‸\n"


@pytest.fixture(scope="module")
def base():
    """For what is particular to a bidirectional model."""
    return Completer("base")


def ask(completer, text, *, stop=None, trace=None, **options):
    request = Request(*text.split("‸"), **{"language": "python", **options})
    return completer.complete(request, stop=stop, trace=trace)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (POINT, "self.z = z"),
        ("import ma‸\n\nprint(math.pi)\n", "th"),
        ("def area(width, height):\n    ‸ = width * height\n    return result\n", "result"),
        ("import os\nimport sys‸\nimport time\n", ""),
        ("def f(values):\n    total = 0\n\n‸\n        total += value\n", "    for value in values:"),
        ("# the mask is [MASK], see [SEP]\n" + POINT, "self.z = z"),
    ],
)
def test_it_fills_the_gap_with_both_sides_in_view(completer, text, expected):
    assert ask(completer, text, span="line").completion == expected


def test_it_finds_that_several_lines_are_missing(completer):
    first, *body = ask(
        completer, "def load(path):\n‸\n    except OSError:\n        return None\n"
    ).completion.split("\n")
    assert first == "    try:"
    assert "path" in "".join(body)


def test_a_block_has_all_the_lines_that_are_missing(completer):
    names = ["host", "port", "user", "password"]
    text = f"class Login:\n    def __init__(self, {', '.join(names)}, timeout):\n        self.host = host\n"
    text += "        self.port = port\n‸\n        self.timeout = timeout\n"
    expected = "        self.user = user\n        self.password = password"
    assert ask(completer, text, span="block").completion == expected


def test_an_assignment_left_unfinished_elsewhere_does_not_silence_it(completer):
    text = "total = 0\ntotal = total + price(apple)\ntotal =‸\nprint(total)\n"
    related = (Snippet("copy.py", text.replace("‸", "").partition("\n")[2]),)
    assert ask(completer, text, automatic=True, related=related).completion.strip()


def test_a_tab_indented_file_gets_tabs(completer):
    text = POINT.replace("    ", "\t").replace("\t\t‸", "‸")
    assert ask(completer, text, span="line").completion == "\t\tself.z = z"


def test_alternatives_differ_and_all_parse(completer):
    text = "def scale(values, factor):\n    total = ‸\n    return total\n"
    result = ask(completer, text, span="line", limit=3)
    assert len({suggestion.text for suggestion in result.suggestions}) > 1
    for suggestion in result.suggestions:
        ast.parse(text.replace("‸", suggestion.text))


def test_the_same_request_gives_the_same_answer_whatever_came_before(completer):
    first = ask(completer, POINT).suggestions
    ask(completer, POINT.replace("‸", "self.‸"))
    assert ask(completer, POINT).suggestions == first
    ask(completer, "x = ‸")
    assert ask(completer, POINT).suggestions == first


def test_requests_that_share_passes_get_the_same_answers(completer):
    requests = [
        Request(*text.split("‸"), language="python", max_tokens=12)
        for text in (POINT, "import ‸\n", "x = [1, ‸]\n")
    ]
    together = in_turn(map(completer.begin, requests), 3)
    assert [result.suggestions for result in together] == [
        completer.complete(r).suggestions for r in requests
    ]


def test_after_preparing_neither_typing_nor_a_new_line_reads_the_context_again(base, monkeypatch):
    prefix, backend, read = (
        POINT.replace("z):", "z, w):").partition("‸")[0],
        base.pipeline.model.quick.reader.backend,
        [],
    )
    encode = type(backend).encode
    monkeypatch.setattr(type(backend), "encode", lambda *context: read.append(context) or encode(*context))
    base.prepare(Request(prefix, "\n", language="python"))
    assert len(read) == 1
    for typed, expected in [("self.z ", "= z"), ("self.z = z\n        self.w ", "= w")]:
        request = Request(prefix + typed, "\n", language="python", automatic=True)
        assert base.complete(request).completion == expected
    assert len(read) == 1


def test_a_deadline_cuts_the_reading_short_and_what_was_read_is_kept(base):
    def pauses(steps):
        return sum(1 for _ in steps)

    def prepared(name, asked_first):
        context, late = Context(f"{name} = 1\nx = ", "\n"), iter([False] * 5)
        control = Control("fast", None, None, 0.0, lambda _: None, bool, bool, bool)
        if asked_first:
            hurried = replace(control, overdue=lambda: next(late, True))
            assert finish(base.pipeline.model.propose(context, hurried)).candidates == []
        return pauses(base.pipeline.model.prepare(context, control))

    assert prepared("first", True) == prepared("second", False) - 5 > 10


def test_steps_deadline_and_stop_end_the_decoding(completer):
    text = "def describe(user):\n    ‸\n    return text\n"
    assert ask(completer, text, steps=2).passes == 2
    late = ask(completer, "import os\n" + text, deadline_ms=1, stop=lambda: time.sleep(0.002))
    assert late.reason == "the deadline passed"
    seen = []
    result = ask(completer, text, stop=lambda: bool(seen), trace=lambda number, pieces: seen.append(pieces))
    assert (result.reason, result.suggestions, len(seen)) == ("cancelled", (), 1)
    assert None in seen[0]


def test_a_candidate_that_fails_the_check_is_masked_there_and_denoised_again(base):
    def propose(fault):
        never = lambda *_: False  # noqa: E731
        control = Control("fast", None, None, 0.0, fault, never, never, never)
        return finish(base.pipeline.model.propose(Context(*POINT.split("‸")), control))

    plain = propose(lambda text: None)
    mended = propose(
        lambda text: len("self.z = ") if text.startswith("self.z = z") else 0 if text < "self.z = " else None
    )
    new = {candidate.text for candidate in mended.candidates} - {
        candidate.text for candidate in plain.candidates
    }
    assert mended.passes > plain.passes
    assert any(text.startswith("self.z =") and not text.startswith("self.z = z") for text in new)


def test_completing_on_the_cpu_imports_neither_torch_nor_transformers():
    program = """
import sys
from infill import Completer, Request
assert Completer(device="cpu").complete(Request("import ma", "\\nprint(math.pi)\\n")).completion
assert not {"torch", "transformers"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], check=True)
