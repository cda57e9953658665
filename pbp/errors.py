"""The errors that a user sees: a line or two with the cause and the mend, never a traceback."""

import traceback
from pathlib import Path


class Failure(Exception):
    """The work could not be done."""

    exit_status = 1


class BadInput(Failure):
    """An argument or a file is wrong, and nothing was changed."""

    exit_status = 2


class StorageFailure(Failure):
    """A campaign's database cannot be used, so not even a pause can be written into it."""


def fault(error: Exception) -> str:
    """For an error that pbp did not expect."""
    *_, place = traceback.extract_tb(error.__traceback__)
    where = f"{Path(place.filename).name}:{place.lineno}"
    return f"a fault in pbp itself, at {where}: {error!r}; please report it"
