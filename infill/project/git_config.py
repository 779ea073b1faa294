"""What git's configuration says of ignoring files. Git itself is not run: it may be missing, or slow."""

import errno
import io
import os
import sys
from pathlib import Path
from typing import NamedTuple

from dulwich.config import ConfigFile, env_config, get_win_system_paths, get_xdg_config_home_path

from infill.project.disk_view import DiskCache, DiskView

_SYSTEM = ("/etc/gitconfig", "/usr/local/etc/gitconfig", "/opt/homebrew/etc/gitconfig")
_TRUE = ("true", "yes", "on", "1")


class GitSettings(NamedTuple):
    lines: tuple[str, ...]
    """Those of the global ignore file, then of the repository's `info/exclude`."""
    ignore_case: bool


_known: DiskCache[GitSettings] = DiskCache()


def git_settings(top: Path, view: DiskView) -> GitSettings:
    """For the work tree at `top`, or a folder outside any. Raises `OSError` if a file cannot be read."""
    user_files = _user_files()
    overrides = tuple(each for each in os.environ.items() if each[0].startswith("GIT_CONFIG_"))
    return _known.get((top, user_files, overrides), view, lambda own: _read(top, user_files, own))


def _read(top: Path, user_files: tuple[str, ...], view: DiskView) -> GitSettings:
    own, shared = _git_folders(top, view)
    files = [*user_files, f"{shared}/config", f"{own}/config.worktree", None]

    def values(name: bytes, *, conditional: bool) -> list[str]:
        return [value for file in files for value in _core(file, name, view, conditional=conditional)]

    def lines(file: str) -> tuple[str, ...]:
        return view.lines(str(top / os.path.expanduser(file))) if file else ()  # noqa: PTH111

    named = values(b"excludesFile", conditional=False)
    found = lines(named[-1] if named else get_xdg_config_home_path("git", "ignore"))
    # Whether an `includeIf` applies is not worked out. Its list excludes, and takes nothing back.
    for file in values(b"excludesFile", conditional=True):
        if file not in named:
            found += tuple(line for line in lines(file) if not line.startswith("!"))
    ignore_case = ["false", *values(b"ignoreCase", conditional=True)][-1].lower() in _TRUE
    return GitSettings(found + view.lines(f"{shared}/info/exclude"), ignore_case)


def _user_files() -> tuple[str, ...]:
    """In the order of git-config(1), in which a later one overrides an earlier."""
    system = [*get_win_system_paths()] if sys.platform == "win32" else [*_SYSTEM]
    if "GIT_CONFIG_SYSTEM" in os.environ:
        system = [os.environ["GIT_CONFIG_SYSTEM"]]
    if os.environ.get("GIT_CONFIG_NOSYSTEM", "").lower() in _TRUE:
        system = []
    if "GIT_CONFIG_GLOBAL" in os.environ:
        return (*system, os.environ["GIT_CONFIG_GLOBAL"])
    return (*system, get_xdg_config_home_path("git", "config"), os.path.expanduser("~/.gitconfig"))  # noqa: PTH111


def _git_folders(top: Path, view: DiskView) -> tuple[Path, Path]:
    """The work tree's own, and the repository's. In a linked work tree or a submodule, .git is a file."""
    own = top / ".git"
    if view.stamp(str(own)) and not own.is_dir():
        own = top / "".join(view.lines(str(own))[:1]).removeprefix("gitdir: ")
        own = own if own != top else top / ".git"
    return own, own / "".join(view.lines(f"{own}/commondir")[:1])


def _core(file: str | None, name: bytes, view: DiskView, *, conditional: bool) -> list[str]:
    """A `core` setting's values in a file and in those that it includes; for None, in the environment."""
    unread: list[OSError] = []

    def opened(path: str | os.PathLike[str]) -> io.BytesIO:
        try:
            return io.BytesIO("\n".join(view.lines(os.fspath(path))).encode())
        except OSError as error:
            unread.append(error)  # dulwich would pass over it in silence
            return io.BytesIO()

    try:
        if file is None:
            config = env_config(os.environ) or ConfigFile()
        else:
            config = ConfigFile.from_path(
                file, file_opener=opened, condition_matchers={"": lambda _: conditional}
            )
    except (ValueError, KeyError):
        # The library's message quotes the line, which may hold a token.
        raise OSError(errno.EINVAL, "it is not valid git configuration", file or "GIT_CONFIG_COUNT") from None
    if unread:
        raise unread[0]
    try:
        return [each.decode() for each in config.get_multivar(b"core", name)]
    except KeyError:
        return []
