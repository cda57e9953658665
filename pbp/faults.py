"""Errors that pbp did not expect. The log gets all that a bug report needs, and no secret."""

import logging
import re
import tempfile
import traceback
from datetime import datetime
from pathlib import Path

from pbp.errors import system_refusal
from pbp.messages import Message
from pbp_engine.message import Explained

LOG_NAME = "pbp.log"

# Seeds, keys and the console's token are long runs of letters and digits. A shorter run that
# mixes the two may be the end of one, which an exception has cut off.
_SECRET_SHAPE = re.compile(r"[0-9A-Za-z]{16,}|(?=[A-Za-z]*[0-9])(?=[0-9]*[A-Za-z])[0-9A-Za-z]{6,}")
_FRAME = re.compile(r'[ |]*File "')
_CLASS = re.compile(r"(?:[ |]*[\w.]+(?=: |$))?")

_folder: Path | None = None


def log_faults_in(folder: Path) -> None:
    """Until a state folder is known, and while it does not exist, they go to the temporary one."""
    global _folder
    _folder = folder


def traceback_of(error: BaseException) -> str:
    """Frames show only pbp's source. An exception's own text may quote any value."""
    return "".join(map(_without_secrets, traceback.format_exception(error)))


def _without_secrets(part: str) -> str:
    named = _CLASS.match(part)
    if named is None or _FRAME.match(part):
        return part
    return named[0] + _SECRET_SHAPE.sub("<hidden>", part[named.end() :])


def explanation(error: Exception) -> Message:
    """What to tell the user of any error. One that nobody foresaw is logged as a fault."""
    if isinstance(error, Explained):
        return error.message
    # Some libraries derive their errors from OSError, and the system has no part in those.
    if isinstance(error, OSError) and error.errno is not None:
        return system_refusal(error)
    return _logged(error)


def _logged(error: Exception) -> Message:
    folder = _folder if _folder and _folder.is_dir() else Path(tempfile.gettempdir())
    path = folder.absolute() / LOG_NAME
    try:
        with path.open("a", encoding="utf-8", errors="replace") as log:
            log.write(f"{datetime.now().astimezone():%Y-%m-%d %H:%M:%S} {traceback_of(error)}")
    except OSError:
        logging.getLogger("pbp").error(traceback_of(error))
    return Message("system.fault", log=path)
