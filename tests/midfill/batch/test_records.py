import gzip
import io
import json
import sys
import tracemalloc
from pathlib import Path

import pytest

from infill import MidfillError, Result
from infill.text.limits import MAX_RECORD_NESTING
from midfill.batch import lines
from tests.midfill.cli.fake import checksum

GOOD = '{"id": "a", "prefix": "s = \'é\u2028\' + ", "suffix": "\\n"}'
CLEAN = f'{GOOD}\n{{"id": 2, "prompt": "y = ", "suffix": ""}}\n'

pytestmark = pytest.mark.usefixtures("model")


@pytest.fixture
def batch(midfill):
    def run(data, *flags):
        if not isinstance(data, bytes):
            data = "".join(json.dumps(record) + "\n" for record in data).encode()
        Path("in.jsonl").write_bytes(data)
        code, out, err = midfill("batch", "in.jsonl", *flags)
        return code, [json.loads(line) for line in out.splitlines()], err

    return run


def test_the_output_format(batch, model):
    model.answer = lambda request: (
        "1" if request.suffix else Result((), reason="no candidate parses", passes=4)
    )
    code, results, err = batch(CLEAN.encode())
    assert len({result.pop("key") for result in results}) == 2
    assert results == [
        {
            "version": 1,
            "id": "a",
            "completion": "1",
            "confidence": 0.75,
            "syntax": "valid",
            "ms": 1,
            "passes": 2,
        },
        {"version": 1, "id": 2, "completion": "", "confidence": None, "syntax": None, "ms": 0, "passes": 4}
        | {"reason": "no candidate parses"},
    ]
    assert code == 0
    assert "2 records: 1 completed, 1 empty, 0 failed" in err


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        ("\n" + CLEAN.replace("\n", "\n \t\n\n")).encode(),
        CLEAN.rstrip().encode(),
        CLEAN.replace("{", "\ufeff{").encode(),
        CLEAN.replace("{", '{"extra": [{"prefix": 1}], "span": null, "language": "", ').encode(),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        gzip.compress(CLEAN.encode("utf-8-sig"), mtime=0),
        b"".join(gzip.compress(line, mtime=0) for line in CLEAN.encode().splitlines(keepends=True)),
    ],
    ids=range(11),
)
def test_however_it_was_saved(batch, model, data):
    model.answer = checksum
    (_, expected, _), (code, results, _) = batch(CLEAN.encode()), batch(data)
    assert code == 0
    assert [(r["id"], r["completion"]) for r in results] == [(r["id"], r["completion"]) for r in expected]


def nested(depth):
    return b'{"prefix": "", "suffix": "", "extra": ' + b"[" * (depth - 1) + b"]" * (depth - 1) + b"}"


BAD = [
    (b'{"prefix": "a", ', 2, "not valid JSON"),
    (b"{", 2, "on one line"),
    (b'[{"prefix": "a"}]', 2, "not a JSON object"),
    (b'{"id": "x", "suffix": ""}', "x", 'no "prefix"'),
    (b'{"id": 0, "prefix": "", "Suffix": "b"}', 0, 'no "suffix"'),
    (b'{"prefix": 3, "suffix": ""}', 2, "prefix must be a string"),
    (b'{"prefix": "", "suffix": "", "span": "word"}', 2, "span must be one of"),
    (b'{"prefix": "", "suffix": "", "language": []}', 2, "language must be a string"),
    (b'{"prefix": "", "suffix": "", "path": "a\\u0000"}', 2, "not a valid file name"),
    (b'{"id": NaN, "prefix": "", "suffix": ""}', 2, "id must be"),
    (b'{"id": "' + b"x" * 5000 + b'", "prefix": "", "suffix": ""}', 2, "limit of 4,096"),
    (b'{"id": ' + b"9" * 5000 + b"}", 2, "too many digits"),
    (b'{"id": "x", "prefix": "\xe9", "suffix": ""}', "x", "not valid UTF-8"),
    (b'{"prefix": "\\ud83d", "suffix": ""}', 2, "half of a character"),
    (b'{"prefix": "TOKEN=", "suffix": "", "path": "app/.env"}', 2, "refused"),
    (nested(MAX_RECORD_NESTING + 1), 2, "nested deeper"),
    (nested(100_000), 2, "nested deeper"),
]


@pytest.mark.parametrize(("line", "name", "message"), BAD, ids=[case[2] for case in BAD])
def test_a_bad_line_costs_only_itself(batch, line, name, message):
    code, (first, bad, last), err = batch(b"\n".join([GOOD.encode(), line, nested(MAX_RECORD_NESTING)]))
    assert (code, first["completion"], last["completion"]) == (1, "1", "1")
    assert set(bad) == {"version", "id", "error", "key"}
    assert bad["id"] == name
    assert bad["error"].startswith("line 2: ")
    assert message in bad["error"]
    assert bad["error"] in err


