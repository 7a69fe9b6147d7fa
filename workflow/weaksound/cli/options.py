"""Checks of the options that several commands have."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path

from weaksound.core.errors import InputError

_LEAST_THRESHOLD = 1e-12
# The name of a class may hold commas, so only a comma after a value ends an entry.
_NAME_AND_VALUE = re.compile(r"\s*(.+?)\s*=([^=,]+)(?:,|$)")


def between(low: float, high: float, kind: type[float] = float) -> Callable[[str], float]:
    """Return a parser of one number within bounds."""

    def number(text: str) -> float:
        if not low <= (value := kind(text)) <= high:
            raise argparse.ArgumentTypeError(f"should lie from {low:g} to {high:g}, not {text}")
        return value

    return number


def thresholds(text: str) -> float | dict[str, float]:
    """Parse one threshold for every class, or those of some classes: ``dog=0.3,cat=0.6``."""
    threshold = between(_LEAST_THRESHOLD, 1)
    entries = list(_NAME_AND_VALUE.finditer(text))
    try:
        if entries and entries[-1].end() == len(text):
            return {entry[1]: threshold(entry[2]) for entry in entries}
        return threshold(text)
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"write it like 0.3 or dog=0.3,cat=0.6, not {text!r}"
        ) from None


def check_plot(plot: Path) -> None:
    """Refuse a picture of a format that cannot be written."""
    if plot.suffix.lower() not in (".png", ".pdf", ".svg"):
        raise InputError(f"--plot: {plot} should end in .png, .pdf or .svg")


def add_channel(command: argparse.ArgumentParser) -> None:
    """Give a command the option ``--channel``."""

    def channel(text: str) -> float | str:
        return text if text == "mix" else between(1, 1024, int)(text)

    command.add_argument(
        "--channel", type=channel, metavar="N", help="the one to hear, from 1; or mix, for all"
    )
