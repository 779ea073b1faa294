"""The one decision on which documents are never completed, indexed, remembered or quoted."""

import logging
import os
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from pathlib import Path

from infill.project.disk_view import DiskCache, DiskView
from infill.project.paths import as_path, real_path, through_links, under_each_alias
from infill.project.patterns import IgnorePatterns, expand_braces
from infill.project.secrets import holds_private_key
from infill.project.secrets.files import is_secret_language, is_secret_path

IGNORE_FILE = ".midfillignore"
_SECRET = "it is a kind of file that holds secrets"
# No file's name needs these escaped, so the backslash parts folders, as on Windows.
_SEPARATOR = re.compile(r"\\(?=[\w.]|$)|(?<=[\w*])\\(?=\*)")

_Matcher = Callable[[str], bool]
Warn = Callable[[str], object]


class Exclusions:
    """Secrets, the user's `exclude` globs, and every .midfillignore above a file.

    Doubt excludes. A file is excluded if any of its spellings is, under any reading of a list, or if a list
    cannot be read. No list takes back what another excludes, so a cloned repository cannot widen what is
    read.
    """

    def __init__(
        self, roots: Sequence[Path], globs: Sequence[str] | None = (), warn: Warn | None = None
    ) -> None:
        """`globs` is None if the setting is there but is not valid. Then everything is excluded.

        `warn` is told of each file that cannot be read, once and on any thread. By default that is logged.
        """
        self._warn = cache(warn or logging.getLogger(__name__).warning)
        self._is_closed = globs is None or isinstance(globs, str)
        # A shell remembers the links that led to the current folder, and the system does not.
        folders = [Path(each).absolute() for each in (*roots, Path(os.environ.get("PWD") or os.sep))]
        names = [through_links(folder, DiskView()) for folder in folders]
        self._roots = {name for each in names[:-1] for name in each}
        self._aliases = [each for each in names if len(each) > 1]
        lines = tuple(line for glob in globs or () for line in _from_setting(glob))
        self._globs = _matcher(lines) if lines else None
        self._absolute_globs = _matcher(tuple(line for line in lines if re.match("!?/", line)))
        self._reasons: DiskCache[str | None] = DiskCache()

    def reason(
        self,
        path: Path | str,
        text: str | None = None,
        language: str | None = None,
        *,
        view: DiskView | None = None,
    ) -> str | None:
        """Why the document is off limits, or None. `path` may be a URI; the file itself is not read.

        A `view` learns what on disk the answer rests on.
        """
        if language and is_secret_language(language):
            return _SECRET
        located = as_path(path)
        reason = self._reasons.get(str(located), view or DiskView(), lambda own: self.reason_in(own, path))
        if not reason and text is not None and holds_private_key(text):
            return "it holds a private key"
        return reason

    def reason_in(self, view: DiskView, path: Path | str, *, is_real: bool = False) -> str | None:
        """The decision on a path alone, as of `view`. `is_real`: the path is known to pass no link."""
        if self._is_closed:
            return "the exclude setting is not a list of patterns, so everything is excluded"
        path = as_path(path)
        linked = through_links(path, view) if path.is_absolute() and not is_real else [path]
        for spelling in under_each_alias(linked, self._aliases):
            if is_secret_path(spelling):
                return _SECRET
            if self._matches_setting(spelling):
                return "it matches the exclude setting"
            try:
                if spelling.is_absolute() and (reason := _listed(spelling, view)):
                    return reason
            except OSError as error:
                self.warn_of(error)
                return _unreadable(error)
        return None

    def warn_of(self, error: OSError) -> None:
        """An ignore file or git's configuration cannot be read."""
        self._warn(f"{_unreadable(error)}, so every file that it could speak of is left out.")

    def _matches_setting(self, path: Path) -> bool:
        if not self._globs:
            return False
        whole = path.as_posix().lstrip("/")
        inside = [path.relative_to(root).as_posix() for root in self._roots if path.is_relative_to(root)]
        # Inside a root, the glob `build` must not match a folder that the whole workspace lies in.
        return self._absolute_globs(whole) or any(map(self._globs, inside or [whole]))


def _unreadable(error: OSError) -> str:
    return f"{Path(error.filename)} cannot be read ({error.strerror})"


def _listed(path: Path, view: DiskView) -> str | None:
    text = path.as_posix()
    for slash in re.compile("/").finditer(text, len(path.anchor) - 1):
        folder, below = text[: slash.end()], text[slash.end() :]
        lines = view.lines(folder + IGNORE_FILE)
        if lines and _matcher(lines, folder)(below):
            return f"it matches {Path(folder, IGNORE_FILE)}"
    return None


@lru_cache(maxsize=256)
def _matcher(lines: tuple[str, ...], folder: str = "/") -> _Matcher:
    """Reads a list twice: as git does, and as its writer will have meant it."""
    literal = IgnorePatterns(lines)
    meant = IgnorePatterns((each for line in lines for each in _as_meant(line, folder)), ignore_case=True)
    return lambda path: literal.excludes(path) or meant.excludes(unicodedata.normalize("NFC", path))


def _as_meant(line: str, folder: str) -> list[str]:
    line = re.sub(r"(?<=[^\\\s])\s+#.*", "", unicodedata.normalize("NFC", line))
    line = _SEPARATOR.sub("/", line.lstrip() if line.endswith("\\ ") else line.strip())
    sign, glob = ("!", line[1:]) if line.startswith("!") else ("", line)
    glob = _at_home(glob).replace("\ufffd", "?")  # a letter of some other encoding
    globs = {glob, re.sub(rf"^(\./|{re.escape(folder)})", "/", glob)}
    return [sign + each for glob in globs for each in expand_braces(glob)]


def _from_setting(glob: str) -> list[str]:
    glob = glob.strip()
    if os.sep == "\\":
        glob = glob.replace("\\", "/")
    glob = _at_home(glob.removeprefix("./"))
    globs = expand_braces(glob)
    # An absolute glob may name a folder through a link, while the editor names it by its real path.
    for each in list(globs):
        if Path(each).is_absolute():
            head = re.sub(r"/[^/]*[*?\[\\].*|/$", "", each)
            real = re.sub(r"[*?\[\\]", r"\\\g<0>", real_path(head or "/").as_posix())
            globs.append(real.rstrip("/") + each[len(head) :])
    return [re.sub(r"^(?=[A-Za-z]:/)", "/", each) for each in dict.fromkeys(globs)]


def _at_home(glob: str) -> str:
    return Path.home().as_posix() + glob[1:] if glob.startswith("~/") else glob
