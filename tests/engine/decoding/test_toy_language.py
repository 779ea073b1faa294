"""Tiny models, trained here, show that shifted logits and expand and delete really decode.

In the toy language an `@` is followed by as many letters of the alphabet as the next digit says: `@abc3`.
"""

import random
from dataclasses import replace

import pytest
import torch

from engine.checkpoints.families import PRESETS
from engine.decoding.bidirectional import layout
from infill import Completer, Request
from tests.engine.tiny import BOS, EOS, EXPAND, MASK, save_as, tiny_decoder

pytestmark = pytest.mark.slow
LETTERS = "abcde"
WIDTH = 14


def ids(text):
    return [198 if letter == "\n" else ord(letter) - 33 for letter in text]


def example(rng, elastic):
    """Tokens, their positions, and what each mask should become."""
    count = rng.randint(1, len(LETTERS))
    truth = ids(LETTERS[:count])
    if elastic:
        slots, gap = rng.randint(1, 7), 0
        truth = [EXPAND] * slots if slots < count else (truth + [EOS] * 7)[:slots]
        shown = [token not in (EOS, EXPAND) and rng.random() < 0.3 for token in truth]
    else:
        known, gap = rng.randint(0, count), rng.randint(3, 9)
        truth = (truth + ids("\n" * 4))[: min(known + 4, 7)]
        shown = [at < known for at in range(len(truth))]
    head, tail = [BOS, *ids("x\n@")], [*ids(f"{count}\n"), EOS]
    tokens = [*head, *(token if known else MASK for token, known in zip(truth, shown, strict=True)), *tail]
    wanted = [-100] * len(head) + [
        -100 if known else token for token, known in zip(truth, shown, strict=True)
    ]
    positions = [at + gap * (at >= len(wanted)) for at in range(WIDTH)]
    return tokens + [-1] * (WIDTH - len(tokens)), positions, wanted + [-100] * (WIDTH - len(wanted))


def trained(preset, folder):
    sizes = {"vocab_size": 272, "hidden_size": 64, "intermediate_size": 96, "num_hidden_layers": 1}
    model, rng = (
        tiny_decoder(preset, **sizes, num_key_value_heads=4, initializer_range=0.05),
        random.Random(0),
    )
    steps = 800
    optimizer = torch.optim.AdamW(model.parameters(), 1e-2, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 1e-2, total_steps=steps)
    for _ in range(steps):
        batch = [example(rng, preset == "dreamon") for _ in range(32)]
        tokens, positions, wanted = map(torch.tensor, zip(*batch, strict=True))
        padding = (
            torch.zeros(tokens.shape).masked_fill(tokens < 0, -1e9)[:, None, None].expand(-1, 1, WIDTH, -1)
        )
        logits = model(tokens.clamp_min(0), attention_mask=padding, position_ids=positions).logits
        # Shifted: each row predicts the position after it.
        torch.nn.functional.cross_entropy(logits[:, :-1].flatten(0, 1), wanted[:, 1:].flatten()).backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    return save_as(preset, model, folder)


def fills(completer):
    requests = (Request("x\n@", f"{count}\n", span="line", effort="fast") for count in range(1, 6))
    return [completer.complete(request).completion for request in requests]


def change_family(monkeypatch, preset, **changes):
    family = replace(PRESETS[preset].family, **changes)
    monkeypatch.setitem(PRESETS, preset, replace(PRESETS[preset], family=family))


def test_shifted_logits_decode_and_do_not_if_read_unshifted(tmp_path, monkeypatch):
    name = trained("dream-coder", tmp_path)
    assert fills(Completer(name)) == ["a", "ab", "abc", "abcd", "abcde"]
    change_family(monkeypatch, "dream-coder", shifted=False)
    assert "abc" not in fills(Completer(name))


@pytest.fixture(scope="module")
def elastic(tmp_path_factory):
    return trained("dreamon", tmp_path_factory.mktemp("dreamon"))


@pytest.mark.parametrize("masks", [1, 7], ids=["expands", "deletes"])
def test_the_model_sizes_its_own_hole(elastic, masks, monkeypatch):
    change_family(monkeypatch, "dreamon", expand=EXPAND)
    monkeypatch.setattr(layout, "ELASTIC", replace(layout.ELASTIC, masks=masks))
    completer = Completer(elastic)
    completer.pipeline.model.adjust = lambda config: replace(config, masks=0, draft=0)
    assert fills(completer) == ["a", "ab", "abc", "abcd", "abcde"]
