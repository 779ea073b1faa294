import io
import sys
from pathlib import Path

import pytest

from infill import MidfillError, Result
from infill.text.languages import detect
from midfill.cli import options
from tests.midfill.cli.fake import checksum

CLEAN = "def f():\n\tcafe\u0301 = 'é'\n\treturn <FILL>\n\n# end  \n"
CODED = "# coding: latin-1\ns = 'é'\nx = <FILL>\n"

pytestmark = pytest.mark.usefixtures("model")


def save(name, text, encoding="utf-8"):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def test_prints_the_result_and_leaves_the_file(midfill):
    path = save("a.py", "x = <FILL>\n")
    code, out, err = midfill("fill", path)
    assert (code, out) == (0, b"x = 1\n")
    assert "a.py:1:5: filled (syntax valid, confidence 0.75, 2 passes" in err
    assert path.read_bytes() == b"x = <FILL>\n"


def test_each_gap_sees_earlier_fills_and_no_marker(midfill, model):
    answers = iter([Result((), reason="no candidate parses"), "2", Result((), reason="nothing is missing")])
    model.answer = lambda request: next(answers)
    code, out, err = midfill("fill", save("a.py", "a = <FILL>\nb = <FILL>\nf(<FILL>)\n"))
    assert [(request.prefix, request.suffix) for request in model.requests] == [
        ("a = ", "\nb = \nf()\n"),
        ("a = \nb = ", "\nf()\n"),
        ("a = \nb = 2\nf(", ")\n"),
    ]
    assert (code, out) == (1, b"a = <FILL>\nb = 2\nf()\n")
    assert "a.py:1:5: not filled: no candidate parses" in err


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        (CLEAN.replace("\n", "\r\n"), "utf-8"),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        (CLEAN.replace("\n", "\r\n", 1).replace("'\n", "'\r"), "utf-8"),
        (CLEAN.rstrip("\n"), "utf-8"),
        ("\ufeff" + CLEAN, "utf-8"),
        ("\ufeff" + CLEAN.replace("\n", "\r\n"), "utf-16-le"),
        ("\ufeff" + CLEAN, "utf-16-be"),
        (CODED, "latin-1"),
    ],
)
def test_no_byte_outside_the_span_changes(midfill, model, text, encoding):
    model.answer = lambda request: "'ü'"
    path = save("a.py", text, encoding)
    expected = text.replace("<FILL>", "'ü'").encode(encoding)
    assert midfill("fill", path)[:2] == (0, expected)
    assert midfill("fill", path, "--write")[:2] == (0, b"")
    assert path.read_bytes() == expected
    assert [model.requests[0].prefix, model.requests[0].suffix] == text.lstrip("\ufeff").split("<FILL>")


def test_an_ambiguous_encoding_is_asked_for(midfill):
    path = save("a.py", "s = '€' * <FILL>\n", "cp1252")
    code, _, err = midfill("fill", path)
    assert code == 1
    assert "--encoding" in err
    assert midfill("fill", path, "--encoding", "cp1252")[:2] == (0, b"s = '\x80' * 1\n")


def test_a_completion_that_the_encoding_cannot_hold_is_not_used(midfill, model):
    model.answer = lambda request: "'秒'"
    code, out, err = midfill("fill", save("a.py", CODED, "latin-1"))
    assert (code, out) == (1, CODED.encode("latin-1"))
    assert "cannot hold" in err


@pytest.mark.parametrize(("name", "head"), [("A.PY", ""), ("tool", "#!/usr/bin/env python3\n")])
def test_the_language_can_be_told(midfill, model, name, head):
    midfill("fill", save(name, head + CLEAN))
    [request] = model.requests
    assert detect(request.language, request.path, request.prefix) == "python"


@pytest.mark.parametrize(
    ("text", "at", "expected"),
    [
        ("ab\ncd\n", "1:1", "1ab\ncd\n"),
        ("ab\r\ncd\r\n", "1:3", "ab1\r\ncd\r\n"),
        ("ab\rcd", "2:3", "ab\rcd1"),
        ("ab\n", "2:1", "ab\n1"),
        ("", "1:1", "1"),
        ("\ufeff\t😀b\n", "1:3", "\ufeff\t😀1b\n"),
        ("a\f\u2028b\ncd\n", "2:2", "a\f\u2028b\nc1d\n"),
        ("<FILL> + <FILL>\n", "1:10", "<FILL> + 1\n"),
        ("<FILL> + <FILL>\n", "1:6", "1 + <FILL>\n"),
        ("<FILL> + <FILL>\n", "1:7", "<FILL>1 + <FILL>\n"),
    ],
)
def test_at(midfill, model, text, at, expected):
    assert midfill("fill", save("a.py", text), "--at", at)[:2] == (0, expected.encode())
    assert not {"<", ">"} & set(model.requests[0].prefix + model.requests[0].suffix)


