"""`midfill bench` must give the server what an editor would, or it times an easier job."""

import os
from types import SimpleNamespace

from midfill.bench.lsp_client import AUTOMATIC
from midfill.bench.replay import ALONG, FRESH, Session
from midfill.evaluation.task import Task
from tests.lsp_server.fakes import suggestion, until


def test_the_context_is_read_ahead_after_typing_along(client, model, tmp_path):
    model.suggestions = [suggestion("total")]
    session = Session(SimpleNamespace(pid=os.getpid()), client, AUTOMATIC)
    session.wait_until_idle = lambda: until(lambda: "x = " in [each.prefix for each in model.prepared], 5)
    task = Task("a", "line", "x = ", "1", "\n", language="python", span="line", path=str(tmp_path / "a.py"))
    assert [sample.case for sample in session.replay(task)] == [FRESH, ALONG]
