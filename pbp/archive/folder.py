"""The site's folder. What has changed is written aside, and put in place only once all of it is."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from pbp.errors import BadInput, Failure
from pbp.files import write_atomically

_MANIFEST, _LOCK = ".pbp-archive.json", ".pbp-lock"
_ASIDE, _READY = ".pbp-new", ".pbp-ready"
"""The first is renamed to the second once it is complete. The next build finishes such a one."""


@dataclass(frozen=True)
class Folder:
    """A folder can be handed to another process, which writes into the same build."""

    path: Path

    def find(self, name: str) -> Path:
        """Give the file as this build has it so far."""
        aside = self.path / _ASIDE / name
        return aside if aside.exists() else self.path / name

    def place_for(self, name: str) -> Path:
        (aside := self.path / _ASIDE / name).parent.mkdir(parents=True, exist_ok=True)
        return aside

    def write(self, name: str, content: str | bytes) -> None:
        raw = content.encode(errors="replace") if isinstance(content, str) else content
        there = self.find(name)
        if not (there.is_file() and there.stat().st_size == len(raw) and there.read_bytes() == raw):
            self.place_for(name).write_bytes(raw)

    def commit(self, files: list[str]) -> list[str]:
        """Make these files the site, and give the names of those that have changed."""
        before = _listed(self.path)
        self.write(_MANIFEST, json.dumps(sorted(files)))
        if not (self.path / _ASIDE).exists():
            return []
        if not before:  # or a build that stops here would leave what looks like somebody's folder
            write_atomically(self.path / _MANIFEST, "[]")
        (self.path / _ASIDE).rename(self.path / _READY)
        return _put_in_place(self.path)


def _put_in_place(path: Path) -> list[str]:
    """Move new files in first and old ones out last, so that no link is broken meanwhile."""
    ready, before = path / _READY, _listed(path)
    names = [each.relative_to(ready).as_posix() for each in ready.rglob("*") if each.is_file()]
    changed, in_use = [name for name in names if name != _MANIFEST], []
    for name in sorted(changed, key=lambda name: ((path / name).exists(), name)):
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        try:
            (ready / name).replace(path / name)
        except PermissionError:  # Windows, while Excel has it open
            in_use.append(name)
    if _MANIFEST in names:
        for name in set(before) - set(_listed(ready)):
            if (path / name).resolve().is_relative_to(path.resolve()):
                (path / name).unlink(missing_ok=True)
        (ready / _MANIFEST).replace(path / _MANIFEST)
    if in_use:
        raise Failure("archive.in_use", path=path / in_use[0])
    shutil.rmtree(ready)
    return [name for name in changed if not name.startswith(".")]


def _is_left_over(path: Path) -> bool:
    """Return whether an interrupted build could have left this behind."""
    return path.name in (_ASIDE, _LOCK) or path.match(".pbp-*.new")


def _listed(path: Path) -> list[str]:
    try:
        return [str(name) for name in json.loads((path / _MANIFEST).read_bytes())]
    except (OSError, ValueError, TypeError):
        if path.is_file() or any(not _is_left_over(each) for each in path.glob("*")):
            raise BadInput("archive.foreign_folder", path=path) from None
        return []


@contextmanager
def building(path: Path) -> Iterator[Folder]:
    _listed(path)  # for its refusal of somebody else's folder
    made = not path.exists()
    path.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(path / _LOCK, blocking=False):
            shutil.rmtree(path / _ASIDE, ignore_errors=True)
            if (path / _READY).exists():
                _put_in_place(path)
            try:
                yield Folder(path)
            finally:
                shutil.rmtree(path / _ASIDE, ignore_errors=True)
    except Timeout:
        raise Failure("archive.locked", path=path) from None
    except BaseException:
        if made:
            shutil.rmtree(path, ignore_errors=True)
        raise
