"""The denoising loop in both layouts, on stand-in networks that count, and check what each row sees."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from engine.backends.causal import Outputs, Role
from engine.backends.interface import Hole
from engine.backends.pytorch.loading import Loader
from engine.decoding.bidirectional.canvas import HoleCanvas
from engine.decoding.bidirectional.layout import BY_FORMAT, MODERNBERT, Rows, Special
from engine.decoding.bidirectional.passes import Passes
from engine.decoding.canvas import Ask
from engine.decoding.causal import layout
from engine.decoding.causal.context import CachedContext, CausalNetwork
from engine.decoding.config import DenoisingConfig
from engine.decoding.denoiser import Denoiser
from engine.decoding.masks import Guess
from engine.decoding.span import Beam, longest
from engine.decoding.verifier import Verifier
from engine.steps import finish
from tests.engine.tiny import tiny_checkpoint
from tests.engine.uncached import Uncached

SIZE, END, MASK = 64, 0, 63
TEXT = tuple(range(2, 14))


class Counting:
    """After n comes n + 1, and the end after 13. `unsure` has the chance of the masks that guess so many
    tokens ahead, and `astray` names one that is wrong. After a token in `turns` comes another."""

    def __init__(self, *, astray=0, unsure=None, turns=None, sure=0.95):
        self.astray, self.unsure, self.turns, self.sure = astray, unsure or {}, turns or {}, sure
        self.passes = []

    def following(self, last, ahead):
        token = self.turns.get(last, last + 1) + ahead + (ahead == self.astray > 0)
        chance = self.unsure.get(ahead, self.sure)
        p = np.full(SIZE, (1 - chance) / SIZE, np.float32)
        p[token if token <= 13 else END] += chance
        return p


class Causal(Counting):
    def cache(self, slots):
        return {0: (0, 0, Role.PLAIN)}

    def run(self, canvases):
        self.passes.append([token for each in canvases for token in each.tokens.tolist()])
        return [self._run(each) for each in canvases]

    def _run(self, canvas):
        rows = zip(canvas.positions, canvas.tokens, canvas.roles, strict=True)
        canvas.cache.update(zip(canvas.slots, rows, strict=True))
        out = np.zeros((len(canvas.wanted), SIZE), np.float32)
        for p, row in zip(out, canvas.wanted, strict=True):
            seen = sorted(canvas.cache[slot] for slot in np.flatnonzero(canvas.visible[row]))
            assert len({each[0] for each in seen}) == len(seen), "a row sees another branch"
            position, last, _ = [each for each in seen if each[2] != Role.MASK][-1]
            p[:] = self.following(last, canvas.positions[row] - position)
        return Outputs(out, out)

    def context(self):
        context = CachedContext(CausalNetwork(self), layout.BY_FORMAT[4].regions(400), 128, Role.TEXT)
        context.adopt({"above": [40] * 100, "below": [41] * 20})
        finish(context.read(lambda: True))
        self.passes.clear()
        return context

    def canvas(self):
        self.kept = self.context()
        return self.kept.tree


class Bidirectional(Counting):
    def predict(self, canvases, wanted):
        ((canvas,), (rows,)) = canvases, wanted
        self.passes.append(canvas.tokens)
        out = []
        for row in rows:
            seen = sorted(
                (canvas.offsets[at], canvas.tokens[at]) for at in np.flatnonzero(canvas.visible[row])
            )
            first = [token for _, token in seen].index(MASK)
            out.append(self.following(seen[first - 1][1], canvas.offsets[row] - first))
        return np.stack(out), [None]

    def canvas(self):
        return HoleCanvas(Passes(self), Rows(Hole([], 0, 3), MODERNBERT), Special(END, MASK))


class Silent:
    def __init__(self, copied=()):
        self.copied = copied

    def reweigh(self, span, p):
        pass

    def closing(self, span, p):
        chance, p[END] = float(p[END]), 0
        return chance

    def copy(self, span):
        return [] if span else [Guess(token, 0.9) for token in self.copied]

    def gist(self, span):
        return span

    def enough(self, span):
        return END in span


class Checking:
    def __init__(self, network, passes=99):
        self.network, self.canvas, self.left = network, network.canvas(), passes

    def check(self, branch, predictions):
        if allowed := self.left > 0:
            yield from self.canvas.predict([Ask(branch, predictions)])
        self.left -= 1
        return allowed


def denoise(canvas, guide=None, healed=(), checker=None, watch=None, **config):
    verifier = checker and Verifier(checker, 0.6)
    config = DenoisingConfig(places=1, **config)
    denoiser = Denoiser(canvas, (1,), healed, guide or Silent(), config, verifier=verifier, watch=watch)
    return longest(finish(denoiser.run(lambda: True))), denoiser.passes


@pytest.fixture(params=[Causal, Bidirectional])
def family(request):
    return request.param


def run(network, *more, **config):
    return denoise(network.canvas(), *more, **config)


@pytest.mark.parametrize(("astray", "most"), [(0, 4), (2, 9)])
def test_masks_save_passes_and_change_nothing(family, astray, most):
    plain, slow = run(family(), masks=0)
    beam, passes = run(family(astray=astray))
    assert beam.tokens == plain.tokens == TEXT and beam.done
    assert passes <= most < slow == len(TEXT) + 1


def test_several_beams_draft_too(family):
    assert run(family(), width=3)[1] < run(family(), width=3, masks=0)[1]


def test_a_sure_mask_is_unmasked_before_an_unsure_one_to_its_left():
    network = Causal(unsure={1: 0.1, 2: 0.95, 3: 0.1, 4: 0.1})
    assert run(network)[0].tokens == TEXT
    assert network.passes[:2] == [[1, -1, -2, -3, -4], [2, -1, 4, -3, -4]]


def test_a_wrong_copy_is_left_where_it_goes_wrong(family):
    beam, passes = run(family(), Silent((2, 3, 4, 5, 30, 31)), masks=0)
    assert (beam.tokens, passes) == (TEXT, 9)


def test_sure_guesses_are_committed_unchecked_only_above_the_threshold(family):
    assert run(family(astray=2), commit_threshold=0.9, draft=0)[0].tokens != TEXT
    assert run(family(astray=2), commit_threshold=0.99, draft=0)[0].tokens == TEXT


def test_with_few_steps_the_whole_span_comes_back_less_sure(family):
    network = {"unsure": dict.fromkeys(range(1, 9), 0.7)}
    few, passes = run(family(**network), steps=2, masks=8, draft_threshold=0.01, block_threshold=0.05)
    many, _ = run(family(**network))
    assert (few.tokens, few.done, passes) == (TEXT, True, 2)
    assert few.log_probability < many.log_probability - 0.5


def test_a_span_is_capped_and_an_unlikely_one_given_up(family):
    assert run(family(), max_tokens=5)[0].tokens == TEXT[:5]
    assert run(family(sure=0.6), floor=0.3)[0].tokens == TEXT[:3]


def test_healing_keeps_to_what_was_typed(family):
    class Preferring(Silent):
        def reweigh(self, span, p):
            p[11] *= 1 if span else 4

    beam, _ = run(family(), Preferring(), [(10, np.array([11]))])
    assert beam.tokens == (11, 12, 13)
    assert beam.chances[0] == pytest.approx(0.8)


def test_the_verifier_checks_a_whole_draft_in_one_pass():
    checker = Checking(Causal())
    beam, _ = run(Causal(), checker=checker)
    assert (beam.tokens, checker.network.passes) == (TEXT, [[1, *TEXT]])


def test_what_the_verifier_refuses_is_masked_and_denoised_again():
    frames = []
    beam, passes = run(
        Causal(unsure={0: 0.8}), checker=Checking(Causal(turns={5: 11}, sure=0.999)), watch=frames.append
    )
    assert (beam.tokens, len(frames)) == ((2, 3, 4, 5, 11, 12, 13), passes)
    verdict = next(frame for frame in frames if (6, "refused") in frame)
    assert verdict[3:5] + verdict[-1:] == [(5, "kept"), (6, "refused"), (11, "committed")]


def test_the_verifier_does_not_overrule_a_denoiser_that_is_all_but_sure():
    assert run(Causal(sure=0.98), checker=Checking(Causal(turns={5: 11})))[0].tokens == TEXT


def test_without_time_for_the_verifier_the_denoiser_finishes_alone():
    checker = Checking(Causal(turns={5: 11}), passes=0)
    beam, _ = run(Causal(sure=0.7), checker=checker)
    assert (beam.tokens, beam.done, checker.network.passes) == (TEXT, True, [])


@pytest.mark.parametrize("masks", [0, 2, 4])
def test_a_trace_has_only_the_masks_that_were_computed(masks):
    frames = []
    run(Causal(unsure={2: 0.1, 4: 0.1}), watch=frames.append, masks=masks)
    assert frames[0] == [(2, "committed"), (3, "guessed"), None, (5, "guessed"), None][: 1 + masks]


def test_a_key_inside_a_token_needs_no_pass():
    context = Causal().context()
    denoise(context.tree)
    beam, passes = denoise(context.tree, healed=[(50, np.array([2, 20])), (51, np.array([21]))])
    assert (beam.tokens, passes) == (TEXT, 0)


def test_what_was_read_is_kept_and_a_new_line_is_read_in_the_canvas_pass():
    context = (network := Causal()).context()
    context.adopt({"above": [40] * 100 + [42] * 7, "below": [41] * 20})
    assert finish(context.read(lambda: False))
    denoise(context.tree, steps=1, masks=0)
    assert network.passes == [[42] * 7 + [1]]


def test_a_pass_that_was_given_up_leaves_no_trace():
    context = Causal().context()
    steps = Denoiser(context.tree, (1,), (), Silent(), DenoisingConfig()).run(lambda: True)
    next(steps)
    steps.close()
    assert denoise(context.tree)[0].tokens == TEXT


@pytest.mark.parametrize("change", [{"width": 0}, {"commit_threshold": 2}, {"masks": -1}])
def test_a_config_is_checked_when_it_is_built(change):
    with pytest.raises(ValueError, match=next(iter(change))):
        DenoisingConfig(**change)


@pytest.mark.parametrize("rows", [BY_FORMAT[1], replace(MODERNBERT, live=99)])
def test_a_cached_context_decodes_as_the_plain_network_does(tmp_path, rows):
    network = Loader(tiny_checkpoint(tmp_path)[0], torch.device("cpu"), "fp32").network(None, 2)
    context = [0, *range(5, 25), 1, 1, 1, *range(30, 45), 2]

    def decode(backend):
        canvas = HoleCanvas(
            Passes(backend), Rows(finish(backend.encode(context, 21, 24)), rows), Special(2, 1)
        )
        config = DenoisingConfig(width=3, margin=6, max_tokens=8)
        return finish(Denoiser(canvas, (7, 8), (), Silent(), config).run(lambda: True))

    cached, plain = decode(network), decode(Uncached(network))
    assert len(cached) > 1
    assert [beam.tokens for beam in cached] == [beam.tokens for beam in plain]
    assert cached[0].chances == pytest.approx(plain[0].chances, rel=1e-3)


@pytest.mark.parametrize("astray", [0, 2])
def test_a_long_span_is_forgotten_behind_the_beam_and_comes_out_the_same(monkeypatch, astray):
    def decoded():
        network, checker = Causal(sure=0.8, astray=astray), Checking(Causal(turns={9: 12}, sure=0.999))
        canvas = network.canvas()
        beam, _ = denoise(canvas, checker=checker)
        held = [each.probabilities((1, 2)) is not None for each in (canvas, checker.canvas)]
        return beam, held, sum(map(len, checker.network.passes))

    monkeypatch.setattr("engine.decoding.denoiser._HELD_ROWS", 999)
    whole, held, rows = decoded()
    assert whole.tokens == (*range(2, 10), 12, 13) and all(held)
    monkeypatch.setattr("engine.decoding.denoiser._DENSE_TOKENS", 3)
    monkeypatch.setattr("engine.decoding.denoiser._HELD_ROWS", 3)
    forgetful, held, rows_now = decoded()
    assert (forgetful, held, rows_now) == (whole, [False, False], rows)


def test_a_start_whose_rows_are_forgotten_is_not_verified_for_ever():
    network, checker = Causal(), Checking(Causal())
    config = DenoisingConfig(places=1)
    denoiser = Denoiser(network.canvas(), (1,), (), Silent(), config, verifier=Verifier(checker, 0.6))
    beams = finish(denoiser.run(lambda: True, [Beam(TEXT[:3], (0.8,) * 3)]))
    assert (longest(beams).tokens, checker.left) == (TEXT, 98)


@pytest.mark.parametrize(("least", "passes"), [(0.5, 0), (0.3, 1)])
def test_a_hopeless_draft_is_not_verified(least, passes):
    network, checker = Causal(sure=0.4), Checking(Causal(sure=0.4))
    config, verifier = DenoisingConfig(floor=0.5), Verifier(checker, 0.6)
    rules = {"verifier": verifier, "hopeless": lambda beam: beam.chances[0] < least}
    finish(Denoiser(network.canvas(), (1,), (), Silent(), config, **rules).run(lambda: True))
    assert len(checker.network.passes) == passes
