"""The fill-in-the-middle presets, on a tiny random checkpoint with Qwen2.5-Coder's layers and markers."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from tokenizers import Tokenizer

from engine.decoding.canvas import Ask
from engine.steps import finish
from infill import Completer, MidfillError, Request, Snippet
from infill.models.context import Context, RequestKind
from infill.models.interface import Control
from infill.models.local import self_check
from tests.engine.causal_models import tiny_causal

MARKERS = ["<|repo_name|>", "<|file_sep|>", "<|fim_prefix|>", "<|fim_suffix|>", "<|fim_middle|>"]
pytestmark = pytest.mark.slow
CONTROL = Control("fast", None, None, 0.0, lambda _: None, bool, bool, bool)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("coder")
    _, reference = tiny_causal(folder)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.add_special_tokens(MARKERS)
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder, reference, tokenizer


@pytest.fixture
def completer(tiny, monkeypatch):
    monkeypatch.setattr(self_check, "KNOWN_FILLS", ())
    return Completer(f"qwen-coder={tiny[0]}")


def test_the_kernel_gives_what_transformers_does_for_the_publishers_prompt(completer, tiny):
    folder, reference, tokenizer = tiny
    model, related = completer.pipeline.model, (Snippet("b.py", "z = 3"),)
    context = Context("x = 1\ny = ", "\nprint(y)\n", RequestKind.FILL, related=related, path="/a.py")
    gap, config = model.situate(model.quick, context, CONTROL)
    with model.quick.reader.lend(gap, config, "filling", stale=False) as reading:
        finish(reading.read(lambda: True))
        finish(reading.canvas.predict([Ask(gap.lead)]))
        found = reading.canvas.probabilities(gap.lead)
    prompt = "<|repo_name|>project\n<|file_sep|>b.py\nz = 3\n<|file_sep|>a.py\n"
    prompt += "<|fim_prefix|>x = <|fim_suffix|>\nprint(y)\n<|fim_middle|>1\ny = "
    first = json.loads((folder / "config.json").read_text())["bos_token_id"]
    with torch.no_grad():
        expected = reference(torch.tensor([[first, *tokenizer.encode(prompt).ids]])).logits[0, -1].softmax(0)
    assert "int8" in completer.description
    assert np.abs(found - expected.numpy()).sum() / 2 < 0.06


def test_typing_reads_only_what_was_typed_and_markers_in_the_text_stay_text(completer, monkeypatch):
    reader, tokens = completer.pipeline.model.quick.reader, []
    run = reader.backend.run
    monkeypatch.setattr(
        reader.backend, "run", lambda all: tokens.extend(t for c in all for t in c.tokens) or run(all)
    )
    typing = Request("# <|fim_middle|>\n" + "a = 1\n" * 30, "\nb = 2\n", automatic=True, steps=1)
    completer.complete(typing)
    assert tokens.count(completer.pipeline.model.quick.vocabulary.added["<|fim_middle|>"]) == 1
    tokens.clear()
    completer.complete(replace(typing, prefix=typing.prefix + "c = 3\nd"))
    assert 0 < len(tokens) < 30


def test_weights_that_cannot_write_known_fills_are_refused(tiny):
    with pytest.raises(MidfillError, match="fails its self-check"):
        Completer(f"qwen-coder={tiny[0]}")


@pytest.mark.model
def test_a_working_model_passes_the_self_check():
    self_check.check(Completer("smol").pipeline.model)
