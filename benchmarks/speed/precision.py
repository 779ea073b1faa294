"""The kernel's choices in int8, against those of fp32."""

from collections.abc import Sequence
from dataclasses import replace

from engine.backends.causal_loading import CausalWeights
from engine.checkpoints import download
from engine.decoding.causal.layout import segment_rows
from infill.models.local.causal.prompt import sample
from infill.models.local.vocabulary import Vocabulary

_TOKENS = 256


def int8_agreement(preset: str, texts: Sequence[str]) -> tuple[int, int]:
    """At how many places of the texts' ends the kernel picks the token that fp32 does, and of how many."""
    checkpoint = download.fetch(preset, lambda *_: None)
    vocabulary, size = Vocabulary(checkpoint), _TOKENS + 16
    weights, agreeing, count = CausalWeights(checkpoint, sample(vocabulary)), 0, 0
    backends = [weights.backend("cpu", None, reference=each) for each in (False, True)]
    for tokens in filter(None, (vocabulary.encode(text[-2000:])[-_TOKENS:] for text in texts)):
        canvases = (segment_rows(each.cache(size), size, tokens, 1, 1) for each in backends)
        found, expected = (
            backend.run([replace(canvas, wanted=range(len(tokens)))])[0].probabilities.argmax(1)
            for backend, canvas in zip(backends, canvases, strict=True)
        )
        agreeing, count = agreeing + int((found == expected).sum()), count + len(tokens)
    return agreeing, count