def test_standard_input_and_the_shared_flags(midfill, model, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"x := <FILL>\r\n")))
    flags = ["--language", "go", "--span", "line", "--effort", "fast", "--steps", 3, "--context-tokens", 64]
    assert midfill("fill", "-", *flags)[:2] == (0, b"x := 1\r\n")
    [sent] = model.requests
    assert (sent.language, sent.span, sent.effort, sent.steps, sent.context_tokens) == (
        "go",
        "line",
        "fast",
        3,
        64,
    )
    assert (sent.min_confidence, sent.automatic, sent.deadline_ms) == (0, False, 0)


@pytest.mark.parametrize(
    ("argv", "code", "message"),
    [
        (["missing.py"], 1, "missing.py: No such file"),
        (["."], 1, "is a folder"),
        (["plain.py"], 1, "has no <FILL> marker"),
        (["binary.py"], 1, "is a binary file"),
        ([".env"], 1, ".env: refused"),
        ([".env", "--no-project"], 1, ".env: refused"),
        (["private/a.py", "--no-project"], 1, "refused"),
        (["locked.py", "--write"], 1, "is read-only"),
        (["plain.py", "--at", "9:1"], 1, "has no line 9: it has 1 line"),
        (["plain.py", "--at", "1:7"], 1, "it ends at column 6"),
        (["plain.py", "--at", "0:1"], 2, "counted from 1"),
        (["plain.py", "locked.py", "--at", "1:1"], 2, "takes one file"),
        (["-", "--write"], 2, "cannot change standard input"),
        (["locked.py", "--encoding", "klingon"], 2, "unknown encoding"),
        (["locked.py", "--steps", "0"], 2, "at least 1"),
    ],
)
def test_refusals_come_before_the_model(midfill, model, argv, code, message):
    save(".git/HEAD", "")
    save(".midfillignore", "private/\n")
    save("private/a.py", "x = <FILL>\n")
    save("plain.py", "x = 1\n")
    save("binary.py", "\0\0\0<FILL>")
    save(".env", "TOKEN=<FILL>\n")
    save("locked.py", "x = <FILL>\n").chmod(0o444)
    exit_code, out, err = midfill("fill", *argv)
    assert (exit_code, out, model.loads) == (code, b"", 0)
    assert message in err.splitlines()[-1]


def test_the_other_files_are_still_done(midfill, model):
    first, last = save("a.py", "a = <FILL>"), save("b.py", "b = <FILL>\n")
    code, out, err = midfill("fill", first, "missing.py", last)
    assert (code, out, model.loads) == (1, b"==> a.py <==\na = 1\n==> b.py <==\nb = 1\n", 1)
    assert "2 of 3 files filled" in err


def test_a_file_saved_meanwhile_is_kept(midfill, model):
    first, last = save("a.py", "a = <FILL>\n"), save("b.py", "b = <FILL>\n")
    model.answer = lambda request: first.write_bytes(b"mine") and "1"
    code, _, err = midfill("fill", "--write", first, last)
    assert (code, first.read_bytes(), last.read_bytes()) == (1, b"mine", b"b = 1\n")
    assert "a.py: changed while" in err
    assert "a.py:1:5: filled" not in err


def test_a_model_that_cannot_load_is_reported_once(midfill, monkeypatch):
    def fail(args):
        raise MidfillError("no network")

    monkeypatch.setattr(options, "load_completer", fail)
    files = save("a.py", CLEAN), save("b.py", CLEAN)
    assert midfill("fill", *files) == (2, b"", "midfill: no network\n")


def test_an_interrupt_writes_no_half_filled_file(midfill, model):
    def answer(request):
        if len(model.requests) == 2:
            raise KeyboardInterrupt
        return checksum(request)

    model.answer = answer
    path = save("a.py", CLEAN * 2)
    assert midfill("fill", "--write", path) == (130, b"", "midfill: interrupted\n")
    assert path.read_bytes() == CLEAN.encode() * 2


def test_context_comes_from_the_project_unless_switched_off(midfill, model):
    save(".git/HEAD", "")
    save(
        "prices.py", "def net_price(gross_amount, tax_rate):\n    return gross_amount / (<FILL> + tax_rate)\n"
    )
    path = save("shop.py", "from prices import net_price\n\ntotal = net_price(gross_amount, <FILL>)\n")
    midfill("fill", path)
    midfill("fill", path, "--no-project")
    informed, alone = model.requests
    related = "".join(snippet.text for snippet in informed.related)
    assert "def net_price" in related
    assert "<FILL>" not in related
    assert alone.related == ()


def test_trace_shows_one_plain_line_a_pass(midfill, model):
    model.answer = lambda request: "[red]\n\t\x1b"
    _, out, err = midfill("fill", save("a.py", "x = <FILL>\n"), "--trace")
    assert err.splitlines()[:3] == ["a.py:1:5", "  pass  1 |░red]⏎⇥\\x1b░", "  pass  2 |[red]⏎⇥\\x1b"]
    assert err.splitlines()[3] == "  chosen  |[red]⏎⇥\\x1b"
    assert b"pass" not in out