def test_the_record_size_limit(batch, monkeypatch):
    monkeypatch.setattr(lines, "MAX_RECORD_CHARACTERS", len(GOOD))
    _, results, _ = batch(f"{GOOD}\r\n{GOOD} \n{GOOD * 9}\n{GOOD}".encode())
    assert ["longer than the limit" in result.get("error", "") for result in results] == [0, 1, 1, 0]


@pytest.mark.parametrize("error", [MidfillError("odd"), RuntimeError("odd")])
def test_a_failing_completion_costs_only_itself(batch, model, error):
    def answer(request):
        if request.suffix:
            raise error
        return "1"

    model.answer = answer
    code, (bad, good), _ = batch(CLEAN.encode())
    assert (code, good["completion"]) == (1, "1")
    assert bad["error"].endswith("odd")


def test_nothing_to_complete_loads_no_model_and_floods_no_terminal(batch, model):
    assert batch(b"")[:2] == (0, [])
    code, results, err = batch(b"prefix,suffix\n" * 50)
    assert (code, len(results), model.loads) == (1, 50, 0)
    assert len(err.splitlines()) == 12


def test_input_that_cannot_be_read(batch):
    assert batch(b"PK\3\4\0\0\0\0")[::2] == (
        2,
        "midfill: in.jsonl: is a binary file, not JSON Lines (plain or gzip)\n",
    )
    code, results, err = batch(gzip.compress(CLEAN.encode())[:-4])
    assert (code, len(results)) == (2, 2)
    assert "damaged or cut short" in err


def test_a_record_overrides_the_flags(batch, model):
    records = [{"prefix": "", "suffix": ""}, {"prefix": "", "suffix": "", "span": "block", "language": "go"}]
    batch(records, "--span", "line", "--language", "c")
    assert [(request.span, request.language) for request in model.requests] == [
        ("line", "c"),
        ("block", "go"),
    ]


@pytest.mark.parametrize(("kind", "ending"), [("SingleLine", "\n"), ("MultiLine", "\n"), ("RandomSpan", "")])
def test_humaneval_tasks_go_through_as_they_are(batch, model, kind, ending):
    name = f"{kind}Infilling/HumanEval/0/L0"
    _, [result], _ = batch([{"task_id": name, "prompt": "a\n", "suffix": "c\n", "canonical_solution": "b\n"}])
    [request] = model.requests
    assert (request.prefix, request.suffix, request.language) == ("a\n", ending + "c\n", "python")
    assert (result["id"], result["task_id"], result["completion"]) == (name, name, "1" + ending)


def test_a_path_is_only_a_name_unless_a_project_is_given(batch, model):
    Path(".git").mkdir()
    Path("prices.py").write_text(
        "def net_price(gross_amount, tax_rate):\n    return gross_amount / tax_rate\n"
    )
    prefix = "from prices import net_price\n\ntotal = net_price(gross_amount, "
    records = [{"prefix": prefix, "suffix": ")\n", "path": "shop.py"}]
    batch(records)
    batch(records, "--project", ".")
    alone, informed = model.requests
    assert alone.related == ()
    assert "def net_price" in "".join(snippet.text for snippet in informed.related)


def test_a_misspelt_language_gets_one_warning(batch):
    names = ["python", "pyhton", "kotlin", "pyhton"]
    code, _, err = batch([{"prefix": "x = ", "suffix": "", "language": name} for name in names])
    warnings = [line for line in err.splitlines() if "language" in line]
    assert code == 0 and len(warnings) == 1
    assert "line 2: unknown language 'pyhton'; did you mean 'python'?" in warnings[0]


def test_standard_input(midfill, monkeypatch):
    piped = io.BufferedReader(io.BytesIO(gzip.compress(CLEAN.encode())))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(piped))
    code, out, _ = midfill("batch", "-")
    assert (code, [json.loads(line)["id"] for line in out.splitlines()]) == (0, ["a", 2])


@pytest.mark.slow
def test_memory_does_not_grow_with_the_input(midfill, model):
    model.answer = lambda request: model.requests.clear() or "x" * 5000
    line = json.dumps({"prefix": "x = 1\n" * 1000, "suffix": ""}) + "\n"

    def peak(records, *flags):
        with Path("in.jsonl").open("w") as file:
            file.writelines([line] * records)
        tracemalloc.start()
        try:
            assert midfill("batch", "in.jsonl", "-o", "out.jsonl", *flags)[0] == 0
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    # A table of the interpreter's own may happen to grow in one run. What Midfill kept would show in both.
    assert min(-peak(5, "--overwrite") + peak(600, "--resume") for _ in range(2)) < 500_000
    assert peak(600, "--resume") < 1_000_000
