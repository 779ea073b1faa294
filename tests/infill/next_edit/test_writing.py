"""Places that no rule drafts: the model writes them, and safety binds it as it does the rules."""

import pytest

from tests.infill.next_edit.editing import ScriptedModel, Session

PRICES = "def total(cart):\n    net = sum(cart)\n    tax = 0\n\n\n\n    return net\n"


def writing(tmp_path, file, text, old, new, chance=0.99):
    return Session(tmp_path, {file: text}, ScriptedModel(writes={old: new}, chance=chance))


def after_tab(session):
    for offer in session.offers():
        session.accept(offer)
    return session.text


@pytest.mark.parametrize(("chance", "outcome"), [(0.99, "return net + tax\n"), (0.16, "return net\n")])
def test_the_line_that_the_cursor_moves_to_is_offered_if_the_model_is_sure(tmp_path, chance, outcome):
    session = writing(tmp_path, "a.py", PRICES, "    return net", "    return net + tax", chance)
    assert session.type("tax = 0", "tax = net * RATE").offers() == []
    assert after_tab(session.move_to("return")).endswith(outcome)


@pytest.mark.parametrize(("mark", "end"), [("", "\n"), ("\ufeff", "\r\n")])
@pytest.mark.parametrize("new", ["", "    print(tax)\n    return net"], ids=["no line", "two lines"])
def test_a_last_line_without_an_end_can_become_any_number(tmp_path, new, mark, end):
    text = mark + PRICES.rstrip().replace("\n", end)
    session = writing(tmp_path, "a.py", "", "    return net", new, 0.9999)
    session.texts[session.key] = text
    session.type("tax = 0", "tax = net").move_to("return")
    session.report("return net", "Wrong type" if new else "Unreachable code")
    expected = text.replace("tax = 0", "tax = net").replace(
        f"{end}    return net", new and f"\n{new}".replace("\n", end)
    )
    assert after_tab(session) == expected


def test_the_rest_of_a_line_is_written_after_what_was_typed(tmp_path):
    text = "for at in range(len(rows)):\n    show(rows[at])\n"
    session = writing(tmp_path, "a.py", text, "for at in enumerate(len(rows)):", "for at in enumerate(rows):")
    assert after_tab(session.change("range", "enumerate")).startswith("for at in enumerate(rows):\n")
    assert "for at in enumerate" in [each.start for each in session.model.asked]


def test_a_repeat_that_the_user_has_begun_is_finished_without_a_model(tmp_path):
    session = Session(tmp_path, {"a.py": 'name = data["name"]\nage = data["age"]\n'})
    session.change('["name"]', '.get("name")').type('data["age"]', 'data.ge["age"]')
    assert after_tab(session).endswith('age = data.get("age")\n')


def test_a_deletion_is_not_taken_for_the_start_of_a_repeat(tmp_path):
    session = Session(tmp_path, {"a.rs": "m!($max:expr);\n\nfn is_zero(&self) {}\n"})
    assert session.change("expr);", "expr); // checked").type("(&self", "(self").offers() == []


def test_what_was_dismissed_is_not_written_again_by_the_model(tmp_path):
    text = "count = 0\n\n\n\nprint(count)\n"
    session = writing(tmp_path, "a.py", text, "print(count)", "print(total, 1)").change("count", "total")
    session.history.dismiss(session.offers()[0])
    assert session.move_to("print").offers() == []


CLEAN = "def clean(root):\n    cache = root / 'cache'\n    print('cleaning')\n    shutil.rmtree(cache)\n"
GREET = "def greet(user, team):\n    print(user.name)\n    print(team.name)\n"
DELETE, EMAIL = ("    cache = root / 'cache'\n", ""), ("user.name", "user.email")


