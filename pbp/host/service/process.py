"""What a running `pbp` holds of its computer: the state folder, open files and the log."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from filelock import FileLock, Timeout

from pbp.errors import Failure
from pbp.faults import LOG_NAME, log_faults_in
from pbp.files import write_atomically
from pbp.messages import Message, terminal

_FILES_EACH, _FILES_BESIDES = 4, 256
_LOG_BYTES = 5 * 2**20
_LINK = "console.link"
_LONGEST_START_SECONDS = 60

_names_buttons = False


class AlreadyRunning(Failure):
    """Another process holds the state folder."""


@contextmanager
def only_run(state: Path) -> Iterator[None]:
    state.mkdir(parents=True, exist_ok=True)
    lock = FileLock(state / "run.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise AlreadyRunning("system.terminal.already_running", path=state) from None
    try:
        (state / _LINK).unlink(missing_ok=True)  # a run that was killed has left it
        yield
    finally:
        lock.release()


@contextmanager
def link_left_in(state: Path, link: str) -> Iterator[None]:
    """Leave the console's link where `pbp open` finds it. Only its owner can read the file."""
    with suppress(OSError):  # a full disk is the database's to report
        write_atomically(state / _LINK, link, private=True)
    try:
        yield
    finally:
        with suppress(OSError):
            (state / _LINK).unlink()


def link_of_the_run_in(state: Path) -> str | None:
    """Give the link of the console that runs in this folder, waiting for one that is starting."""
    patience = time.monotonic() + _LONGEST_START_SECONDS
    while True:
        try:
            with only_run(state):
                return None
        except AlreadyRunning:
            with suppress(OSError):
                return (state / _LINK).read_text("ascii")
            if time.monotonic() > patience:
                raise
            time.sleep(0.1)


def allow_databases(count: int) -> None:
    """Each database keeps three files open, and Linux and macOS allow a process few."""
    if sys.platform != "win32":
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):  # then the database that is refused says so
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (max(allowed, count * _FILES_EACH + _FILES_BESIDES), most)
            )


def log_for_the_console() -> None:
    """From now on, name the console's buttons in place of commands that the GM never types."""
    global _names_buttons
    _names_buttons = True


def log(message: Message) -> None:
    """Say something on the terminal of `pbp run`, and in its log."""
    if (logger := logging.getLogger("pbp")).isEnabledFor(logging.INFO):
        logger.info("%s", terminal()._replace(console=_names_buttons).say(message))


@contextmanager
def logged_in(folder: Path) -> Iterator[None]:
    log_faults_in(folder)
    handler = RotatingFileHandler(folder / LOG_NAME, "a", _LOG_BYTES, 3, "utf-8", delay=True)
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    logging.raiseExceptions = False  # a full disk is the database's to report
    logging.getLogger("pbp").addHandler(handler)
    try:
        yield
    finally:
        logging.getLogger("pbp").removeHandler(handler)
        with suppress(OSError):
            handler.close()
