"""A new name reaches the other places of its siblings, and its import. Cases are marked as in cases.py."""

import re

import pytest

from tests.infill.next_edit.cases import play
from tests.infill.next_edit.editing import Session

CASES = {
    "a parameter: the body and the callers": (
        "a.py",
        """
class Box:
    def __init__(self, width, height«|, depth»):
        self.width = width
        self.height = height
‹|        self.depth = depth
›
def cube(size, depth):
    return Box(size, size‹|, depth›)
""",
    ),
    "a parameter that is passed on": (
        "a.js",
        "function open(host, port«|, timeout») {\n  return net.dial(host, port‹|, timeout›);\n}\n",
    ),
    "a Java field: its constructor": (
        "A.java",
        """
class Order {
    private final int count;
    private final String name;
«|    private final Money price;
»
    Order(int count, String name‹|, Money price›) {
        this.count = count;
        this.name = name;
‹|        this.price = price;
›    }
}
""",
    ),
    "a Rust field: its literal": (
        "a.rs",
        """
struct Point {
    left: i32,
    top: i32,
«|    depth: i32,
»}

fn origin() -> Point {
    Point {
        left: 0,
        top: 0,
‹|        depth: 0,
›    }
}
""",
    ),
    "a TypeScript field: its constructor": (
        "a.ts",
        """
class User {
  name: string;
  email: string;
«|  age: number;
»
  constructor(name: string, email: string‹|, age: number›) {
    this.name = name;
    this.email = email;
‹|    this.age = age;
›  }
}
""",
    ),
    "a Rust variant: its match": (
        "a.rs",
        """
enum Color {
    Red,
    Green,
«|    Blue,
»}

fn name(color: Color) -> &'static str {
    match color {
        Color::Red => "red",
        Color::Green => "green",
‹|        Color::Blue => "blue",
›    }
}
""",
    ),
    "a Rust variant that a wildcard imports": (
        "a.rs",
        """
enum Kind {
    Read(ReadError),
    Parse(ParseError),
«|    Write(WriteError),
»}

fn show(kind: &Kind) {
    use self::Kind::*;
    match *kind {
        Read(ref err) => err.show(),
        Parse(ref err) => err.show(),
‹|        Write(ref err) => err.show(),
›    }
}
""",
    ),
    "silence at another type with the same fields": (
        "a.py",
        "class A:\n    left: int\n    top: int\n«|    depth: int\n»\nclass B:\n    left: int\n    top: int\n",
    ),
    "a Go constant: its switch": (
        "a.go",
        """
package a

const (
	Idle State = iota
	Running
«|	Stopped
»)

func (s State) String() string {
	switch s {
	case Idle:
		return "idle"
	case Running:
		return "running"
‹|	case Stopped:
		return "stopped"
›	}
	return ""
}
""",
    ),
    "a Python variant: its match": (
        "a.py",
        """
class Mode(Enum):
    READ = 1
    WRITE = 2
«|    APPEND = 3
»
def run(mode, file):
    match mode:
        case Mode.READ:
            file.read()
        case Mode.WRITE:
            file.write()
‹|        case Mode.APPEND:
            file.append()
›""",
    ),
    "silence where one sibling is used alone": (
        "a.py",
        "class Mode(Enum):\n    READ = 1\n    WRITE = 2\n«|    APPEND = 3\n»\nstart()\nopen(Mode.WRITE)\n",
    ),
}
DOCUMENTED = {
    "a.py": (
        'def resize(image, width‸):\n    """Scales an image.\n\n    Args:\n'
        '        image: The image to scale.\n        width: The new width, in pixels.\n    """\n',
        "        height: ",
    ),
    "a.js": (
        "/**\n * Scales an image.\n * @param image the image to scale\n * @param width the new width\n */\n"
        "function resize(image, width‸) {}\n",
        " * @param height ",
    ),
}
IMPORTS = {
    "py": (
        "from pathlib import Path\n\nroot = Path()\n",
        "import os\n\nhome = os.name\n",
        "os.name",
        "Path()",
    ),
    "ts": (
        "import { clamp } from './math';\n\nclamp(1);\n",
        "import { log } from './log';\n\nlog(size);\n",
        "(size)",
        "(clamp(size))",
    ),
    "go": (
        'package a\n\nimport "strings"\n\nvar a = strings.ToUpper("a")\n',
        'package a\n\nimport "fmt"\n\nfunc f(s string) {\n\tfmt.Print(s)\n}\n',
        "Print(s)",
        "Print(strings.ToLower(s))",
    ),
}


@pytest.fixture(params=["no model", pytest.param("the real model", marks=pytest.mark.model)])
def model(request):
    return None if request.param == "no model" else request.getfixturevalue("completer").pipeline.model


@pytest.mark.parametrize("name", CASES)
def test_tab_follows_a_new_name(name, tmp_path, model):
    text, expected = play(*CASES[name], tmp_path, model)
    assert text == expected


@pytest.mark.parametrize("file", DOCUMENTED)
def test_a_parameter_is_described_by_the_model_or_else_left_to_the_user(file, tmp_path, model):
    text, opening = DOCUMENTED[file]
    [offer] = (
        Session(tmp_path, {file: text.replace("‸", "")}, model).type("width)", "width, height)").offers()
    )
    if model:
        assert re.fullmatch(rf"{re.escape(opening)}.*height.*\n", offer.text)
    else:
        assert (offer.text, offer.cursor) == (opening + "\n", len(opening))
    assert "width" in text.split("\n")[offer.start[0] - 1]


def test_a_variant_reaches_its_match_in_another_file(tmp_path):
    arms = "".join(f'        Color::{each} => "{each.lower()}",\n' for each in ("Red", "Green"))
    files = {
        "color.rs": "pub enum Color {\n    Red,\n    Green,\n}\n",
        "name.rs": f"fn name(color: Color) -> &'static str {{\n    match color {{\n{arms}    }}\n}}\n",
    }
    session = Session(tmp_path, files).change("Green,\n", "Green,\n    Blue,\n")
    assert session.tab_to_the_end() == 1
    assert f'{arms}        Color::Blue => "blue",\n' in session.of("name.rs")


@pytest.mark.parametrize("suffix", IMPORTS)
def test_a_new_name_gets_the_import_that_the_project_has_for_it(suffix, tmp_path, model):
    other, text, old, new = IMPORTS[suffix]
    session = Session(tmp_path, {f"a.{suffix}": text, f"b.{suffix}": other}, model).change(old, new)
    assert session.tab_to_the_end() == 1
    statement = next(line for line in other.split("\n") if "import" in line)
    assert session.text.replace(statement + "\n", "", 1) == text.replace(old, new) != session.text
