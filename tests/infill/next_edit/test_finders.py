import pytest

from infill.next_edit.spelling import respell
from tests.infill.next_edit.cases import CASES, play


@pytest.mark.parametrize("name", CASES)
def test_tab_makes_the_edits_that_follow_and_no_others(name, tmp_path):
    text, expected = play(*CASES[name], tmp_path)
    assert text == expected


@pytest.mark.parametrize(
    ("word", "spelled"),
    [
        ("userId", "accountKey"),
        ("USER_ID", "ACCOUNT_KEY"),
        ("UserId", "AccountKey"),
        ("getUserIdOr", "getAccountKeyOr"),
        ("_old_user_id", "_old_account_key"),
        ("user_ids", "user_ids"),
        ("superuser_id", "superuser_id"),
    ],
)
def test_a_name_keeps_its_spelling(word, spelled):
    assert respell(word, "user_id", "account_key") == spelled
