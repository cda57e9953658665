"""The errors that a user sees: a line or two with the cause and the mend, never a traceback."""


class Failure(Exception):
    """The work could not be done."""

    exit_status = 1


class BadInput(Failure):
    """An argument or a file is wrong, and nothing was changed."""

    exit_status = 2


class StorageFailure(Failure):
    """A campaign's database cannot be used, so not even a pause can be written into it."""
