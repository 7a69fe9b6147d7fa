"""Worker processes that never outlive the command that started them."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager

from weaksound.core.errors import InputError


@contextmanager
def worker_pool(count: int, start_method: str) -> Iterator[ProcessPoolExecutor]:
    """Yield a pool whose workers stop as soon as this process dies, whatever kills it."""
    pool = ProcessPoolExecutor(count, multiprocessing.get_context(start_method), _start_worker)
    try:
        yield pool
        pool.shutdown()
    except BrokenExecutor:
        raise InputError("a worker was killed, perhaps for lack of memory; lower --jobs") from None
    finally:
        # After Ctrl-C, nobody wants to wait for the files that are being scored.
        pool.shutdown(wait=False, cancel_futures=True)


def _start_worker() -> None:
    # Ctrl-C reaches every process of the command. The main one answers it for all.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