@pytest.mark.parametrize(
    ("text", "edit", "new", "is_offered"),
    [
        pytest.param(CLEAN, DELETE, "shutil.rmtree(root)", False, id="a guess for a deleted variable"),
        pytest.param(CLEAN, DELETE, "shutil.rmtree(root / 'cache')", True, id="its value"),
        pytest.param(GREET, EMAIL, "print(team.name, user.email)", True, id="names that are there"),
        pytest.param(GREET, EMAIL, "print(team.email)", False, id="another receiver"),
        pytest.param(GREET, EMAIL, "print(team.name, email)", False, id="an undefined name"),
        pytest.param(GREET, EMAIL, "print(team.name, user.email", False, id="a syntax error"),
        pytest.param(GREET, EMAIL, "print(team.name, user.email, '<EMAIL>')", False, id="a placeholder"),
        pytest.param(
            GREET, EMAIL, "print(team.name, user.email, password='hunter2-x9')", False, id="a secret"
        ),
    ],
)
def test_safety_binds_what_the_model_writes(tmp_path, text, edit, new, is_offered):
    old = text.split("\n")[-2]
    session = writing(tmp_path, "a.py", text, old, f"    {new}", 0.9999).change(*edit).move_to(old)
    assert after_tab(session).endswith(f"{new}\n") == is_offered


def test_the_model_writes_no_line_but_the_cursors(tmp_path):
    function = "function loadUser(id) {}\n"
    text = function + "const a = loadUser(1);\n"
    session = writing(tmp_path, "a.js", text, "const a = loadUser(1);", "const a = loadTeam(1);", 0.9999)
    session.change("const a", function + "const a").type("\nfunction loadUser", "\nfunction loadTeam")
    assert session.offers() == []
    assert [offer.text for offer in session.move_to("const a").offers()] == ["loadTeam"]


@pytest.mark.parametrize("marked", ["size", "console.log(cart.size)"])
def test_an_error_is_not_mended_by_deleting_a_line_that_is_needed(tmp_path, marked):
    text = "const cart = { total: 1 };\n\n\n\nconsole.log(cart.size);\n"
    session = writing(tmp_path, "a.js", text, "console.log(cart.size);", "").change("1", "2")
    assert session.report(marked, "No such property.").offers() == []


@pytest.mark.parametrize(
    ("message", "outcome"),
    [
        ("Undefined. Did you mean 'size'?", "show(size)"),
        ('Argument of type "str" cannot be assigned to "int"', "show(sise)"),
        ("expected `int`, found `str`", "show(sise)"),
    ],
)
def test_what_an_error_quotes_is_a_fix_only_if_it_is_advised(tmp_path, message, outcome):
    session = Session(tmp_path, {"a.py": "size = 1\n\n\n\nshow(sise)\n"}, ScriptedModel(0.001))
    assert after_tab(session.change("1", "2").report("sise", message)).endswith(f"{outcome}\n")


ERRORS = {
    "Python, a function that became async": (
        "a.py",
        "def load(url):\n    return get(url)\n\n\n"
        "async def main():\n    page = load(HOME)\n    print(page.text)\n",
        ("def load", "async def load"),
        ("load(HOME)", 'Result of async function call is not used; use "await" or assign result to variable'),
        "    page = await load(HOME)\n",
    ),
    "Rust, a variable that is now assigned": (
        "a.rs",
        "fn sum(xs: &[i32]) -> i32 {\n    let total = 0;\n    for x in xs {\n    }\n    total\n}\n",
        ("xs {\n", "xs {\n        total += x;\n"),
        ("total = 0", "consider making this binding mutable: `mut `"),
        "    let mut total = 0;\n",
    ),
    "TypeScript, a key that was renamed": (
        "a.ts",
        "const cart = { total: 1 };\n\nshow(cart);\nlog(cart);\n\nconsole.log(cart.total);",
        ("total", "totals"),
        ("total", "Property 'total' does not exist on type '{ totals: number; }'. Did you mean 'totals'?"),
        "console.log(cart.totals);",
    ),
    "Go, an import that is no longer used": (
        "a.go",
        'package a\n\nimport (\n\t"fmt"\n\t"log"\n)\n\nfunc f() {\n\tfmt.Println(1)\n\tlog.Println(2)\n}\n',
        ("\tlog.Println(2)\n", ""),
        ('"log"', '"log" imported and not used'),
        'import (\n\t"fmt"\n)\n',
    ),
}


@pytest.mark.model
@pytest.mark.parametrize("name", ERRORS)
def test_the_real_model_mends_an_error_that_an_edit_caused(name, tmp_path, completer):
    file, text, edit, error, mended = ERRORS[name]
    session = Session(tmp_path, {file: text}, completer.pipeline.model).change(*edit)
    assert mended in after_tab(session.report(*error))
