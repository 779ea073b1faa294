"""The names that one file goes by: through links, and as a URI."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from infill.project.disk_view import DiskView

# Two letters at least, so that a Windows drive is not taken for a scheme.
_URI = re.compile(r"[A-Za-z][\w+.-]+:(?://[^/]*)?([^?#]*)")
_MAX_LINKS = 40


def is_uri(path: str) -> bool:
    return _URI.match(path) is not None


def real_path(path: Path | str) -> Path:
    try:
        return Path(os.path.realpath(path))
    except (OSError, ValueError):
        return Path(path).absolute()


def as_path(path: Path | str) -> Path:
    """Absolute, unless it is a URI that names no place on disk, such as `untitled:1`."""
    if isinstance(path, str) and (uri := _URI.match(path)):
        # A diff view or a notebook's cell shows a real file under another scheme.
        return Path(re.sub(r"^/(?=[A-Za-z]:)", "", unquote(uri[1])))
    return Path(path).absolute()


def through_links(path: Path, view: DiskView) -> list[Path]:
    """An absolute path as given, and after each link on the way is followed. The real path is the last."""
    found = [path]
    while len(found) <= _MAX_LINKS and (followed := _past_first_link(found[-1], view)):
        found.append(followed)
    # `realpath` also knows Windows's junctions and short names.
    return list(dict.fromkeys([*(Path(os.path.normpath(each)) for each in found), real_path(path)]))


def under_each_alias(paths: Iterable[Path], aliases: Iterable[list[Path]]) -> list[Path]:
    """Each of `aliases` lists the names of one folder. A path below one of them is below them all."""
    found = dict.fromkeys(paths)
    for names in aliases:
        rests = [path.relative_to(name) for path in found for name in names if path.is_relative_to(name)]
        found |= dict.fromkeys(name / rest for rest in rests for name in names)
    return list(found)


def _past_first_link(path: Path, view: DiskView) -> Path | None:
    for count, head in enumerate([*reversed(path.parents), path], 1):
        if target := view.link_target(str(head)):
            return head.parent.joinpath(target, *path.parts[count:])
    return None
