import pytest

from midfill.bench.lsp_client import span
from tests.lsp_server.editing import URI, accepted, configure, items
from tests.lsp_server.fakes import until

DEFINITION = "def parcel_weight(parcel, canary):\n    return parcel.grams + canary\n"
USE = "total = parcel_weight(parcel, ‸)"


def context(client, model, uri):
    """All that the model is shown for a request that the definition would help with."""
    assert accepted(client, USE, uri)
    return repr(model.requests[-1])


@pytest.mark.parametrize("uri", ["untitled:1", "file://"])
def test_an_untitled_document_works_from_its_text_and_language(client, model, uri):
    assert accepted(client, "x := ‸", uri, "go") == ["x := 1"]
    assert model.requests[0].language == "go"


def test_a_document_that_is_not_open_is_not_read(client, model, tmp_path):
    (file := tmp_path / "a.py").write_text("x = ")
    assert items(client, client.inline(file.as_uri(), (0, 4))) == []
    client.open(file.as_uri(), "x = ")
    client.notify("textDocument/didClose", {"textDocument": {"uri": file.as_uri()}})
    assert items(client, client.inline(file.as_uri(), (0, 4))) == []
    assert model.requests == []


def test_open_buffers_are_context_until_closed(client, model, tmp_path):
    other, here = (tmp_path / "other.py").as_uri(), (tmp_path / "a.py").as_uri()
    client.open(other, "")
    client.change(other, 2, (0, 0), (0, 0), DEFINITION)
    assert "canary" in context(client, model, here)
    client.notify("textDocument/didClose", {"textDocument": {"uri": other}})
    assert "canary" not in context(client, model, here)


def test_workspace_folders_are_indexed_and_followed(client, model, tmp_path_factory):
    root = tmp_path_factory.mktemp("another root")
    (root / "other.py").write_text(DEFINITION)
    folders, here = [{"uri": root.as_uri(), "name": "root"}], (root / "a.py").as_uri()
    client.notify("workspace/didChangeWorkspaceFolders", {"event": {"added": folders, "removed": []}})
    until(lambda: "canary" in context(client, model, here))
    client.notify("workspace/didChangeWorkspaceFolders", {"event": {"added": [], "removed": folders}})
    assert "canary" not in context(client, model, here)


def test_opening_a_document_catches_up_with_the_disk(client, model, tmp_path, monkeypatch):
    here = (tmp_path / "a.py").as_uri()
    monkeypatch.setattr("lsp_server.indexing.REINDEX_SECONDS", 0)
    (tmp_path / "other.py").write_text(DEFINITION)
    until(lambda: "canary" in context(client, model, here))
    (tmp_path / "other.py").unlink()
    until(lambda: "canary" not in context(client, model, here))


def test_files_that_the_editor_reports_are_indexed(fresh, model, tmp_path):
    def report(name, kind):
        changes = [{"uri": (tmp_path / name).as_uri(), "type": kind}, {"uri": "untitled:9", "type": 1}]
        fresh.notify("workspace/didChangeWatchedFiles", {"changes": changes})

    (tmp_path / "first.py").write_text(DEFINITION.replace("canary", "indexed"))
    watches = {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}
    fresh.initialize(capabilities=watches, rootUri=tmp_path.as_uri())
    [[asked]] = [
        each["registrations"] for each in fresh.wait(lambda: fresh.sent("client/registerCapability"))
    ]
    assert asked["method"] == "workspace/didChangeWatchedFiles"
    assert asked["registerOptions"] == {"watchers": [{"globPattern": "**/*"}]}
    here = (tmp_path / "a.py").as_uri()
    until(lambda: "indexed" in context(fresh, model, here))
    (tmp_path / "other.py").write_text(DEFINITION)
    report("other.py", 1)
    until(lambda: "canary" in context(fresh, model, here))
    (tmp_path / "other.py").rename(tmp_path / "other.env")
    report("other.py", 3)
    assert "canary" not in context(fresh, model, here)


@pytest.mark.parametrize("scheme", ["file", "git", "untitled"])
@pytest.mark.parametrize("name", [".env", "ignored.py", "private/a.py"])
def test_an_excluded_document_is_neither_completed_nor_used(client, model, tmp_path, scheme, name):
    (tmp_path / ".midfillignore").write_text("ignored.py\n")
    configure(client, exclude=["private/"])
    uri = (tmp_path / name).as_uri().replace("file", scheme, 1)
    assert accepted(client, DEFINITION + "x = ‸", uri) == []
    assert "left alone" in client.answer(client.refill(uri, 1, (0, 0), (0, 3)))["error"]["message"]
    assert model.requests == []
    assert "canary" not in context(client, model, (tmp_path / "a.py").as_uri())
    assert "canary" not in repr(client.received)


