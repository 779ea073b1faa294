from lsprotocol import types

from infill.next_edit import Recent
from infill.project import Project
from lsp_server.activity import Activity
from lsp_server.documents import Document, Point
from lsp_server.inquiries import preview
from lsp_server.settings import Settings
from lsp_server.snapshot import Snapshot
from tests.infill.project.test_walk import write

TEXT = "password = 'hunter2'\ntotal = net_price(3)\nx = \ny = 2\n"


def previewed(root, name, settings):
    project = Project([write(root, {"src/prices.py": "def net_price(amount):\n    return amount\n"})])
    project.index()
    document = Document.opened(types.TextDocumentItem((root / name).as_uri(), "python", 1, TEXT), "utf-16")
    snapshot = Snapshot(document, str(root / name), (), (), settings, project, Activity(), Recent())
    return preview(snapshot, Point(2, 4))


def test_it_shows_the_snippets_and_the_document_as_masked(tmp_path):
    text = previewed(tmp_path, "a.py", Settings(model="http://127.0.0.1"))
    assert text.startswith("This is sent")
    assert "==> src/prices.py <==\ndef net_price(amount):" in text
    assert text.endswith("password = '*******'\ntotal = net_price(3)\nx = ‸\ny = 2\n")


def test_it_says_when_nothing_is_sent(tmp_path):
    assert previewed(tmp_path, "a.py", Settings()).startswith(
        "Nothing is sent: the model runs on this machine"
    )
    assert previewed(tmp_path, ".env", Settings()).endswith("it is a kind of file that holds secrets\n")
