import pytest

from editors.nvim.tests.editor import Editor
from editors.nvim.tests.script import Script


@pytest.fixture
def editor(tmp_path):
    editor = Editor(tmp_path)
    yield editor
    editor.close()


@pytest.fixture
def server(editor):
    """The fake server, with the plugin set up to use it."""
    server = Script(editor)
    server.setup()
    return server
