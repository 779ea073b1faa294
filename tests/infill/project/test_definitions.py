import pytest

from tests.infill.project.test_workspace import FILLER, indexed

ORDER = '''class Order(Base):
    """What was bought.

    total is a sum.
    """

    currency: str

    def __init__(self, lines):
        self.lines = lines
        self._cache = {}

    @property
    def total(
        self,
        rate: float,
    ) -> int:
        return 0

    def _forget(self):
        pass
'''


def definitions(project, name, prefix):
    return [each.text for each in project.related(name, prefix, "") if each.kind == "definition"]


@pytest.mark.parametrize(
    ("ending", "source", "use", "brief"),
    [
        (
            "py",
            ORDER,
            "def pay(order: Order):",
            "class Order(Base):\n    currency: str\n    def __init__(self, lines):\n    lines\n"
            "    def total(self, rate: float) -> int:",
        ),
        ("py", ORDER, "x = order.total(2)", "def total(self, rate: float) -> int:"),
        (
            "ts",
            "export const add = (a: number) => {\n  return a;\n}",
            "add(1);",
            "export const add = (a: number) => {",
        ),
        (
            "ts",
            "interface Cart {\n  // the sum\n  sum: number;\n}",
            "let c: Cart;",
            "interface Cart {\n  sum: number;\n}",
        ),
        ("go", "func (c *Cart) Add(n int) {\n\tc.n += n\n}", "c.Add(1)", "func (c *Cart) Add(n int) {"),
        ("go", "type Cart struct {\n\tSum int\n}", "c := &Cart{}", "type Cart struct {\n\tSum int\n}"),
        (
            "rs",
            "pub enum Kind {\n    #[default]\n    One,\n}",
            "let k: Kind;",
            "pub enum Kind {\n    One,\n}",
        ),
        (
            "java",
            "class A {\n  int add(int n) {\n    return add(n);\n  }\n}",
            "a.add(1);",
            "int add(int n) {",
        ),
        (
            "c",
            "struct cart *c;\nstruct cart {\n\tint sum;\n};",
            "struct cart *d;",
            "struct cart {\n\tint sum;\n};",
        ),
        ("c", "typedef struct {\n\tint sum;\n} cart;", "cart d;", "typedef struct {\n\tint sum;\n} cart;"),
        ("c", "int\nadd(int n)\n{\n\treturn n;\n}", "add(1);", "add(int n)"),
    ],
)
def test_a_name_above_the_cursor_brings_its_definition(tmp_path, ending, source, use, brief):
    project = indexed(tmp_path, {f"lib.{ending}": source + "\n"})
    assert definitions(project, f"new.{ending}", use + "\n") == [brief + "\n"]


@pytest.mark.parametrize(
    "above", ["total = 1", "total(1)", "# an Order", "x = 'Order'", "class Order:", "x.get(1)"]
)
def test_a_name_that_means_something_else_brings_none(tmp_path, above):
    project = indexed(tmp_path, {"a.py": ORDER, "b.py": "def get(a):\n    pass\n" * 4})
    assert definitions(project, "new.py", above + "\n") == []


def test_the_three_nearest_names_and_of_namesakes_this_files(tmp_path):
    project = indexed(tmp_path, {"a.py": "".join(f"def use_{n}(theirs):\n    pass\n" for n in range(5))})
    prefix = "def use_3(ours):\n    pass\n" + FILLER + "".join(f"use_{n}(1)\n" for n in range(5))
    assert definitions(project, str(tmp_path / "b.py"), prefix) == [
        "def use_4(theirs):\n",
        "def use_3(ours):\n",
        "def use_2(theirs):\n",
    ]


def test_a_begun_word_lists_the_names_that_it_may_become(tmp_path):
    files = {
        "adapters/a.py": "def adapt():\n    pass\n",
        "b.go": "func adage() {}\n",
        "c.py": "class ada2: ...",
    }
    project = indexed(tmp_path, files)
    (tmp_path / ".midfillignore").write_text("c.py")
    listed = [each.text for each in project.related("new.py", "x = ada", "") if not each.path]
    assert listed == ["adapt\nadapters\n"]
