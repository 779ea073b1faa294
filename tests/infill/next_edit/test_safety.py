"""Offers that would do harm. Edits are typed key by key, and marked as in cases.py."""

import pytest

from tests.infill.next_edit.cases import play
from tests.infill.next_edit.editing import Session

COUNTING = {
    "a.php": "<?php\nfunction NAME($xs) {\n    $COUNT = count($xs);\n    return $USE + 1;\n}\n",
    "a.kt": "fun NAME(xs: List<Int>): Int {\n    val COUNT = xs.count()\n    return USE + 1\n}\n",
    "a.swift": "func NAME(xs: [Int]) -> Int {\n    let COUNT = xs.count\n    return USE + 1\n}\n",
    "a.lua": "function NAME(xs)\n    local COUNT = count(xs)\n    return USE + 1\nend\n",
    "a.sh": 'NAME() {\n    local COUNT=$(count "$1")\n    echo "$USE"\n}\n',
    "a.dart": "int NAME(xs) {\n    var COUNT = count(xs);\n    return USE + 1;\n}\n",
}


def counting(template):
    first = template.replace("NAME", "a").replace("COUNT", "«count|size»").replace("USE", "‹count|size›")
    second = template.replace("NAME", "b").replace("COUNT", "count").replace("USE", "count")
    return first + second.removeprefix("<?php")


