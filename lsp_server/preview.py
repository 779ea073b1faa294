"""What a remote model would be sent for a cursor, as text for the user to read."""

from collections.abc import Sequence

from engine.steps import Steps, finish
from infill.models.context import Context
from infill.models.interface import Control, Likelihood, Proposal
from infill.models.remote.gap import RemoteGap
from infill.suggesting.pipeline import Pipeline
from lsp_server.documents import Point
from lsp_server.snapshot import Declined, Snapshot

CURSOR = "‸"


def preview(snapshot: Snapshot, cursor: Point) -> str:
    """It takes the way of a real request, up to the network. Any thread may call it."""
    try:
        request = snapshot.request(cursor, cursor, automatic=False, is_remote=True)
    except Declined as reason:
        return f"Nothing is sent. {reason}\n"
    recorder = _Recorder()
    finish(Pipeline(recorder).steps(request, remember=False))
    if snapshot.settings.choice.is_remote:
        parts = ["This is sent to the remote model. Credentials are masked with asterisks.\n"]
    else:
        parts = ["Nothing is sent: the model runs on this machine. A remote one would be sent this.\n"]
    for gap in recorder.gaps[:1]:
        parts += [_section(each.path or "this document, further up", each.text) for each in gap.others]
        parts.append(
            _section(f"this document, with {CURSOR} for the cursor", gap.before + CURSOR + gap.after)
        )
    return "\n".join(parts)


def _section(title: str, text: str) -> str:
    return f"==> {title} <==\n{text.rstrip()}\n"


class _Recorder:
    """Stands where the remote model would, and keeps what that would send."""

    description = "a preview"

    def __init__(self) -> None:
        self.gaps: list[RemoteGap] = []

    def propose(self, context: Context, control: Control) -> Steps[Proposal]:
        self.gaps.append(RemoteGap.of(context, control))
        yield
        return Proposal([], 0)

    def prepare(self, context: Context, control: Control) -> Steps[bool]:
        yield
        return False

    def judge(self, context: Context, control: Control, fills: Sequence[str]) -> Steps[list[Likelihood]]:
        yield
        return []
