"""The decoding loop, against a stand-in network that knows one sentence."""

import math
from dataclasses import replace

import numpy as np
import pytest
import torch

from engine.backends.interface import Hole
from engine.backends.pytorch.loading import Loader
from engine.backends.pytorch.uncached import Uncached
from engine.decoding.config import BeamConfig
from engine.decoding.denoiser import Constraints, Denoiser
from engine.decoding.layout import BY_FORMAT, MODERNBERT, Rows, Special
from engine.decoding.passes import Passes
from engine.decoding.span import Beam, Prediction, successors
from engine.steps import finish
from tests.engine.tiny import tiny_checkpoint

SPECIAL = Special(end=2, mask=1)
END, NEWLINE = 2, 3


class Guide:
    def __init__(self, proposal=()):
        self.proposal = list(proposal)

    def reweigh(self, tokens, probabilities, unseen=0):
        pass

    def draft(self, tokens):
        return self.proposal[len(tokens) :] if self.proposal[: len(tokens)] == list(tokens) else []

    def enough(self, tokens):
        return False

    def penalty(self, tokens):
        return 0


class Scripted(Denoiser):
    """`script(offset, distance)` gives {token: probability} for a mask that far from the block's start."""

    def __init__(self, script, policy, **task):
        task = {"lead": [], "guide": Guide(), "closers": [END, NEWLINE], "banned": [0, 1, END], **task}
        super().__init__(None, SPECIAL, Rows(Hole([], 0, 3), MODERNBERT), Constraints(**task), policy)
        self.script = script

    def _predict_rows(self, rows):
        yield
        self.passes += 1
        canvas = self._rows.canvas()
        offsets = canvas.offsets[-len(canvas.tokens) :]
        logits = torch.full((len(rows), 64), -40.0)
        for i, row in enumerate(rows):
            for token, chance in self.script(offsets[row], 10 - canvas.reach[row]).items():
                logits[i, token] = math.log(chance)
        self._rows.clear()
        return logits.softmax(1).numpy()


def sentence(tokens, far=0.95):
    """Sure of the next token, and `far` sure of those after it."""

    def script(offset, distance):
        chance = far if distance else 0.95
        rest = dict.fromkeys(range(54, 64), (1 - chance) / 10)
        return {**rest, tokens[offset] if offset < len(tokens) else NEWLINE: chance}

    return script


def best(denoiser, **options):
    return finish(denoiser.run(lambda: True, **options))[0]


@pytest.mark.parametrize("tokens", [(), (10,), tuple(range(10, 21))])
def test_it_finds_the_length_and_commits_several_tokens_a_pass(tokens):
    denoiser = Scripted(sentence(tokens), BeamConfig(masks=4))
    span = best(denoiser)
    assert (span.tokens, span.done) == (tokens, True)
    assert denoiser.passes == len(tokens) // 4 + 1


def test_unsure_tokens_wait_for_a_later_pass():
    denoiser = Scripted(sentence((10, 11, 12), far=0.1), BeamConfig())
    assert best(denoiser).tokens == (10, 11, 12)
    assert denoiser.passes == 4


def test_a_remasked_token_is_denoised_again_between_its_neighbours():
    wrong = Beam((10, 40, 41, 13), (1.0,) * 4, closing=1.0)
    span = best(Scripted(sentence((10, 11, 12, 50)), BeamConfig()), starts=[wrong.remasked(1, 3)])
    assert (span.tokens, span.done) == ((10, 11, 12, 13), True)


def test_a_right_draft_is_verified_in_one_pass_and_a_wrong_one_is_left():
    tokens = (10, 11, 12, 13, 14)
    right = Scripted(sentence(tokens, far=0.1), BeamConfig(), guide=Guide(tokens))
    assert (best(right).tokens, right.passes) == (tokens, 1)
    assert (
        best(Scripted(sentence(tokens, far=0.1), BeamConfig(), guide=Guide((10, 11, 30, 31)))).tokens
        == tokens
    )


def test_healing_keeps_to_what_was_typed():
    def script(offset, distance):
        return {40: 0.9, 11: 0.08, 10: 0.02} if offset == 0 else {NEWLINE: 1.0}

    span = best(Scripted(script, BeamConfig(), typed=[(10, [11, 12])]))
    assert span.tokens == (11,)
    assert span.chances[0] == pytest.approx(0.8)


def test_banned_tokens_are_never_written():
    span = best(Scripted(lambda offset, _: {END: 1.0} if offset else {1: 0.9, 10: 0.1}, BeamConfig()))
    assert span.tokens == (10,)


def test_stopping_returns_what_there_is():
    denoiser = Scripted(sentence(tuple(range(10, 30))), BeamConfig(masks=4))
    span = finish(denoiser.run(lambda: denoiser.passes < 2))[0]
    assert (len(span.tokens), span.done) == (8, False)


