"""Generating the built-in corpus."""

import json
from pathlib import Path

from weaksound.core.storage import staged_folder, write_text
from weaksound.corpus.synthetic import write_synthetic


def synthesise(takes: int, *, audio: Path, receipt: Path) -> None:
    """Write this many takes of every class."""
    with staged_folder(audio) as folder:
        write_synthetic(folder, takes)
    write_text(receipt, json.dumps({"source": "synthetic", "sha256": None}))