CASES = {
    **{f"a local, in {file}": (file, counting(template)) for file, template in COUNTING.items()},
    "no value is guessed for a deleted variable": (
        "a.py",
        "def clean(root):\n«    cache = root / 'cache'\n|»    print('cleaning')\n    shutil.rmtree(cache)\n"
        "    shutil.copy(cache, root)\n",
    ),
    "a field, and not other objects' of that name": (
        "a.py",
        "class A:\n    def __init__(self, path):\n        self.«name|label» = path.name\n\n"
        "    def show(self, user):\n        print(self.‹name|label›, user.name)\n",
    ),
    "a shorthand keeps its key": (
        "a.js",
        "function join(form) {\n  const «email|address» = form.value.trim();\n"
        "  return post('/join', { ‹email|email: address› });\n}\n",
    ),
    "destructuring keeps its key": (
        "a.js",
        "function f(user) {\n  const { ‹email|email: address› } = user;\n  log(«email|address»);\n"
        "  return send(«email|address»);\n}\n",
    ),
    "a Rust shorthand keeps its field": (
        "a.rs",
        "fn join(form: Form) -> User {\n    let «email|address» = form.value();\n"
        "    User { ‹email|email: address› }\n}\n",
    ),
    "a Rust shorthand keeps its variable": (
        "a.rs",
        "struct User {\n    «email|address»: String,\n}\nfn join(email: String) -> User {\n"
        "    User { ‹email|address: email› }\n}\n",
    ),
    "another member of one object": (
        "a.py",
        "def greet(user, team):\n    print(user.«name|email»)\n    print(team.name)\n    return team.name\n",
    ),
    "another member of one object, twice": (
        "a.py",
        "def greet(user, team):\n    print(user.«name|email»)\n    log(user.«name|email»)\n"
        "    print(team.name)\n    return team.name\n",
    ),
    "another column of one table": (
        "a.sql",
        "SELECT u.«name|email» FROM users u;\nSELECT t.name FROM teams t;\nSELECT name FROM teams;\n",
    ),
    "another bare column": ("a.sql", "SELECT «name|email» FROM users;\nSELECT name FROM teams;\n"),
    "what was just removed is not put back": (
        "a.js",
        "function a() {\n  start();\n«|  trace();\n»  one();\n}\n"
        "function c() {\n  start();\n«  trace();\n|»  three();\n}\n",
    ),
    "one changed use is no rename": (
        "a.py",
        "def f(rows):\n    total = sum(rows)\n    log(total)\n    return «total|average»\n",
    ),
    "a name that is taken": (
        "a.py",
        "def f(rows):\n    «low|high» = min(rows)\n    high = max(rows)\n    return low, high\n",
    ),
    "a name that an inner scope takes": (
        "a.py",
        "def f(rows):\n    «limit|row» = 3\n    return [row for row in rows if row < limit]\n",
    ),
    "a variable that is assigned again": (
        "a.py",
        "def f():\n    «reply|_» = ping()\n    reply = fetch()\n    return reply\n",
    ),
    "a string is data": (
        "a.py",
        "def f(root):\n    «cache_dir|store» = root / 'cache_dir'\n"
        "    return {'cache_dir': ‹cache_dir|store›}\n",
    ),
    "a name that only another function has": (
        "a.py",
        "def a(job, log):\n    start(job)\n«|    log.write(job)\n»    stop(job)\n\n"
        "def b(job, log):\n    start(job)\n«|    log.write(job)\n»    stop(job)\n\n"
        "def c(job):\n    start(job)\n    stop(job)\n",
    ),
    "a name that has no value yet": (
        "a.py",
        "def send(to«|, topic»):\n    pass\n\ndef a(x, title):\n    send(x«|, title»)\n\n"
        "def b(y, topic):\n    send(y‹|, topic›)\n    title = 1\n",
    ),
    "a new argument as in the user's example": (
        "a.py",
        "def send(to«|, urgent»):\n    pass\n\ndef a(x, urgent):\n    send(x«|, False»)\n\n"
        "def b(y, urgent):\n    send(y‹|, False›)\n",
    ),
    "a new argument by analogy with the user's example": (
        "a.py",
        "def send(to«|, name»):\n    pass\n\ndef a(user):\n    send(user.email«|, user.title»)\n\n"
        "def b(admin):\n    send(admin.email‹|, admin.title›)\n",
    ),
    "a new argument from the scope, where the example's is undefined": (
        "a.py",
        "def send(to«|, subject»):\n    pass\n\ndef a(x, topic):\n    send(x«|, topic»)\n\n"
        "def b(y, subject):\n    send(y‹|, subject›)\n",
    ),
    "a call that fits its new signature": (
        "a.py",
        "def send(to«|, urgent=False»):\n    pass\n\nsend(first«|, urgent=True»)\nsend(second)\n",
    ),
    "a call that would no longer fit": (
        "a.py",
        "def send(to):\n    pass\n\nclient.send(first«|, 5»)\nclient.send(second«|, 5»)\nsend(third)\n",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_tab_does_no_harm(name, tmp_path):
    text, expected = play(*CASES[name], tmp_path, key_by_key=True)
    assert text == expected


@pytest.mark.parametrize("renamed", [0, 1], ids=["the first", "the second"])
def test_a_copy_that_gets_its_own_name_is_no_rename(tmp_path, renamed):
    function = "function loadUser(id) {\n  return get(id);\n}\n"
    session = Session(tmp_path, {"a.js": function + "const a = loadUser(1);\nconst b = loadUser(2);\n"})
    session.change("const a", function + "const a")
    before = function * renamed + "function load"
    assert session.type(before + "User", before + "Team").offers() == []
    session.type("a = loadUser", "a = loadTeam").tab_to_the_end()
    assert "function loadUser" in session.text


@pytest.mark.parametrize(
    ("parameters", "examples", "outcome"),
    [
        ("to, subject, body", [], "send(y, ‸, text)"),
        ("subject, to, body", [], "send(‸, y, text)"),
        ("to, body, *, subject", [], "send(y, text, subject=‸)"),
        ("to, body, subject", ["topic"], "send(y, text, ‸)"),
        ("to, body, subject", ["'Hi'", "'Bye'"], "send(y, text, ‸)"),
    ],
)
def test_an_argument_that_nothing_tells_is_a_tab_stop(tmp_path, parameters, examples, outcome):
    callers = "".join(f"def a{n}(x, topic):\n    send(x, {n})\n\n" for n in range(len(examples)))
    text = f"def send(to, body):\n    pass\n\n{callers}def b(y, text):\n    send(y, text)\n"
    session = Session(tmp_path, {"a.py": text}).type("to, body", parameters)
    for number, value in enumerate(examples):
        session.type(f"(x, {number})", f"(x, {number}, {value})")
    [offer] = session.offers()
    line, typed = offer.lines[0], offer.text[: offer.cursor] + "‸" + offer.text[offer.cursor :]
    assert (line[: offer.start[1]] + typed + line[offer.end[1] :]).strip() == outcome


def test_an_edit_of_prose_changes_nothing(tmp_path):
    files = {"notes.md": "# The count\n\nA count is a count.\n", "a.py": "count = 0\nprint(count)\n"}
    session = Session(tmp_path, files).type("The count", "The total")
    assert session.offers() == []
    assert session.open("a.py").type("count", "amount").tab_to_the_end() == 1
    assert session.text == "amount = 0\nprint(amount)\n"
