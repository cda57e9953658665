"""The errors that a user sees: a line or two with the cause and the mend, never a traceback."""

import errno

from pbp.messages import ENGLISH, Message
from pbp_engine.message import Explained


class Failure(Explained):
    """The work could not be done."""

    def __str__(self) -> str:
        """For a programmer's traceback. What a user reads comes from `message`."""
        return ENGLISH.say(self.message)


class BadInput(Failure, ValueError):
    """An argument or a file is wrong, and nothing was changed."""


class StorageFailure(Failure):
    """A campaign's database cannot be used, so not even a pause can be written into it."""


_SYSTEM_CAUSES = {
    errno.ENOENT: Message("system.missing"),
    errno.EACCES: Message("system.denied"),
    errno.EPERM: Message("system.denied"),
    errno.EROFS: Message("system.denied"),
    errno.EISDIR: Message("system.folder"),
    errno.ENOTDIR: Message("system.no_folder"),
    errno.EEXIST: Message("system.exists"),
    errno.ENOSPC: Message("system.full"),
    errno.EFBIG: Message("system.full"),
    errno.ENAMETOOLONG: Message("system.long_name"),
}


def system_refusal(error: OSError) -> Message:
    """Why the system refused, with the file's name where there is one."""
    other = Message("system.other", text=error.strerror or error)
    cause = _SYSTEM_CAUSES.get(error.errno or 0, other)
    return Message("file.problem", path=error.filename, problem=cause) if error.filename else cause
