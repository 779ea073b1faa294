"""Reading a git repository. Nothing here writes to it, takes its locks or fetches."""

import io
import os
import subprocess
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from engine.errors import MidfillError


class GitFailed(MidfillError):
    """Its message is the first line of git's own."""


class Git:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def run(self, *arguments: str, given: str = "") -> bytes:
        command = ["git", "--no-optional-locks", "-C", str(self.folder), *arguments]
        environment = {**os.environ, "GIT_NO_LAZY_FETCH": "1"}
        try:
            done = subprocess.run(command, input=given.encode(), capture_output=True, env=environment)
        except FileNotFoundError:
            raise MidfillError("this needs git, which is not on PATH") from None
        if done.returncode:
            raise GitFailed(
                done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
            )
        return done.stdout

    def line(self, *arguments: str) -> str:
        return os.fsdecode(self.run(*arguments).removesuffix(b"\n"))

    def fields(self, command: str, *arguments: str) -> list[str]:
        """Of a command that takes `-z`."""
        return os.fsdecode(self.run(command, "-z", *arguments)).split("\0")[:-1]

    def blobs(self, names: Sequence[str]) -> list[bytes | None]:
        """None for one that a partial clone lacks."""
        asked = [name for name in names if self._present is None or name in self._present]
        output = io.BytesIO(self.run("cat-file", "--batch", given="".join(f"{name}\n" for name in asked)))
        found = {}
        for name in asked:
            if (size := output.readline().split()[-1]) != b"missing":
                found[name] = output.read(int(size) + 1)[:-1]
        return [found.get(name) for name in names]

    @cached_property
    def _present(self) -> set[str] | None:
        """The objects of a partial clone. To ask git for one that it lacks is a fatal error."""
        if not any(
            name.endswith((".promisor", ".partialclone"))
            for name in self.fields("config", "-l", "--name-only")
        ):
            return None
        listing = self.run("cat-file", "--batch-check=%(objectname)", "--batch-all-objects", "--unordered")
        return set(listing.decode().split())
