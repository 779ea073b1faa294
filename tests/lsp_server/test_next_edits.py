"""The real history and finders, with a scripted model to weigh and write."""

import threading

import pytest

from midfill.bench.lsp_client import INVOKED, position
from tests.infill.next_edit.editing import ScriptedModel
from tests.lsp_server.editing import ENCODINGS, Typist, applied, configure, flush, position_of
from tests.lsp_server.fakes import until
from tests.lsp_server.test_hinting import editor  # noqa: F401

OLD = """def count(s):
    pos‸ = 0
    while pos < len(s):
        print("😀é", s[pos])
        pos += 1
    return pos
"""
BEGUN = OLD.replace("pos‸", "offset‸")
DONE = OLD.replace("pos", "offset").replace("‸", "")


def ask(typist, method="midfill/nextEdit", **params):
    params = {"textDocument": typist.document, "position": position(typist.at), **params}
    return typist.client.request(method, params)


def edits(typist, *args, **params):
    return typist.client.answer(ask(typist, *args, **params))["result"]["edits"]


def accept(typist, edit):
    assert edit["textDocument"] == typist.document
    return typist.make(applied(typist.text, edit["range"], edit["text"] + "‸"))


@pytest.fixture
def typist(client, tmp_path):
    return Typist(client, OLD, (tmp_path / "a.py").as_uri()).make(BEGUN)


@pytest.fixture
def rewriter(model):
    """Makes the server's model one that can rewrite. It waits for `may_answer`."""
    scripted = ScriptedModel()
    scripted.may_answer = threading.Event()
    scripted.may_answer.set()

    def rewrite(*given):
        found = yield from scripted.rewrite(*given)
        while not scripted.may_answer.wait(0.005):
            yield
        return found

    model.rewrite = rewrite
    return scripted


@pytest.fixture
def moved_on(client, rewriter, tmp_path):
    """The cursor has moved on to a line that only the model can write."""
    rewriter.writes = {"done = 0": "done = 1"}
    typist = Typist(client, "get(first‸)\ndone = 0\n", (tmp_path / "a.py").as_uri())
    typist.make("get(first, timeout=5‸)\ndone = 0\n")
    typist.at = (1, 8)
    return typist


