"""The `midfill` command and its front ends. The Python API's names can be imported from here too.

`engine` and `infill` are common names, and editors often start us with the user's project on PYTHONPATH.
So this module imports neither until `main` has put that project out of reach.
"""

import os
import sys

TYPE_CHECKING = False  # even `typing` could be shadowed
if TYPE_CHECKING:
    from infill import Completer, MidfillError, ModelUnavailable, Request, Result, Snippet, Suggestion

__all__ = ["Completer", "MidfillError", "ModelUnavailable", "Request", "Result", "Snippet", "Suggestion"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    import infill

    return getattr(infill, name)


def main() -> int:
    home = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))  # noqa: PTH120 (as for `typing`)
    listed = os.environ.get("PYTHONPATH")
    foreign = {os.path.realpath(entry) for entry in listed.split(os.pathsep)} - {home} if listed else set()
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) not in foreign]

    from midfill.cli import main as run

    return run()
