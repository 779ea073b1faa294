import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lsprotocol import types

from lsp_server.documents import Document, Point
from tests.lsp_server.editing import ENCODINGS, places, position_of

texts = st.lists(
    st.sampled_from(
        ["a", " ", "é", "e\u0301", "秒", "😀", "\n", "\r", "\r\n", *"\f\v\x1c\x85\u2028\ufeff\0"]
    ),
    max_size=12,
).map("".join)
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)


def opened(text, encoding="utf-16"):
    return Document.opened(types.TextDocumentItem("untitled:1", "python", 1, text), encoding)


def edit(start, end, text):
    return types.TextDocumentContentChangePartial(
        range=types.Range(types.Position(*start), types.Position(*end)), text=text
    )


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.slow
@seeded
@given(text=texts, data=st.data())
def test_the_copy_equals_the_editors_after_random_edits(encoding, text, data):
    document = opened(text, encoding)
    for version in range(2, 8):
        start, end = sorted(data.draw(st.sampled_from(places(text))) for _ in range(2))
        new = data.draw(texts)
        change = edit(position_of(text, start, encoding), position_of(text, end, encoding), new)
        document, text = document.changed(change, version), text[:start] + new + text[end:]
        assert (document.text, document.version) == (text, version)
        assert document.lines == opened(text).lines


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.slow
@seeded
@given(text=texts)
def test_positions_and_offsets_agree_with_the_editors(encoding, text):
    document = opened(text, encoding)
    for offset in places(text):
        position = types.Position(*position_of(text, offset, encoding))
        point = document.point(position)
        assert document.offset(point) == offset
        assert document.point_at(offset) == point
        assert document.range(point, point).start == position


@pytest.mark.parametrize("breaker", "\f\v\x1c\x85\u2028")
def test_only_cr_and_lf_end_a_line(breaker):
    document = opened(f"a{breaker}b\nc\n").changed(edit((1, 0), (1, 1), "X"), 2)
    assert document.text == f"a{breaker}b\nX\n"


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_position_past_an_end_is_clamped(encoding, end):
    document = opened(f"abc{end}d😀", encoding)
    assert document.point(types.Position(0, 4)) == document.point(types.Position(0, 99)) == Point(0, 3)
    assert document.point(types.Position(1, 2**31 - 1)) == document.point(types.Position(7, 0)) == Point(1, 2)


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 2), ("utf-8", 4), ("utf-16", 2)])
def test_a_position_inside_a_character_is_its_start(encoding, column):
    assert opened("a😀b", encoding).point(types.Position(0, column)) == Point(0, 1)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_lone_surrogate_is_one_column(encoding):
    assert opened("a\udce9b", encoding).changed(edit((0, 2), (0, 3), "X"), 2).text == "a\udce9X"


def test_a_change_without_a_range_replaces_everything():
    change = types.TextDocumentContentChangeWholeDocument("new\n")
    assert opened("old").changed(change, 2).lines == ("new\n", "")
