"""pytest-lsp drives `midfill lsp` with the default model. One server serves all of these."""

import ast
import asyncio
import json
import re
import shutil

import pytest
import pytest_lsp
from lsprotocol import converters, types
from pygls.exceptions import JsonRpcRequestCancelled
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

from engine.checkpoints import download
from infill.cleanup.vetting import Site
from infill.syntax import Parsers
from midfill.bench.lsp_client import MIDFILL
from tests.lsp_server.editing import CURSOR, URI, applied, position_of

pytestmark = [pytest.mark.model, pytest.mark.asyncio(loop_scope="module")]
plain = converters.get_converter().unstructure

OPTIONS = {"deadlineMs": 0, "minConfidence": 0, "threads": 1, "effort": "fast"}
"""At any other effort, an invoked request goes to the larger model, and takes seconds."""

PYTHON = """def add(a, b):
    return a + b


def subtract(a, b):
    return a - b


def multiply(a, b):
    return ‸
"""
TYPESCRIPT = """function add(a: number, b: number): number {
  return a + b;
}

function multiply(a: number, b: number): number {
  return ‸
}
"""
GO = """package main

func add(a int, b int) int {
\treturn a + b
}

func multiply(a int, b int) int {
\treturn ‸
}
"""


@pytest_lsp.fixture(scope="module", config=ClientServerConfig(server_command=[MIDFILL, "lsp"]))
async def editor(lsp_client: LanguageClient):
    capabilities = client_capabilities("visual-studio-code")
    await lsp_client.initialize_session(types.InitializeParams(capabilities, initialization_options=OPTIONS))
    yield
    await lsp_client.shutdown_session()


def open_text(editor, text, language="python", uri=URI):
    item = types.TextDocumentItem(uri, language, 1, text)
    editor.text_document_did_open(types.DidOpenTextDocumentParams(item))


def inline_params(editor, marked, language="python", trigger=types.InlineCompletionTriggerKind.Invoked):
    text = marked.replace(CURSOR, "")
    open_text(editor, text, language)
    position = types.Position(*position_of(text, marked.index(CURSOR)))
    context = types.InlineCompletionContext(trigger)
    return types.InlineCompletionParams(context, types.TextDocumentIdentifier(URI), position)


async def offered(editor, marked, *args):
    answer = await editor.text_document_inline_completion_async(inline_params(editor, marked, *args))
    assert not [line for line in editor.log_messages if line.type == types.MessageType.Error]
    return answer.items


async def accepted(editor, marked, *args):
    items = await offered(editor, marked, *args)
    return [applied(marked.replace(CURSOR, ""), plain(item.range), inserted(item)) for item in items]


def inserted(item):
    text = item.insert_text
    return text if isinstance(text, str) else re.sub(r"\\(.)|\$0", r"\1", text.value)


def loads(editor):
    """Their progress bars. A long fill has one too."""
    return [
        reports for reports in editor.progress_reports.values() if reports and reports[0].title == "Midfill"
    ]


@pytest.mark.parametrize(("language", "marked"), [("python", PYTHON), ("typescript", TYPESCRIPT), ("go", GO)])
async def test_a_valid_suggestion(editor, language, marked):
    prefix, suffix = marked.split(CURSOR)
    best, *_ = await accepted(editor, marked, language)
    assert best.startswith(prefix) and best.endswith(suffix)
    fill = best[len(prefix) : -len(suffix)]
    assert re.search(r"\b[ab]\b", fill)
    assert Site(Parsers(), prefix, suffix, language).check(fill).status == "valid"
    if language == "python":
        ast.parse(best)


async def test_the_load_was_reported_and_automatic_requests_follow(editor):
    assert await offered(editor, PYTHON)
    assert len(await offered(editor, GO, "go", types.InlineCompletionTriggerKind.Automatic)) == 1
    [reports] = loads(editor)
    assert (reports[0].kind, reports[-1].kind, reports[-1].message) == ("begin", "end", "Ready")
    assert editor.messages == []


async def test_line_ends_and_a_bom_do_not_change_the_suggestion(editor):
    clean, *_ = await accepted(editor, PYTHON)
    for end in ["\r\n", "\r"]:
        assert (await accepted(editor, PYTHON.replace("\n", end)))[0] == clean.replace("\n", end)
    assert (await accepted(editor, "\ufeff" + PYTHON))[0] == "\ufeff" + clean
    assert (await accepted(editor, PYTHON.rstrip("\n")))[0] == clean.rstrip("\n")


