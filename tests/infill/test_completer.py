"""The main job, with the real default model."""

import ast
import subprocess
import sys

import pytest

from engine.backends.pytorch.network import Network
from engine.steps import finish, in_turn
from infill import Request, Snippet
from infill.models.context import Context
from infill.models.interface import Control

pytestmark = pytest.mark.model

POINT = "class Point:\n    def __init__(self, x, y, z):\n        self.x = x\n        self.y = y\n        ‸\n"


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
        Request(*text.split("‸"), language="python") for text in (POINT, "import ‸\n", "x = [1, ‸]\n")
    ]
    together = in_turn(map(completer.begin, requests), 3)
    assert [result.suggestions for result in together] == [
        completer.complete(r).suggestions for r in requests
    ]


def test_after_preparing_neither_typing_nor_a_new_line_reads_the_context_again(completer, monkeypatch):
    prefix = POINT.replace("z):", "z, w):").partition("‸")[0]
    completer.prepare(Request(prefix, "\n", language="python"))
    monkeypatch.setattr(Network, "encoding", pytest.fail)
    for typed, expected in [("self.z ", "= z"), ("self.z = z\n        self.w ", "= w")]:
        request = Request(prefix + typed, "\n", language="python", automatic=True)
        assert completer.complete(request).completion == expected


def test_steps_deadline_and_stop_end_the_decoding(completer):
    text = "def describe(user):\n    ‸\n"
    assert ask(completer, text, steps=2).passes == 2
    assert ask(completer, "import os\n" + text, deadline_ms=1).reason == "the deadline passed"
    seen = []
    result = ask(completer, text, stop=lambda: bool(seen), trace=lambda number, pieces: seen.append(pieces))
    assert (result.reason, result.suggestions, len(seen)) == ("cancelled", (), 1)
    assert None in seen[0]


def test_a_candidate_that_fails_the_check_is_masked_there_and_denoised_again(completer):
    def propose(fault):
        never = lambda *_: False  # noqa: E731
        control = Control("fast", None, None, 1, 0.0, fault, never, never, never)
        return finish(completer._pipeline.model.propose(Context(*POINT.split("‸"), False), control))

    plain = propose(lambda text: None)
    mended = propose(
        lambda text: len("self.z = ") if text.startswith("self.z = z") else 0 if text < "self.z = " else None
    )
    new = {candidate.text for candidate in mended.candidates} - {
        candidate.text for candidate in plain.candidates
    }
    assert mended.passes > plain.passes
    assert any(text.startswith("self.z =") and not text.startswith("self.z = z") for text in new)


def test_importing_the_api_does_not_import_torch():
    subprocess.run(
        [sys.executable, "-c", "import infill, sys; assert 'torch' not in sys.modules"], check=True
    )
