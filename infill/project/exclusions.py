"""Which documents are never completed, indexed or used as context."""

import os
import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from urllib.parse import unquote

from pathspec import GitIgnoreSpec

from infill.project import secrets
from infill.project.patterns import compile_patterns, expand_braces, read_patterns

IGNORE_FILE = ".midfillignore"
# Two letters at least, so that a Windows drive is not taken for a scheme.
_URI = re.compile(r"[A-Za-z][\w+.-]+:(?://[^/]*)?([^?#]*)")

_SECRET = "it is a kind of file that holds secrets"
_Rules = Callable[[str], GitIgnoreSpec | None]


def is_uri(path: str) -> bool:
    return _URI.match(path) is not None


def real_path(path: Path | str) -> Path:
    try:
        return Path(os.path.realpath(path))
    except (OSError, ValueError):
        return Path(path).absolute()


class Exclusions:
    """Secrets, the user's `exclude` globs, and every .midfillignore above a file.

    No source can take back what another excludes, so a cloned repository cannot widen what is read.
    Case is ignored, as many file systems ignore it.
    """

    def __init__(self, roots: Sequence[Path], globs: Sequence[str] = ()) -> None:
        self._roots = {spelling for root in roots for spelling in (Path(root).absolute(), real_path(root))}
        lines = [line.lower() for glob in globs for line in expand_braces(_tidy(glob))]
        self._globs = compile_patterns(lines)
        self._absolute_globs = compile_patterns(line for line in lines if re.match("!?/", line))
        self._lasting_reason = lru_cache(maxsize=1024)(self._name_reason)

    def reason(self, path: Path | str, text: str | None = None, language: str | None = None) -> str | None:
        """Why the document is off limits, or None. `path` may be a URI; the file itself is not read."""
        if language and secrets.is_secret_language(language):
            return _SECRET
        # A link and its target are one file under two names, and either may be the excluded one.
        for spelling in _spellings(path):
            if reason := self._path_reason(str(spelling), _rules_in):
                return reason
        if text is not None and secrets.holds_private_key(text):
            return "it holds a private key"
        return None

    def snapshot(self) -> Callable[[str], bool]:
        """A quicker test for many absolute, link-free paths at one moment: true for an excluded one."""
        rules = cache(_rules_in)
        return lambda path: self._path_reason(path, rules) is not None

    def _path_reason(self, path: str, rules_in: _Rules) -> str | None:
        if reason := self._lasting_reason(path):
            return reason
        # Looked up every time, so that a new line in .midfillignore counts at once.
        for folder, below in _splits(path):
            if (rules := rules_in(folder)) and rules.match_file(below):
                return f"it matches {Path(folder, IGNORE_FILE)}"
        return None

    def _name_reason(self, path: str) -> str | None:
        if secrets.is_secret_path(Path(path)):
            return _SECRET
        if len(self._globs) and self._matches_glob(Path(path)):
            return "it matches the exclude setting"
        return None

    def _matches_glob(self, path: Path) -> bool:
        whole = path.as_posix().lower()
        inside = [path.relative_to(root) for root in self._roots if path.is_relative_to(root)]
        if not inside:
            return self._globs.match_file(whole)
        # Inside a root, the glob `build` must not match a folder that the whole workspace lies in.
        return self._absolute_globs.match_file(whole) or any(
            self._globs.match_file(relative.as_posix().lower()) for relative in inside
        )


@lru_cache(maxsize=1024)
def _splits(path: str) -> list[tuple[str, str]]:
    """Each folder above an absolute path, and the way from there to the file."""
    if not Path(path).is_absolute():
        return []
    text = Path(path).as_posix()
    return [
        (text[: slash.end()], text[slash.end() :].lower())
        for slash in re.finditer("/", text)
        if slash.end() >= len(Path(path).anchor)
    ]


def _rules_in(folder: str) -> GitIgnoreSpec | None:
    return read_patterns(folder + IGNORE_FILE, lower=True)


def _tidy(glob: str) -> str:
    glob = glob.strip()
    if os.sep == "\\":
        glob = glob.replace("\\", "/")
    if glob.startswith("~/"):
        glob = Path.home().as_posix() + glob[1:]
    return re.sub(r"^(?=[A-Za-z]:/)", "/", glob.removeprefix("./"))


def _spellings(path: Path | str) -> list[Path]:
    if isinstance(path, str) and (uri := _URI.match(path)):
        # A diff view or a notebook's cell shows a real file under another scheme.
        path = Path(re.sub(r"^/(?=[A-Za-z]:)", "", unquote(uri[1])))
        if not path.is_absolute():
            return [path]
    return list(dict.fromkeys([Path(os.path.normpath(Path(path).absolute())), real_path(path)]))
