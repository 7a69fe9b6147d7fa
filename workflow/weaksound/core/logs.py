"""Logging for one job: everything to its log file, and what needs attention to the terminal."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from weaksound.core.errors import InputError

NOTE = 25
"""The level of what is no fault, but should reach the terminal."""
logging.addLevelName(NOTE, "NOTE")


@contextmanager
def logged(path: str) -> Iterator[None]:
    """Run a job's body. A fault in a setting or a file ends it with one line, and no traceback."""
    terminal = logging.StreamHandler()
    terminal.setLevel(NOTE)
    file = logging.FileHandler(path, "w", encoding="utf-8", errors="backslashreplace")
    file.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%H:%M:%S"))
    logging.basicConfig(handlers=[terminal, file], format="%(levelname)s: %(message)s")
    logger = logging.getLogger("weaksound")
    logger.setLevel(logging.INFO)
    try:
        yield
    except InputError as error:
        logger.error("%s", error)
        sys.exit(1)
    except OSError as error:
        logger.error("%s", error, exc_info=not error.filename)
        sys.exit(1)
    except Exception:
        logger.exception("the job failed")
        sys.exit(1)


@contextmanager
def silenced() -> Iterator[None]:
    """Drop warnings that another job gives too."""
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)