async def test_typing_along_and_accepting_at_once(editor):
    automatic = types.InlineCompletionTriggerKind.Automatic
    assert await offered(editor, PYTHON)
    [shown] = await accepted(editor, PYTHON.replace("return ‸", "ret‸"), "python", automatic)
    assert "multiply(a, b):\n    return " in shown
    assert await accepted(editor, PYTHON.replace("return ‸", "retu‸"), "python", automatic) == [shown]


async def test_a_selection_is_refilled(editor):
    text = PYTHON.replace(f"return {CURSOR}", "pass")
    open_text(editor, text)
    selection = plain(types.Range(types.Position(9, 0), types.Position(10, 0)))
    argument = {"textDocument": {"uri": URI, "version": 1}, "range": selection}
    result = await editor.workspace_execute_command_async(
        types.ExecuteCommandParams("midfill.refill", [argument])
    )
    [edit] = result["documentChanges"][0]["edits"]
    refilled = applied(text, edit["range"], edit["newText"])
    assert refilled != text and refilled.splitlines()[:9] == text.splitlines()[:9]
    assert len(ast.parse(refilled).body) == 3


async def test_a_rename_goes_on_to_the_next_use(editor):
    text = "def count(s):\n    pos = 0\n    while pos < len(s):\n        pos += 1\n    return pos\n"
    assert await offered(editor, PYTHON)
    open_text(editor, text, uri="untitled:2")
    change = types.TextDocumentContentChangeWholeDocument(text.replace("pos", "offset", 1))
    document = types.VersionedTextDocumentIdentifier(uri="untitled:2", version=2)
    editor.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
    params = {"textDocument": plain(document), "position": {"line": 1, "character": 10}}
    [edit] = (await editor.protocol.send_request_async("midfill/nextEdit", params)).edits
    assert (edit.range.start.line, edit.oldText, edit.text) == (2, "pos", "offset")


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("python", "value = 1\n" * 50_000 + PYTHON),
        ("javascript", "var a=1;" * 131_072 + "‸" + "a++;" * 262_144),
    ],
    ids=["50,000 lines", "one line of 2 MB"],
)
async def test_a_huge_document_is_answered_and_can_be_cancelled(editor, language, marked):
    params = inline_params(editor, marked, language)
    cancelled = editor.protocol.send_request("textDocument/inlineCompletion", params, msg_id=language)
    editor.protocol.notify("$/cancelRequest", types.CancelParams(language))
    with pytest.raises(JsonRpcRequestCancelled):
        await asyncio.wrap_future(cancelled)
    items = await asyncio.wait_for(offered(editor, marked, language), 120)
    assert all(item.range.start == params.position for item in items)
    assert items


async def test_the_larger_model_is_loaded_for_an_invoked_request_and_then_all_is_ready_again(editor):
    settings = {"midfill": {**OPTIONS, "effort": "balanced"}}
    editor.workspace_did_change_configuration(types.DidChangeConfigurationParams(settings))
    assert await offered(editor, PYTHON)
    async with asyncio.timeout(600):
        while [reports[-1].message for reports in loads(editor)] != ["Ready"] * 2:
            await asyncio.sleep(0.1)
    assert "return a * b" in (await accepted(editor, PYTHON))[0]


@pytest.mark.parametrize(
    ("sizes", "cause"),
    [(None, "absent"), ({}, "damaged|safetensors"), ({"num_hidden_layers": 10**6}, "needs about .* GB")],
)
async def test_a_model_that_cannot_load_is_explained_and_the_old_one_goes_on(editor, tmp_path, sizes, cause):
    folder = tmp_path / ("absent" if sizes is None else "model")
    if sizes is not None:
        good = download.cached("smol").folder
        shutil.copytree(good, folder, ignore=shutil.ignore_patterns("*.safetensors"))
        (folder / "model.safetensors").write_bytes(b"cut short")
        config = json.loads((good / "config.json").read_text()) | sizes
        (folder / "config.json").write_text(json.dumps(config))
    editor.messages.clear()
    settings = {"midfill": {**OPTIONS, "model": str(folder), "adapter": "none"}}
    editor.workspace_did_change_configuration(types.DidChangeConfigurationParams(settings))
    async with asyncio.timeout(120):
        while not editor.messages:
            await asyncio.sleep(0.05)
    assert re.search(f"({cause}).*Still using the default model", editor.messages[0].message, re.DOTALL)
    assert await offered(editor, GO, "go", types.InlineCompletionTriggerKind.Automatic)
