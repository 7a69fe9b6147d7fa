"""Saving a process that mostly imports libraries a quarter of its time."""

import atexit
import ctypes
import gc
import logging
import os
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3

_OBJECTS_PER_COLLECTION = 200_000


def collect_garbage_rarely() -> None:
    """Stop the collector from walking torch's objects again and again, and once more at exit."""
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)


def keep_freed_memory() -> None:
    """Stop glibc from returning large blocks: faulting them in again can cost a third of a step."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)  # the most that every glibc accepts
        libc.mallopt(_M_TRIM_THRESHOLD, 1 << 30)


@contextmanager
def leaving_quickly() -> Iterator[None]:
    """If the block succeeds, end the process without taking torch's modules apart one by one.

    Threads are still waited for, and the exit handlers that the block registers still run.
    """
    atexit.register(_leave)  # before them, and so it runs after them
    try:
        yield
    except BaseException:
        atexit.unregister(_leave)
        raise


def _leave() -> None:
    logging.shutdown()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)
