"""Small tasks in HumanEval-Infilling's format, and completers with known answers."""

import gzip
import json

from infill import Result, Suggestion

HEAD = 'def total(numbers):\n    """The sum of the numbers."""\n'
BODY = [
    "    result = 0\n",
    "    for number in numbers:\n",
    "        result += number\n",
    "    return result\n",
]
TEST = "def check(candidate):\n    assert candidate([1, 2, 4]) == 7\n"


def record(kind, first, stop):
    return {
        "task_id": f"{kind}Infilling/Sum/L{first}_L{stop}",
        "entry_point": "total",
        "prompt": HEAD + "".join(BODY[:first]),
        "canonical_solution": "".join(BODY[first:stop]),
        "suffix": "".join(BODY[stop:]),
        "test": TEST,
    }


SINGLE = [record("SingleLine", line, line + 1) for line in range(4)]
MULTI = [record("MultiLine", first, stop) for first in range(4) for stop in range(first + 1, 5)]


def write_tasks(path, records):
    data = "".join(json.dumps(each) + "\n" for each in records).encode()
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    return path


def result(text, **fields):
    return Result((Suggestion(text, 0.9, "valid"),) if text else (), **fields)
