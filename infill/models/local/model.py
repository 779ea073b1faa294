"""The networks on this machine, behind the text-level interface. For each request it picks a denoiser and a
verifier, and has them read their contexts."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

from engine.steps import Steps
from infill.models.context import Context, RequestKind
from infill.models.interface import Control, Proposal
from infill.models.local import refilling
from infill.models.local.canonical import canonical, canonical_context
from infill.models.local.config import DecodingConfig, configure, for_a_long_block
from infill.models.local.deferred import Deferred
from infill.models.local.fitted import Observer
from infill.models.local.gap import Gap
from infill.models.local.network import LoadedNetwork
from infill.models.local.reading import CachedReading, Purpose
from infill.models.local.search import GapSearch
from infill.models.local.verifying import Pace, VerifierReading
from infill.models.passage import Passage, Rewrites


class LocalModel:
    def __init__(
        self,
        quick: LoadedNetwork,
        description: str,
        filler: Deferred[LoadedNetwork] | None = None,
        verifier: Deferred[LoadedNetwork] | None = None,
    ) -> None:
        """`quick` denoises while someone types. `filler` denoises next edits, and what they wait for."""
        self.quick, self.description, self._filler, self._verifier = quick, description, filler, verifier
        self._pace = Pace()
        self.adjust: Callable[[DecodingConfig], DecodingConfig] = lambda config: config
        """For ablations."""
        self.observe: Observer = lambda name, texts, features: None

    def propose(self, context: Context, control: Control) -> Steps[Proposal]:
        network = yield from self._denoiser(context.kind, control)
        gap, config = self.situate(network, context, control)
        larger = yield from self._lend_verifier(network, gap, config, control)
        with (
            network.reader.lend(gap, config, _purpose(gap), stale=control.stale) as reading,
            larger as checked,
        ):
            if not (yield from reading.read(control.in_time)):
                return Proposal([], 0, reading.tokens)
            verifier = VerifierReading(checked, control, self._pace) if checked else None
            search = GapSearch(network, reading, verifier, gap, control, config, self.observe)
            candidates = yield from search.run()
            passes = search.denoiser.passes
            if search.reason and not (control.steps or control.max_tokens):
                search = GapSearch(
                    network, reading, verifier, gap, control, for_a_long_block(config), self.observe
                )
                candidates = yield from search.run()
                passes += search.denoiser.passes
        return Proposal(candidates, passes, reading.tokens, search.reason)

    def prepare(self, context: Context, control: Control) -> Steps[bool]:
        network = yield from self._denoiser(context.kind, control)
        gap, config = self.situate(network, context, control)
        control = replace(control, stale=context.kind is RequestKind.AUTOMATIC)
        with network.reader.lend(gap, config, _purpose(gap), stale=control.stale) as reading:
            yield from reading.read(control.in_time)
            # The verifier's short context is worth more than the rest of the denoiser's long one.
            with (yield from self._lend_verifier(network, gap, config, control, idle=True)) as checked:
                if checked:
                    yield from checked.read_ahead(control.in_time)
            yield from reading.read_ahead(control.in_time)
        return True

    def rewrite(self, passage: Passage, control: Control, count: int) -> Steps[Rewrites | None]:
        from infill.models.local.rewriting import rewrite

        kind, larger = RequestKind.INVOKED if control.stale else RequestKind.FILL, None
        network = yield from self._denoiser(kind, control)
        if self._verifier and self._verifier is not self._filler and control.effort != "fast":
            larger = yield from self._verifier.get(kind, control)
        return (yield from rewrite(network, larger, passage, control, count))

    def refill(self, context: Context, control: Control, old: str) -> Steps[list[str]]:
        network = yield from self._denoiser(context.kind, control)
        gap, config = self.situate(network, context, control)
        old = canonical(gap.own_line + old)[len(canonical(gap.own_line)) :]
        larger = yield from self._lend_verifier(network, gap, config, control)
        with network.reader.lend(gap, config, _purpose(gap), stale=False) as reading, larger as judge:
            return (
                yield from refilling.refill(network, reading, judge or reading, gap, old, config, control)
            )

    def situate(
        self, network: LoadedNetwork, context: Context, control: Control
    ) -> tuple[Gap, DecodingConfig]:
        gap = Gap.of(canonical_context(context), control, network.vocabulary)
        config = network.reader.suited(configure(gap, control), gap, control.effort)
        return gap, self.adjust(
            replace(config, context_tokens=control.context_tokens or config.context_tokens)
        )

    def _denoiser(self, kind: RequestKind, control: Control) -> Steps[LoadedNetwork]:
        if self._filler and kind in (RequestKind.INVOKED, RequestKind.FILL) and control.effort != "fast":
            return (yield from self._filler.get(kind, control)) or self.quick
        return self.quick

    def _lend_verifier(
        self,
        denoiser: LoadedNetwork,
        gap: Gap,
        config: DecodingConfig,
        control: Control,
        *,
        idle: bool = False,
    ) -> Steps[AbstractContextManager[CachedReading | None]]:
        """It lends None if the denoiser is to be its own judge. After a key it does not wait for a load."""
        network = None
        if self._verifier and config.verifier_tokens:
            network = yield from self._verifier.get(gap.context.kind, control, wait=idle or not control.stale)
        if network is None or network is denoiser:
            return nullcontext()
        return network.reader.lend(gap, config, "verifying", stale=control.stale)


def _purpose(gap: Gap) -> Purpose:
    return "typing" if gap.goal == "head" else "filling"
