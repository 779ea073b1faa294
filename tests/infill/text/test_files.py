import errno
import os
import stat

import pytest

from infill import MidfillError
from infill.text.files import decode_source, read_source, write_source
from infill.text.limits import MAX_FILE_BYTES

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes, links or pipes")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_mark_decides_the_encoding_and_comes_back(encoding):
    data = "\ufeffé = '😀'\r\n".encode(encoding)
    source = decode_source(data, "a.py", "cp1252")
    assert source.text == "é = '😀'\r\n"
    assert source.encode(source.text) == data


@pytest.mark.parametrize(
    ("head", "encoding"),
    [
        ("# -*- coding: latin-1 -*-\n", "latin-1"),
        ("#!/usr/bin/env python\r# coding=cp1252\r", "cp1252"),
        ("// vim: set fileencoding=iso-8859-15 :\n", "iso-8859-15"),
        ("/* -*- coding: latin-1-dos -*- */\r\n", "latin-1"),
        # None of these declares a usable encoding.
        ("# encoding: fast\n", "utf-8"),
        ("# coding: hex\n", "utf-8"),
        ("# coding: utf-16\n", "utf-8"),
        ("# coding: unicode_escape\n", "utf-8"),
        ("# coding: idna\n", "utf-8"),
        ("# coding: ascii\n", "utf-8"),
        ("open(name, encoding=latin1)\n", "utf-8"),
        ("\n\n# coding: latin-1\n", "utf-8"),
        ("red = '\x1b[31m'\n", "utf-8"),
    ],
)
def test_coding_lines(head, encoding):
    assert decode_source(f"{head}é".encode(encoding), "a").text == f"{head}é"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"x = 1\r\ns = '\xe9'\r\n", "a:2: byte 0xe9 is not valid utf-8.*--encoding"),
        ("x = 1\n".encode("utf-16-le"), "--encoding utf-16-le"),
        ("x = 1\n".encode("utf-16-be"), "--encoding utf-16-be"),
        ("x = 1\n".encode("utf-16")[:-1], "not valid utf-16"),
        (b"\x7fELF\x02\x01\x01\0\0\0\0\0", "binary"),
    ],
)
def test_what_cannot_be_known_is_not_guessed(data, message):
    with pytest.raises(MidfillError, match=message):
        decode_source(data, "a")


def test_the_size_limit(tmp_path):
    path = tmp_path / "a.py"
    path.write_bytes(b"x" * MAX_FILE_BYTES)
    assert len(read_source(path).text) == MAX_FILE_BYTES
    os.truncate(path, MAX_FILE_BYTES + 1)
    with pytest.raises(MidfillError, match="limit of 32 MiB"):
        read_source(path)


@posix
def test_a_named_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "a.py")
    with pytest.raises(MidfillError, match="not a regular file"):
        read_source(tmp_path / "a.py")


def test_an_encoding_that_would_change_other_bytes_is_refused():
    source = decode_source(b"# coding: cp932\n# \x87\x90\n", "a.py")
    with pytest.raises(MidfillError, match="would change other bytes"):
        source.encode(source.text + "x")


@pytest.fixture
def path(tmp_path):
    (tmp_path / "a.py").write_bytes(b"old")
    return tmp_path / "a.py"


@posix
def test_writing_keeps_the_mode_and_the_link_and_moves_the_time(path):
    path.chmod(0o751)
    os.utime(path, (1000, 1000))
    link = path.with_name("link.py")
    link.symlink_to(path.name)
    write_source(link, read_source(link), "new")
    assert link.is_symlink()
    assert path.read_bytes() == b"new"
    assert stat.S_IMODE(path.stat().st_mode) == 0o751
    assert path.stat().st_mtime > 1000


@pytest.mark.parametrize("saved", [b"odd", b"old and more", b""])
def test_a_file_that_changed_is_left_alone(path, saved):
    source, before = read_source(path), path.stat()
    path.write_bytes(saved)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(MidfillError, match="changed while"):
        write_source(path, source, "new")
    assert path.read_bytes() == saved
    assert list(path.parent.iterdir()) == [path]


def test_a_deleted_file_is_not_brought_back(path):
    source = read_source(path)
    path.unlink()
    with pytest.raises(MidfillError, match="not written"):
        write_source(path, source, "new")
    assert not list(path.parent.iterdir())


def test_a_full_disk_leaves_the_file_and_no_draft(path, monkeypatch):
    def full(handle):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(MidfillError, match="No space left"):
        write_source(path, read_source(path), "new")
    assert path.read_bytes() == b"old"
    assert list(path.parent.iterdir()) == [path]
