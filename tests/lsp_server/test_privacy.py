"""What reaches a remote model: the whole server and the real client of remote models, against a mock."""

import json
import random
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from infill import Completer
from midfill.bench.lsp_client import INVOKED
from tests.infill.project.test_walk import write
from tests.lsp_server.editing import Typist, flush, shown
from tests.lsp_server.fakes import until


class Mock(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.bodies.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"index": 0, "text": "x"}]}).encode())

    def do_GET(self):
        self.send_error(404)

    def log_message(self, *_):
        pass


@pytest.fixture
def root(tmp_path, monkeypatch):
    """A repository, whose user has a global ignore file."""
    write(tmp_path, {"home/.config/git/ignore": "*.mine.py\n", "repo/.git/info/exclude": "scratch*\n"})
    write(tmp_path, {"repo/.gitignore": "local_*\n", "repo/.midfillignore": "hr/\n"})
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "home/.config"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "home/.gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return tmp_path / "repo"


@pytest.fixture
def start(fresh, model, root):
    """Starts the server on the mock, and gives the list of all that arrives there."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Mock)
    server.bodies = []
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    model.load = lambda choice, progress: Completer(choice.model).pipeline

    def start():
        settings = {"model": f"http://127.0.0.1:{server.server_port}", "exclude": ["vendor/"]}
        fresh.initialize(settings, rootUri=root.as_uri())
        assert fresh.settled()["state"] == "ready"
        return server.bodies

    yield start
    server.shutdown()
    server.server_close()


CODE = "def load(order):\n    total = price(order)\n    note = '‸'\n    return total\n"
ROWS = "".join(f"    ({number}, 'Ann', '‸'),\n" for number in range(20))
PRIVATE = {
    "../outside/a.py": CODE,
    "local_settings.py": CODE,
    "scratch.py": CODE,
    "notes.mine.py": CODE,
    "hr/pay.py": CODE,
    "vendor/a.py": CODE,
    ".env": CODE,
    "other_language.go": CODE,
    "people.csv": CODE,
    "people.py": f"total = price(order)\nPEOPLE = [\n{ROWS}]\n",
    "below.py": CODE.replace("note = '‸'", "DB_PASSWORD = (\n\n\n\n\n        '‸'\n    )"),
    "pair.py": CODE.replace(
        "note = '‸'", "env = {\n        'name': 'DB_PASSWORD',\n        'value': '‸',\n    }"
    ),
    "call.py": CODE.replace("note = '‸'", "open_db(\n        'db',\n        '‸',\n    )"),
}
"""Each ‸ stands for a mark that must never arrive."""
PUBLIC = {"a.py": CODE, "src/b.py": CODE}
LANGUAGES = {".go": "go", ".csv": "csv"}


class Session:
    """A user who works at random. Every version of a file has a mark of its own."""

    def __init__(self, client, root, rng):
        self.client, self.root, self.rng = client, root, rng
        self.templates = {**PRIVATE, **PUBLIC}
        self.is_private = {name: name in PRIVATE for name in self.templates}
        self.open = {}
        self.version = 0
        write(root, {name: self.text(name, "disk") for name in self.templates})
        write(root, {"db.py": "def open_db(host, password):\n    pass\n"})

    def text(self, name, origin):
        self.version += 1
        mark = f"{'PRIVATE' if self.is_private[name] else 'public'} {origin} {self.version}"
        return self.templates[name].replace("‸", mark)

    def path(self, name):
        return (self.root / name).resolve()

    def step(self):
        name = self.rng.choice(sorted(self.templates))
        if name not in self.open:
            language = LANGUAGES.get(self.path(name).suffix, "python")
            text = self.path(name).read_text() + "‸"
            self.open[name] = Typist(self.client, text, self.path(name).as_uri(), language)
        self.rng.choice([self.edit, self.edit, self.edit, self.delete, self.save, self.close, self.rename])(
            name
        )

    def edit(self, name):
        self.open[name].make(self.text(name, "edit") + "‸")

    def delete(self, name):
        self.open[name].make(re.sub(r".*(PRIVATE|public).*\n", "", self.open[name].text) + "‸")

    def save(self, name):
        flush(self.client)
        self.path(name).write_text(self.open[name].text)

    def close(self, name):
        self.client.notify("textDocument/didClose", {"textDocument": {"uri": self.open.pop(name).uri}})

    def rename(self, name):
        """To an ignored name. The editor reports it, or not."""
        self.close(name)
        new = f"local_{self.version}_{len(self.path(name).name)}{self.path(name).suffix}"
        self.path(name).rename(self.path(new))
        self.templates[new], self.is_private[new] = self.templates[name], True
        self.path(new).write_text(self.text(new, "disk"))
        self.path(name).write_text(self.text(name, "disk"))
        if self.rng.random() < 0.5:
            changes = [{"uri": self.path(each).as_uri(), "type": 2} for each in (name, new)]
            self.client.notify("workspace/didChangeWatchedFiles", {"changes": changes})


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_no_private_mark_arrives_whatever_the_user_does(fresh, root, start, seed):
    session = Session(fresh, root, random.Random(seed))
    arrived = start()
    app = Typist(fresh, "def save(order):\n    total = price(order)\n    ‸", (root / "app.py").as_uri())
    until(lambda: "def open_db" in asked(fresh, root, arrived))
    for _ in range(120):
        session.step()
        app.offered(INVOKED)
        assert "PRIVATE" not in arrived[-1]
    everything = "\n".join(arrived)
    assert len(arrived) > 120 and "PRIVATE" not in everything
    # The control: what is allowed arrives by each way, from the index, from a buffer, and as an edit.
    for allowed in (r"#     note = 'public disk", r"#     note = 'public edit", r"# [-+]    note = 'public"):
        assert re.search(allowed, everything)


def asked(client, root, arrived, text="open_db(host)\n‸"):
    """What arrives for a request in a new file."""
    Typist(client, text, (root / "new.py").as_uri()).offered(INVOKED)
    return arrived[-1]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("yaml", "password‸:\n  hunter2\n"),
        ("python", "def open_db(host, password): ...\n" + "x = 1\n" * 12_000 + "open_db('db', 'hunter2')\n‸"),
        ("python", "def open_db(host, password): ...\r\nopen_db('db', 'hunter2‸"),
    ],
    ids=["a closer after the cursor", "a far definition", "half typed"],
)
def test_the_cursors_own_document_is_masked_before_it_is_cut(fresh, start, language, text):
    arrived = start()
    Typist(fresh, text, language=language).offered(INVOKED)
    assert "*******" in arrived[-1] and "hunter2" not in arrived[-1]


def test_an_ignored_file_is_completed_with_its_own_edits(fresh, root, start):
    arrived = start()
    typist = Typist(fresh, "rate = 1\n\n\nx = ‸", (root / "local_settings.py").as_uri())
    typist.make("rate = 2\n\n\nx = ‸").offered(INVOKED)
    assert "# -rate = 1" in arrived[-1]
    assert "rate" not in asked(fresh, root, arrived, "rat‸")


def test_a_password_whose_name_was_deleted_after_it_stays_private(fresh, root, start):
    arrived = start()
    typist = Typist(fresh, f"PASSWORD = (\n\n\n\n    'hunter2'\n)\n{CODE}", (root / "a.py").as_uri())
    typist.make(f"PASSWORD = (\n\n\n\n)\n{CODE}").make(f"names = (\n\n\n\n)\n{CODE}")
    body = asked(fresh, root, arrived)
    assert "+names" in body and "hunter2" not in body


def test_an_unreadable_git_configuration_is_told_once(fresh, root, start):
    write(root, {"../home/.gitconfig": "[core\ntoken-canary", "a.py": "def open_db(host):\n    pass\n"})
    arrived = start()
    fresh.open((root / "a.py").as_uri(), (root / "a.py").read_text())
    assert "def open_db" not in asked(fresh, root, arrived)
    [message] = fresh.wait(lambda: shown(fresh))
    assert ".gitconfig cannot be read" in message and "canary" not in message