def test_a_new_exclusion_takes_effect_at_once(client, model, tmp_path):
    other, here = (tmp_path / "other.py").as_uri(), (tmp_path / "a.py").as_uri()
    client.open(other, DEFINITION)
    assert "canary" in context(client, model, here)
    configure(client, exclude=["other.py"])
    assert "canary" not in context(client, model, here)
    configure(client)
    assert "canary" in context(client, model, here)


def test_a_document_over_the_limit_is_followed_but_not_completed(client, model, monkeypatch):
    monkeypatch.setattr("lsp_server.snapshot.MAX_DOCUMENT_CHARACTERS", 10)
    assert accepted(client, "# too long\nx = ‸") == []
    assert "over 10 characters" in client.sent("window/logMessage")[-1]["message"]
    client.change(URI, 2, (0, 0), (1, 0), "")
    assert items(client, client.inline(URI, (0, 4)))
    assert [request.prefix for request in model.requests] == ["x = "]


def cell(name, notebook="/book.ipynb"):
    return f"vscode-notebook-cell:{notebook}#{name}"


def item(name, text, language="python"):
    return {"uri": cell(name), "languageId": language, "version": 1, "text": text}


def open_notebook(client, uri="file:///book.ipynb"):
    documents = [
        item("a", "rate = 3\n"),
        item("prose", "# Notes", "markdown"),
        item("sql", "select 1", "sql"),
        item("b", "print()"),
        item("c", "later = 4"),
    ]
    cells = [{"kind": 1 if d["languageId"] == "markdown" else 2, "document": d["uri"]} for d in documents]
    notebook = {"uri": uri, "notebookType": "jupyter-notebook", "version": 1, "cells": cells}
    client.notify("notebookDocument/didOpen", {"notebookDocument": notebook, "cellTextDocuments": documents})


def change_notebook(client, **cells):
    notebook = {"uri": "file:///book.ipynb", "version": 2}
    client.notify("notebookDocument/didChange", {"notebookDocument": notebook, "change": {"cells": cells}})


def around_the_cursor(client, model):
    [offered] = items(client, client.inline(cell("b"), (0, 6)))
    assert offered["range"] == span((0, 6), (0, 6))
    return model.requests[-1].prefix + "‸" + model.requests[-1].suffix


def test_a_cell_sees_the_code_cells_around_it(client, model):
    open_notebook(client)
    assert around_the_cursor(client, model) == "rate = 3\n\nprint(‸)\n\nlater = 4"

    changes = [{"range": span((0, 7), (0, 8)), "text": "5"}]
    change_notebook(client, textContent=[{"document": {"uri": cell("a"), "version": 2}, "changes": changes}])
    structure = {
        "array": {"start": 4, "deleteCount": 1, "cells": [{"kind": 2, "document": cell("d")}]},
        "didOpen": [item("d", "new = 6")],
        "didClose": [{"uri": cell("c")}],
    }
    change_notebook(client, structure=structure)
    assert around_the_cursor(client, model) == "rate = 5\n\nprint(‸)\n\nnew = 6"

    change_notebook(client, data=[{"kind": 1, "document": cell("a")}])
    assert around_the_cursor(client, model) == "print(‸)\n\nnew = 6"

    closed = {"notebookDocument": {"uri": "file:///book.ipynb"}, "cellTextDocuments": [{"uri": cell("b")}]}
    client.notify("notebookDocument/didClose", closed)
    assert items(client, client.inline(cell("b"), (0, 6))) == []


def test_cells_synced_as_plain_documents(client, model):
    client.open(cell("a"), "rate = 3")
    client.open(cell("a", "/another.ipynb"), "other = 1")
    client.open(cell("key"), "key = '''-----BEGIN PRIVATE KEY-----\n" + "MIIEvQIBADANBgkq" * 8 + "'''")
    client.open(cell("b"), "print()")
    assert around_the_cursor(client, model) == "rate = 3\n\nprint(‸)"


def test_an_excluded_notebook_excludes_its_cells(client, model):
    configure(client, exclude=["private.ipynb"])
    open_notebook(client, "file:///private.ipynb")
    assert items(client, client.inline(cell("b"), (0, 6))) == []
    assert model.requests == []


def test_a_cell_in_another_language_by_magic_is_no_context(client, model):
    client.open(cell("a"), "%%bash\nls")
    client.open(cell("b"), "print()")
    assert around_the_cursor(client, model) == "print(‸)"
