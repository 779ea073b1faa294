import random

from infill.next_edit import History
from infill.next_edit.history import MAX_EDITS

TEXT = "".join(f"name{n} = read({n})\n" for n in range(50))


class Typist:
    def __init__(self, text=TEXT):
        self.history, self.text = History(), text

    def set(self, text):
        self.history.record("a.py", self.text, text)
        self.text = text
        return self

    def replace(self, old, new):
        return self.set(self.text.replace(old, new, 1))

    def type(self, after, keys):
        """A backspace is `\\b`."""
        at = self.text.index(after) + len(after)
        for key in keys:
            start, key = (at - 1, "") if key == "\b" else (at, key)
            self.set(self.text[:start] + key + self.text[at:])
            at = start + len(key)
        return self

    @property
    def edits(self):
        return [(edit.line, edit.old, edit.new) for edit in self.history.recent().edits]


def test_keys_are_joined_into_one_edit():
    typist = Typist().type("name3 = read", "\b\b\b\bloaf\bd")
    assert typist.edits == [(3, ("name3 = read(3)",), ("name3 = load(3)",))]


def test_typed_lines_are_one_edit_and_a_return_to_one_of_them_is_another():
    typist = Typist().type("read(3)", "\nfirst = 1\n\nuse(first)")
    assert typist.edits == [(4, (), ("first = 1", "", "use(first)"))]
    assert typist.replace("first", "one").edits[1:] == [(4, ("first = 1",), ("one = 1",))]


def test_neighbouring_lines_are_separate_edits_and_move_with_the_text():
    typist = (
        Typist()
        .replace("read(7)", "load(7)")
        .replace("read(8)", "read(8, True)")
        .replace("name1 = read(1)\n", "")
    )
    assert [line for line, _, _ in typist.edits] == [6, 7, 1]


def test_an_edit_that_repeats_another_is_finished():
    typist = (
        Typist().replace("read(1)", "load(1)").replace("read(5)", "load(5)").replace("load(5)", "fetch(5)")
    )
    assert typist.edits[-1] == (5, ("name5 = load(5)",), ("name5 = fetch(5)",))


def test_undoing_everything_leaves_nothing():
    dice = random.Random(0)
    for _ in range(100):
        typist, versions = Typist(), []
        for line in dice.sample(range(0, 50, 3), 4):
            at = typist.text.index(f"({line})")
            for key in dice.choices("ab(\n ", k=dice.randint(1, 5)):
                versions.append(typist.text)
                typist.set(typist.text[:at] + key + typist.text[at:])
                at += 1
        assert typist.edits
        for version in reversed(versions):
            typist.set(version)
        assert typist.edits == []


def test_a_reformat_is_no_intent_and_keeps_what_was():
    typist = Typist().replace("read(9)", "load(9)")
    typist.set(typist.text.replace("9 = ", "9=").replace("(2)", "(\n    2\n)"))
    assert typist.edits == [(11, ("name9 = read(9)",), ("name9 = load(9)",))]


def test_a_checkout_is_no_intent_and_ends_the_edits_that_it_overwrites():
    typist = Typist().replace("read(9)", "load(9)")
    assert typist.set(TEXT.replace("read(1", "fetch(1").replace("read(9)", "None")).edits == []


def test_a_whole_file_that_is_pasted_is_no_intent():
    other = "".join(f"print({n})\n" for n in range(40))
    assert Typist().set(other).edits == []
    assert Typist().set("").set(other).edits == []


def test_several_cursors_make_an_edit_each():
    typist = Typist()
    for old, new in (("read", "reads"), ("reads", "readse")):
        typist.set(typist.text.replace(f"{old}(4)", f"{new}(4)").replace(f"{old}(20)", f"{new}(20)"))
    assert [new for _, _, new in typist.edits] == [("name4 = readse(4)",), ("name20 = readse(20)",)]


def test_line_ends_and_a_byte_order_mark_change_nothing():
    saved = Typist("\ufeff" + TEXT.replace("\n", "\r\n")).replace("name0", "first")
    assert saved.edits == Typist().replace("name0", "first").edits


def test_it_is_bounded():
    typist = Typist()
    for n in range(50):
        typist.replace(f"read({n})", f"read({n}, {n})")
    assert [line for line, _, _ in typist.edits] == list(range(50 - MAX_EDITS, 50))


def test_a_password_is_known_by_the_line_above_it():
    typist = Typist('password = (\n    "hunter2-hunter2"\n)\n' + TEXT).type("hunter2-", "3x")
    edits = typist.replace("read(40)", "load(40)").history.recent().edits
    assert [edit.holds_secret for edit in edits] == [True, False]
