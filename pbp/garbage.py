"""How often Python looks for garbage in pbp's own processes. The library leaves that alone."""

import atexit
import gc

_OBJECTS_BETWEEN_COLLECTIONS = 50_000
_USUAL = gc.get_threshold()


def collect_seldom() -> None:
    """Imports and most work make objects that live to the end, so a collection finds little."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # which spares the last collection, on the way out


def collect_as_usual() -> None:
    """A process that runs for months has to keep its memory small, once it has started.

    A full collection waits for the heap to grow by a quarter, so what is here to stay is frozen.
    It would otherwise let spent game states pile up.
    """
    gc.collect()
    gc.freeze()
    gc.set_threshold(*_USUAL)
