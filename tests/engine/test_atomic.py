import pytest

from engine.checkpoints.atomic import atomic_write


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    path = tmp_path / "weights"
    path.write_text("old")
    with pytest.raises(OSError, match="full"), atomic_write(path) as draft:
        draft.write_text("ne")
        raise OSError("full")
    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(path, "old")]


def test_two_writers_do_not_mix(tmp_path):
    path = tmp_path / "weights"
    with atomic_write(path) as first:
        first.write_text("first")
        with atomic_write(path) as second:
            second.write_text("second")
        assert path.read_text() == "second"
    assert [each.read_text() for each in tmp_path.iterdir()] == ["first"]
