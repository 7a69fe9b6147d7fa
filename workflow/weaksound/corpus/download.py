"""Getting an archive's audio onto the disk."""

import json
import math
from pathlib import Path

from weaksound.core.leeway import Leeway
from weaksound.core.storage import write_text
from weaksound.corpus.fetch import fetch
from weaksound.corpus.settings import CorpusSettings


def download(
    source: str,
    checksum: str | None,
    *,
    name: str,
    homepage: str | None,
    audio: Path,
    receipt: Path,
    unpacked_gb: float,
) -> Leeway:
    """Download or open an archive, and unpack its recordings."""
    entry = CorpusSettings(source=source, checksum=checksum, homepage=homepage)
    fetched = fetch(name, entry, audio, max_gb=unpacked_gb)
    write_text(receipt, json.dumps({"source": entry.source, "sha256": fetched.sha256}, indent=2))
    return {"unpacked_gb": (fetched.unpacked_gb, math.inf)}
