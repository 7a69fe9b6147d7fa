"""Checks of the options that several commands have."""

from pathlib import Path

from weaksound.core.errors import InputError


def check_plot(plot: Path) -> None:
    """Refuse a picture of a format that cannot be written."""
    if plot.suffix.lower() not in (".png", ".pdf", ".svg"):
        raise InputError(f"--plot: {plot} should end in .png, .pdf or .svg")
