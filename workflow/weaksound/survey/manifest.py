"""Saying what each file of an archive is, from its path and its header alone."""

import json
import logging
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
import soundfile

from weaksound.audio.provenance import provenance_of, zone_of
from weaksound.core.logs import NOTE
from weaksound.core.storage import write_text
from weaksound.core.tables import printable, write_table

logger = logging.getLogger(__name__)

_COLUMNS = ["path", "site", "time", "seconds", "sample_rate", "shard", "note"]


def manifest(
    root: str,
    pattern: str | None,
    timezone: str | None,
    *,
    shards: dict[int, dict[str, str]],
    table: Path,
) -> None:
    """Write a row for each file of the `shards`, which give its path below `root` and its stamp.

    The shards also go beside the table as JSON, so that no compute node has to list the archive.
    """
    listing, zone = table.with_suffix(".json"), zone_of(timezone) if timezone else None
    earlier: dict[str, Any] = {}
    with suppress(FileNotFoundError, ValueError):
        earlier = json.loads(listing.read_bytes())["headers"]
    folder_name, headers, rows = os.path.basename(os.path.abspath(root)), {}, []
    for shard, stamps in shards.items():
        for path, stamp in stamps.items():
            key = f"{path}:{stamp}"
            headers[key] = earlier.get(key) or _read_header(os.path.join(root, path))
            site, start, notes = provenance_of(path, folder_name, pattern, zone)
            time = start.isoformat() if start else ""
            names = printable(path), printable(site)
            rows.append((*names, time, *headers[key], shard, "; ".join(notes)))
    files = pd.DataFrame(sorted(rows, key=lambda row: row[0]), columns=_COLUMNS)
    write_text(listing, json.dumps({"shards": shards, "headers": headers}))
    write_table(table, files.astype({"sample_rate": "Int64"}))
    logger.log(
        NOTE,
        "The archive has %d files from %d sites; %d of them have no time",
        len(files),
        files["site"].nunique(),
        (files["time"] == "").sum(),
    )


def _read_header(path: str) -> tuple[float | None, int | None]:
    """Return the length and the sample rate. Those of other formats show when they are decoded."""
    if not os.path.isfile(path):
        return None, None
    try:
        with soundfile.SoundFile(os.fsencode(path)) as sound:
            return round(sound.frames / sound.samplerate, 3), sound.samplerate
    except (soundfile.LibsndfileError, TypeError):
        return None, None
