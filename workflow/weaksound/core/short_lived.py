"""Saving a process that mostly imports libraries a quarter of its time."""

import atexit
import gc

_OBJECTS_PER_COLLECTION = 200_000


def collect_garbage_rarely() -> None:
    """Stop the collector from walking torch's objects again and again, and once more at exit."""
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)
