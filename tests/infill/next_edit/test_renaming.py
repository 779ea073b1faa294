"""A rename that Midfill ends leaves every name bound as it was. Python itself is the judge."""

import dis
import random
import re
from types import CodeType

import pytest

from midfill.evaluation.uncommitted import Uncommitted
from tests.infill.next_edit.editing import Session

NAMES = ["ant", "bee", "cat"]
DEFINES = ("{a} = {b}", "for {a} in {b}: pass", "import os as {a}", "with {b} as {a}: pass")
USES = (
    "log({a}, {b}.{c}, '{a}')",
    "log({a}={b})",
    "log([{a} for {b} in {c}])",
    "log(lambda {a}={b}: {c})",
    "log(f'{{{a}}} {b}')",
    "{a} += 1",
)


def statements(dice, depth):
    for _ in range(dice.randint(2, 4)):
        a, b, c = dice.choices(NAMES, k=3)
        if depth < 2 and dice.random() < 0.35:
            yield f"def f{dice.randrange(999)}({a}):"
            if b != a and dice.random() < 0.2:
                yield f"    global {b}"
            # `+=` would make a local of a name that has no value yet.
            body = (line for line in statements(dice, depth + 1) if "+=" not in line or f"{a} +=" in line)
            yield from ("    " + line for line in [*body, "pass"])
        elif "+=" not in (line := dice.choice(DEFINES + USES)) or depth == 1:
            yield line.format(a=a, b=b, c=c)


def meaning(text):
    """Its bytecode, with a number for each variable in order of appearance. Other names stay as they are."""
    numbers, found = {}, []

    def read(code, outer):
        own = {**outer, **{name: (id(code), name) for name in code.co_varnames + code.co_cellvars}}
        for step in dis.get_instructions(code):
            value = step.argval
            if isinstance(value, CodeType):
                read(value, own)
            elif re.search("_(FAST|DEREF)", step.opname):
                names = value if isinstance(value, tuple) else [value]
                found.append([numbers.setdefault(own[name], len(numbers)) for name in names])
            elif re.fullmatch("(LOAD|STORE)_(NAME|GLOBAL)", step.opname):
                found.append(numbers.setdefault(value, len(numbers)))
            elif isinstance(value, str | tuple) and not re.search("CELL|CLOSURE", step.opname):
                found.append(value)

    read(compile(text, "a.py", "exec"), {})
    return found


def renames(seed, count):
    """Programs, each with the text after one of its definitions got another name."""
    dice = random.Random(seed)
    for _ in range(count):
        text = "\n".join([*(f"{name} = 0" for name in NAMES), *statements(dice, 0), ""])
        word = dice.choice([*re.finditer(r"(?m)^\w{3}(?= = 0)|(?<=\d\()\w{3}(?=\):)", text)])
        new = dice.choice(["dog", "dog", *(name for name in NAMES if name != word[0])])
        yield text, text[: word.start()] + new + text[word.end() :]


@pytest.mark.slow
def test_a_write_leaves_every_name_bound_as_it_was():
    ended = 0
    for before, begun in renames(seed=0, count=150):
        for text in Uncommitted({"/p/a.py": begun}, {"/p/a.py": before}).written().values():
            assert meaning(text) == meaning(before), f"{begun}\nbecame\n{text}"
            ended += 1
    assert ended > 30


@pytest.mark.slow
def test_tab_leaves_every_name_bound_as_it_was(tmp_path):
    ended = 0
    for before, begun in renames(seed=1, count=60):
        session = Session(tmp_path, {"a.py": before}).type(before, begun)
        if session.tab_to_the_end():
            assert meaning(session.text) == meaning(before), f"{begun}\nbecame\n{session.text}"
            ended += 1
    assert ended > 15