@pytest.mark.parametrize("method", ["midfill/nextEdit", "textDocument/copilotInlineEdit"])
@pytest.mark.parametrize(("mark", "end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_rename_is_carried_through_and_then_there_is_silence(client, method, mark, end):
    typist = Typist(client, mark + OLD.replace("\n", end))
    assert edits(typist, method) == []
    typist.make(mark + BEGUN.replace("\n", end))
    for _ in range(4):
        [edit] = edits(typist, method, context={"triggerKind": 2})
        assert edit["oldText"] == "pos"
        accept(typist, edit)
    assert typist.text == mark + DONE.replace("\n", end)
    assert edits(typist, method) == []


def test_all_of_a_kind(typist):
    text = typist.text
    for edit in sorted(edits(typist, all=True), key=lambda edit: -edit["range"]["start"]["line"]):
        text = applied(text, edit["range"], edit["text"])
    assert text == DONE


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("is_open", [False, True])
def test_an_edit_in_another_file_of_a_linked_folder(fresh, tmp_path, encoding, is_open):
    (tmp_path / "disk").mkdir()
    (root := tmp_path / "link").symlink_to(tmp_path / "disk")
    other = 'from a import weigh_parcel\n\nprint("😀é", weigh_parcel(1))\n'
    (root / "b.py").write_text(other, "utf-8")
    fresh.initialize(capabilities={"general": {"positionEncodings": [encoding]}}, rootUri=root.as_uri())
    fresh.settled()
    if is_open:
        fresh.open((root / "b.py").as_uri(), other)
    typist = Typist(fresh, "def weigh_parcel‸(parcel):\n    return parcel\n", (root / "a.py").as_uri())
    typist.make("def weigh_box‸(parcel):\n    return parcel\n")
    found = until(lambda: edits(typist, all=True), 10)
    for edit in found:
        assert edit["textDocument"] == {"uri": (root / "b.py").as_uri(), "version": 1 if is_open else None}
        other = applied(other, edit["range"], edit["text"], encoding)
    assert other == 'from a import weigh_box\n\nprint("😀é", weigh_box(1))\n'
    assert edits(typist, "textDocument/copilotInlineEdit") == []


def test_a_stale_version_gets_nothing(moved_on, rewriter):
    typist = moved_on
    assert edits(typist, textDocument={**typist.document, "version": 1}) == []
    rewriter.may_answer.clear()
    number = ask(typist)
    until(lambda: rewriter.asked)
    typist.make(BEGUN + "\n")
    assert typist.client.answer(number)["result"] == {"edits": []}


def test_ghost_text_goes_first_and_the_edit_still_comes(moved_on, model, rewriter):
    typist = moved_on
    rewriter.may_answer.clear()
    number = ask(typist)
    until(lambda: rewriter.asked)
    assert typist.offered() == ["1"]
    assert number not in typist.client.answers
    rewriter.may_answer.set()
    assert len(typist.client.answer(number)["result"]["edits"]) == 1
    assert until(lambda: model.prepared)


def test_an_edit_does_not_displace_ghost_text(moved_on, model, rewriter):
    typist = moved_on
    model.may_answer.clear()
    ghost, number = typist.client.inline(typist.uri, typist.at), ask(typist)
    flush(typist.client)
    assert rewriter.asked == []
    model.may_answer.set()
    assert typist.client.answer(ghost)["result"]["items"] and typist.client.answer(number)["result"]["edits"]


@pytest.mark.parametrize("undone", [False, True], ids=["dismissed", "accepted and undone"])
def test_an_edit_that_was_turned_down_does_not_come_back(typist, undone):
    [edit] = edits(typist)
    if undone:
        edits(accept(typist, edit))
        typist.make(BEGUN)
    else:
        typist.tell("midfill/dismiss", edit=edit)
    assert edit["range"] not in [each["range"] for each in edits(typist, all=True)]


def test_one_setting_turns_it_off(typist):
    configure(typist.client, nextEdits=False)
    assert edits(typist) == []
    configure(typist.client)
    assert edits(typist)


def test_a_file_that_was_loaded_again_shows_no_intent(client):
    typist = Typist(client, OLD)
    client.change(typist.uri, 2, (0, 0), position_of(typist.text, len(typist.text)), BEGUN.replace("‸", ""))
    typist.version = 2
    assert edits(typist) == []


@pytest.mark.parametrize(
    ("members", "offered"), [(["lookup"], ["lookup"]), (["get", "lookup"], []), ([], [])]
)
def test_the_languages_own_server_tells_an_unknown_receivers_type(editor, members, offered):  # noqa: F811
    text = "class Cache:\n    def get‸(self):\n        pass\n\nopened().get()\n"
    typist = Typist(editor, text).make(text.replace("get‸", "lookup‸"))
    number = ask(typist)
    asked = editor.reply("midfill/relay", [[{"label": name} for name in members]])
    assert asked["position"] == position((4, 9))
    assert [edit["text"] for edit in editor.answer(number)["result"]["edits"]] == offered


def test_a_checkout_that_changes_one_line_shows_no_intent(client, tmp_path):
    typist = Typist(client, OLD, (tmp_path / "a.py").as_uri())
    (tmp_path / "a.py").write_text(BEGUN.replace("‸", ""), "utf-8")
    assert edits(typist.make(BEGUN)) == []


def test_an_edit_says_how_many_remain_and_where_a_value_is_wanted(typist, client, tmp_path):
    assert edits(typist)[0]["remaining"] == 3
    text = "def send(‸body):\n    pass\n\nsend(1)\n"
    [edit] = edits(Typist(client, text, (tmp_path / "b.py").as_uri()).make(text.replace("‸", "to, ‸")))
    assert (edit["text"], edit["cursor"]) == (", ", 0)


def diagnostic(line, start, end, message):
    return {"range": {"start": position((line, start)), "end": position((line, end))}, "message": message}


def test_only_an_error_that_an_edit_caused_gets_a_fix(client, rewriter):
    text = "size = 1\nprint(sise)\nprint(sice)\n\n\nshow(‸1)\n\n\nprint(lenght)\n"
    old, far = (diagnostic(line, 6, 10, f"Undefined on line {line}. Did you mean 'size'?") for line in (1, 2))
    new = diagnostic(8, 6, 12, "Undefined. Did you mean 'size'?")
    typist = Typist(client, text).make(text.replace("‸1", "2‸"))
    assert edits(typist, diagnostics=[old]) == []
    assert edits(typist, diagnostics=[old, far], position=position((3, 0))) == []  # It came into view.
    [edit] = edits(typist, diagnostics=[old, far, new])
    assert (edit["oldText"], edit["text"], rewriter.asked[-1].hint) == ("lenght", "size", new["message"])


def edits_in_view(typist, model):
    assert typist.offered(INVOKED)
    return [snippet.text for snippet in model.requests[-1].related if snippet.kind == "edit"]


def test_ghost_text_sees_the_edits_on_other_lines(typist, model):
    assert edits_in_view(typist, model) == []
    below = BEGUN.replace("‸", "")
    for typed in ("r", "re", "res"):
        assert edits_in_view(typist.make(below + typed + "‸"), model) == ["-    pos = 0\n+    offset = 0\n"]


def test_an_excluded_file_leaves_no_trace_even_once_it_is_let_in(client, model, tmp_path):
    configure(client, exclude=["private.py"])
    private = Typist(client, OLD, (tmp_path / "private.py").as_uri()).make(BEGUN)
    assert edits(private) == []
    configure(client)
    assert edits(private) == []
    assert edits_in_view(Typist(client, "x = ‸"), model) == []


def test_a_private_key_that_was_deleted_leaves_no_trace(client, model):
    key = "key = '''-----BEGIN PRIVATE KEY-----\n" + "MIIEvQIBADANBgkq" * 8 + "'''"
    Typist(client, OLD + key, "untitled:2").make(OLD + "key = read()")
    assert edits_in_view(Typist(client, "x = ‸"), model) == []
