import pytest

from tests.infill.marked import check


@pytest.mark.parametrize(
    ("document", "raw", "expected"),
    [
        ("if k ‸", "% 2 == 0 and k % 2 == 0 and k % 2 ", "if k % 2 == 0"),
        ("if k ‸", "% 2 == 0 and k % 2 == 0 and k % 2 == 0:", "if k % 2 == 0"),
        ("x = ‸", "node" + ".parent" * 12, "x = node.parent"),
        ("x = [‸", "0, " * 60, "x = [0"),
        ("‸", "a += 1\n" * 5, "a += 1"),
        ("‸", "x = 0\n" + "a()\nb()\n" * 3, "x = 0\na()\nb()"),
        ("log(a)\nlog(a)\n‸", "log(a)", None),
    ],
)
def test_a_loop_is_cut_or_dropped(document, raw, expected):
    outcome = check(document, raw, expected)
    assert expected is None or outcome.trimmed


@pytest.mark.parametrize(
    "raw",
    [
        "x = [0, 0, 0, 0]",
        "x = [" + "None, " * 20 + "None]",
        "x = None, None, None",
        "x = a * a * a * a",
        "x = a == 1 or a == 2 or a == 3",
        "# " + "-" * 78,
        "xs.pop()\nxs.pop()",
        "x = [\n    [0, 0],\n    [0, 0],\n    [0, 0],\n]",
    ],
)
def test_repetition_with_a_purpose_stays(raw):
    assert not check("‸", raw, raw).trimmed