def test_a_span_that_never_closes_is_capped_and_an_unlikely_one_given_up():
    def script(offset, distance):
        return {10: 0.5, 11: 0.3, 12: 0.2}

    assert len(best(Scripted(script, BeamConfig(max_tokens=9, draft=0))).tokens) == 9
    # A third token would fall below the floor, which the second pass already foresees.
    assert best(unlikely := Scripted(script, BeamConfig(floor=0.2, draft=0))).chances == (0.5, 0.5)
    assert unlikely.passes == 2


def test_the_alternatives_to_the_committed_token_are_offered():
    p = np.array([0, 0, 0.1, 0, 0.6, 0.3], dtype=np.float32)
    spans = successors(Beam(), [(0, Prediction(p, END))], 0.9, 3)
    assert {(span.tokens, span.done) for span in spans} == {((4,), False), ((5,), False), ((), True)}


@pytest.mark.parametrize("layout", [BY_FORMAT[1], replace(MODERNBERT, live=99)])
def test_the_cached_path_decodes_as_the_plain_one_does(tmp_path, layout):
    network = Loader(tiny_checkpoint(tmp_path)[0], torch.device("cpu"), "fp32").network(None, END)
    context = [0, *range(5, 25), 1, 1, 1, *range(30, 45), 2]
    task = Constraints([7, 8], Guide(), [END, NEWLINE], [0, 1, END])
    policy = BeamConfig(width=3, margin=6, head_start=-4.5, max_tokens=8)

    def decode(backend):
        rows = Rows(finish(backend.encode(context, 21, 24)), layout)
        return finish(Denoiser(Passes(backend), SPECIAL, rows, task, policy).run(lambda: True))

    cached, plain = decode(network), decode(Uncached(network))
    assert len(cached) > 1
    assert [span.tokens for span in cached] == [span.tokens for span in plain]
    assert cached[0].chances == pytest.approx(plain[0].chances, rel=1e-3)


def test_a_long_draft_after_a_wrong_turn_does_not_overtake_the_right_span():
    def script(offset, distance):
        return {10: 0.9, 20: 0.1} if offset == 0 else {30 + offset: 1.0} if offset < 7 else {NEWLINE: 1.0}

    guide = Guide((20, 31, 32, 33, 34, 35))
    assert best(Scripted(script, BeamConfig(masks=1), guide=guide)).tokens[0] == 10


def test_later_masks_wait_when_the_guide_has_overruled_the_model():
    class Contrary(Guide):
        def reweigh(self, tokens, probabilities, unseen=0):
            probabilities[20] *= 1e4

    def script(offset, distance):
        return {10: 0.99, 20: 0.01} if offset == 0 else {END: 1.0} if distance or offset > 1 else {21: 1.0}

    assert best(Scripted(script, BeamConfig(), guide=Contrary())).tokens == (20, 21)


def test_where_the_model_turns_off_a_draft_the_same_pass_goes_on():
    script = sentence((10, 11, 12))
    denoiser = Scripted(script, BeamConfig(), guide=Guide((10, 30, 31)))
    assert (best(denoiser).tokens, denoiser.passes) == ((10, 11, 12), 1)


@pytest.mark.parametrize(("patience", "found"), [(0, [(10,)]), (2, [(10,), (11, 12)])])
def test_a_dropped_beam_is_taken_up_when_the_guide_penalizes_the_leader(patience, found):
    class Objecting(Guide):
        def penalty(self, tokens):
            return 5 * (tokens[:1] == (10,))

    class Branching(Scripted):
        def _predict(self, span, at, p, before):
            p[:] = 0
            for token, chance in {(): {10: 0.8, 11: 0.2}, (11,): {12: 1}}.get(
                tuple(before), {END: 1}
            ).items():
                p[token] = chance
            return super()._predict(span, at, p, before)

    denoiser = Branching(sentence(()), BeamConfig(patience=patience), guide=Objecting())
    assert [span.tokens for span in finish(denoiser.run(lambda: True))] == found


def test_a_span_can_go_on_past_an_end_that_a_later_mask_was_sure_of():
    class WantsTwo(Guide):
        def penalty(self, tokens):
            return 5 * (len(tokens) < 2)

    def script(offset, distance):
        return [{10: 1.0}, {END: 0.9, 11: 0.1}, {END: 1.0}][min(offset, 2)]

    def closed(guide):
        denoiser = Scripted(script, BeamConfig(), guide=guide)
        return [span.tokens for span in finish(denoiser.run(lambda: True))], denoiser.passes

    assert closed(Guide()) == ([(10,)], 1)
    assert closed(WantsTwo()) == ([(10,), (10, 11)], 2)
