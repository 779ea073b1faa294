import pytest

from infill.names import NameCheck
from infill.request import Snippet
from infill.syntax import Checker, Parsers

# Another function has a local `secret`. At the cursor, `own` is a parameter and `made` a local.
DOCUMENTS = {
    "python": "import os\ndef a(secret):\n    return secret\ndef b(own):\n    made = 1\n    ‸\n",
    "javascript": "import os from 'os';\nfunction a(secret) { return secret; }\n"
    "const b = ({ own }) => {\n  const [made] = [];\n  ‸\n};\n",
    "typescript": "import * as os from 'os';\nclass A {\n  a(secret: A) { return secret; }\n"
    "  b(own?: A) {\n    let made = 1;\n    ‸\n  }\n}\n",
    "go": 'package p\nimport "os"\nfunc a() { secret := 1; _ = secret }\n'
    "func b(x, own int) {\n\tfor _, made := range x {\n\t\t‸\n\t}\n}\n",
    "rust": "use std::os;\nfn a(secret: u8) -> u8 { secret }\n"
    "fn b(own: u8) {\n    let (mut made, _) = c;\n    ‸\n}\n",
    "java": "import java.util.os;\nclass A {\n  int a(int secret) { return secret; }\n"
    "  void b(int own) {\n    int made = 1;\n    ‸\n  }\n}\n",
    "c": "int os;\nint a(char *secret) { return *secret; }\nvoid b(int *own) {\n  int made[2];\n  ‸\n}\n",
    "cpp": "int os;\nint a(int &secret) { return secret; }\nvoid b(int &own) {\n  auto made = 1;\n  ‸\n}\n",
}


def undefined(document, fill, language, related=()):
    scope = NameCheck(Checker(Parsers(), *document.split("‸"), language), related)
    return [found.name for found in scope.undefined(fill)]


@pytest.mark.parametrize("language", DOCUMENTS)
def test_another_functions_local_and_an_unknown_name_are_undefined(language):
    fill = 'own(own, made.size, os, secret, "quoted", nowhere);'
    assert undefined(DOCUMENTS[language], fill, language) == ["secret", "nowhere"]


@pytest.mark.parametrize(
    ("language", "fill"),
    [
        ("python", "total, secret = len(own), [x for x in own if x]"),
        ("python", "with open(own, mode=made) as secret:\n        print(secret)  # prose"),
        ("python", "own.sort(key=lambda secret: secret)"),
        ("python", "match own:"),
        ("python", "secret"),
        ("javascript", "const { secret, b: c } = own.map((x, i) => ({ key: x + i }));"),
        ("javascript", "for (const secret of own) console.log(`prose ${secret}`);"),
        ("typescript", "function c<T>(secret: Partial<T>): void {"),
        ("go", "if secret, err := a(); err != nil {"),
        ("rust", 'if let Some(secret) = own.map(|x| x + 1) { println!("{}", secret); }'),
        ("java", "for (String secret : own) own.each(x -> x);"),
        ("c", "struct node *secret = malloc(sizeof(*secret));"),
    ],
)
def test_a_line_may_introduce_names(language, fill):
    assert undefined(DOCUMENTS[language], fill, language) == []


@pytest.mark.parametrize("typed", ["", "  "])
def test_a_fill_that_brings_its_own_indent_is_in_the_function_that_it_reaches(typed):
    document = DOCUMENTS["python"].replace("    ‸", typed + "‸")
    assert undefined(document, "    print(own, made, secret)".removeprefix(typed), "python") == ["secret"]


def test_only_code_counts():
    assert undefined('def f():\n    """\n    ‸\n    """\n', "Adds two + three", "python") == []
    assert undefined("x = <p>\n  ‸\n</p>;", "Hello there {user}", "tsx") == ["user"]
    assert undefined("x = ‸", 'f"Hello {user}"', "python") == ["user"]


def test_what_the_project_defines_could_be_imported_but_its_locals_could_not():
    related = [Snippet("b.py", "def fetch(request):\n    return request\n")]
    assert undefined("x = ‸", "fetch(request)", "python", related) == ["request"]


def test_a_long_file_keeps_its_imports():
    assert undefined("import os\n" + "x = 1\n" * 20_000 + "y = ‸", "os.sep + nowhere", "python") == [
        "nowhere"
    ]
