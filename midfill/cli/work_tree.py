"""The git work tree around the current folder, and how it differs from its last commit."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from engine.errors import MidfillError
from infill.next_edit.edit import Edit, changed_lines, separate, with_secrets_marked
from infill.project import Project
from infill.text.files import decode_source
from infill.text.languages import from_path
from infill.text.plain import unix_lines
from midfill.cli.terminal import report

MAX_EDITS = 500


def root() -> Path:
    found = _git(Path.cwd(), "rev-parse", "--show-toplevel")
    if found.returncode:
        raise MidfillError(f"{Path.cwd()} is not in a git work tree ({_complaint(found)})")
    top = Path(os.fsdecode(found.stdout.removesuffix(b"\n"))).resolve()
    if _git(top, "rev-parse", "--verify", "--quiet", "HEAD").returncode:
        raise MidfillError(f"{top} has no commit yet, so there is nothing to compare with")
    return top


def changed_files(top: Path) -> dict[str, str]:
    """The tracked files that differ, staged or not, and for each its blob in the last commit."""
    done = _git(top, "diff", "--raw", "-z", "--no-abbrev", "--find-renames", "HEAD", "--")
    if done.returncode:
        raise MidfillError(f"git cannot list the changes: {_complaint(done)}")
    fields, blobs = iter(os.fsdecode(done.stdout).split("\0")[:-1]), {}
    for about in fields:
        _, _, blob, _, status = about.split()
        paths = [next(fields) for _ in range(2 if status[0] in "RC" else 1)]
        blobs[paths[-1]] = blob
    return blobs


def edits(top: Path, changed: Mapping[str, str], project: Project) -> list[Edit]:
    """In source files that were there before, and are not excluded."""
    found: list[Edit] = []
    for path, blob in changed.items():
        key = str(top / path)
        if from_path(path) and blob.strip("0") and (now := project.text_of(key)):
            try:
                was = unix_lines(decode_source(_git(top, "cat-file", "blob", blob).stdout, path).text)
            except MidfillError:
                continue
            if not project.exclusions.reason(key, was):
                made = with_secrets_marked(separate(changed_lines(key, was, now)), was, now)
                found += [edit for edit in made if not edit.only_spacing]
    if len(found) > MAX_EDITS:
        report(f"only the first {MAX_EDITS} of {len(found):,} edits are followed")
    return found[:MAX_EDITS]


def _git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(["git", "--no-optional-locks", *arguments], cwd=folder, capture_output=True)
    except FileNotFoundError:
        raise MidfillError("`midfill next` needs git, which is not on PATH") from None


def _complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    return done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
