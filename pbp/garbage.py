"""How often Python looks for garbage in pbp's own processes. The library leaves that alone."""

import atexit
import gc

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def collect_seldom() -> None:
    """Imports and most work make objects that live to the end, so a collection finds little."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # which spares the last collection, on the way out
