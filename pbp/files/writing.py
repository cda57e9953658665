"""Writing a file so that after a crash it is as it was or as it is meant to be, never half each."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

_LEFTOVER = re.compile(r"\.pbp-(?:(?P<writer>[0-9]{1,9})-)?[0-9a-z_]{8}(?:\.new)?")
"""The names without a writer's process are those of release 0.1.0, whose backup made a folder."""


def clear_leftovers(folder: Path) -> None:
    """Remove the unfinished files of writers that were killed. They can hold a campaign's keys."""
    for path in folder.glob(".pbp-*"):
        if name := _LEFTOVER.fullmatch(path.name):
            import psutil  # slow to import, and seldom needed

            if not (name["writer"] and psutil.pid_exists(int(name["writer"]))):
                with suppress(OSError):
                    shutil.rmtree(path) if path.is_dir() else path.unlink()


_clear_once = cache(clear_leftovers)


@contextmanager
def unfinished_file(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Yield an empty file, which takes the place of `path` if the block ends without an error.

    A file that is replaced keeps its permissions, and a link to it stays a link. Only its owner
    can read a `private` one.
    """
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    _clear_once(target.parent)
    unfinished = target.parent / f".pbp-{os.getpid()}-{secrets.token_hex(4)}.new"
    try:
        unfinished.touch(0o600 if private else 0o666, exist_ok=False)
        try:
            yield unfinished
            with unfinished.open("rb+") as file:  # Windows flushes no file that is opened to read
                os.fsync(file.fileno())
            if not private:
                with suppress(OSError):  # the target is new, or its disk has no permissions
                    shutil.copymode(target, unfinished)
            unfinished.replace(target)
        finally:
            unfinished.unlink(missing_ok=True)
    except OSError as error:
        if str(error.filename) == str(unfinished):  # a name that means nothing to the user
            error.filename = str(path)
        raise
    _flush_folder(target.parent)


def write_atomically(path: Path, content: str | bytes, *, private: bool = False) -> None:
    """Replace the file's contents. Text is written as UTF-8, with the line ends that it has."""
    with unfinished_file(path, private=private) as unfinished:
        unfinished.write_bytes(content.encode() if isinstance(content, str) else content)


def _flush_folder(folder: Path) -> None:
    """A rename survives a power cut only once its folder is on the disk."""
    with suppress(OSError):  # Windows cannot open a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
