"""The real language server with a scripted model, so that a scenario can choose its suggestion.

The script is a JSON object. A key is what the text before the cursor ends with. Its value is the
suggestion, with ① and ② for a sketch's stops.
"""

import json
import re
import sys
from pathlib import Path

import lsp_server
from infill.models.interface import Candidate, Proposal
from infill.suggesting.pipeline import Pipeline


class Scripted:
    description = "a script"

    def prepare(self, context, control):
        yield
        return False

    def propose(self, context, control):
        yield
        script = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
        found = [text for ending, text in script.items() if context.before.endswith(ending)]
        return Proposal([candidate(text) for text in found], passes=1)


def candidate(text):
    masked = tuple(stop.span() for stop in re.finditer("[①②]", text))
    return Candidate(text.replace("①", "a").replace("②", "b"), confidence=0.9, masked=masked)


lsp_server.main(lambda *_: Pipeline(Scripted()))
