"""The site's folder. What has changed is written aside, and put in place only once all of it is."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from pbp.errors import BadInput, Failure
from pbp.files import write_atomically

_MANIFEST, _ASIDE, _LOCK = ".pbp-archive.json", ".pbp-new", ".pbp-lock"


class Folder:
    def __init__(self, path: Path) -> None:
        self._path, self._aside = path, path / _ASIDE
        self._files: list[str] = []
        self.changed: list[str] = []

    def write(self, name: str, content: str | bytes) -> None:
        raw = content.encode(errors="replace") if isinstance(content, str) else content
        self._files.append(name)
        there = self._path / name
        if not (there.is_file() and there.stat().st_size == len(raw) and there.read_bytes() == raw):
            (self._aside / name).parent.mkdir(parents=True, exist_ok=True)
            (self._aside / name).write_bytes(raw)
            self.changed.append(name)

    def _commit(self, before: list[str]) -> None:
        """Move new files in first and old ones out last, so that no link is broken meanwhile."""
        self._list([*dict.fromkeys([*before, *self._files])])
        held = []
        for name in sorted(self.changed, key=lambda name: (self._path / name).exists()):
            (self._path / name).parent.mkdir(parents=True, exist_ok=True)
            try:
                (self._aside / name).replace(self._path / name)
            except PermissionError:  # Windows, while Excel has it open
                held.append(name)
        for name in set(before) - set(self._files):
            if (self._path / name).resolve().is_relative_to(self._path.resolve()):
                (self._path / name).unlink(missing_ok=True)
        self._list(self._files)
        if held:
            raise Failure("archive.in_use", path=self._path / held[0])

    def _list(self, names: list[str]) -> None:
        manifest, text = self._path / _MANIFEST, json.dumps(sorted(names))
        if not manifest.exists() or manifest.read_text(encoding="utf-8") != text:
            write_atomically(manifest, text)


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
    before, folder, made = _listed(path), Folder(path), not path.exists()
    path.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(path / _LOCK, blocking=False):
            try:
                yield folder
                folder._commit(before)
            finally:
                shutil.rmtree(path / _ASIDE, ignore_errors=True)
    except Timeout:
        raise Failure("archive.locked", path=path) from None
    except BaseException:
        if made:
            shutil.rmtree(path, ignore_errors=True)
        raise
