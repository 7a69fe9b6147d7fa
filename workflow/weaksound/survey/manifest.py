"""Saying what each file of an archive is, from its path and its header alone."""

import json
import logging
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
import soundfile

from weaksound.audio.provenance import provenance_of, zone_of
from weaksound.core.logs import NOTE
from weaksound.core.storage import write_text
from weaksound.core.tables import printable, write_table
from weaksound.store.listing import Shards, write_listing

logger = logging.getLogger(__name__)

_COLUMNS = ["path", "site", "time", "seconds", "sample_rate", "shard", "note"]


def manifest(
    root: str,
    pattern: str | None,
    timezone: str | None,
    *,
    shards: Shards,
    listing: Path,
    table: Path,
) -> None:
    """Write a row for each file of the `shards`, which give its path below `root` and its stamp.

    The shards also go into the folder `listing`, so that no compute node has to list the archive.
    """
    known_headers: dict[str, Any] = {}
    with suppress(FileNotFoundError, ValueError):
        known_headers = json.loads(table.with_suffix(".json").read_bytes())["headers"]
    headers, rows, describe = {}, [], describer(root, pattern, timezone)
    for shard, stamps in shards.items():
        for path, stamp in stamps.items():
            key = f"{path}:{stamp}"
            headers[key] = known_headers.get(key) or _read_header(os.path.join(root, path))
            *place, note = describe(path)
            rows.append((*place, *headers[key], shard, note))
    files = pd.DataFrame(sorted(rows, key=lambda row: row[0]), columns=_COLUMNS)
    write_listing(listing, shards)
    write_text(table.with_suffix(".json"), json.dumps({"headers": headers}))
    write_table(table, files.astype({"sample_rate": "Int64"}))
    logger.log(
        NOTE,
        "The archive has %d files from %d sites; %d of them have no time",
        len(files),
        files["site"].nunique(),
        (files["time"] == "").sum(),
    )


def describer(
    root: str, pattern: str | None, timezone: str | None
) -> Callable[[str], tuple[str, str, str, str]]:
    """Return what gives a file's path, site, time and note, as a table has them."""
    folder_name = os.path.basename(os.path.abspath(root))
    zone = zone_of(timezone) if timezone else None

    def describe(path: str) -> tuple[str, str, str, str]:
        site, start, notes = provenance_of(path, folder_name, pattern, zone)
        return (
            printable(path),
            printable(site),
            start.isoformat() if start else "",
            "; ".join(notes),
        )

    return describe


def _read_header(path: str) -> tuple[float | None, int | None]:
    """Return the length and the sample rate. Those of other formats show when they are decoded."""
    if not os.path.isfile(path):
        return None, None
    try:
        with soundfile.SoundFile(os.fsencode(path)) as sound:
            return round(sound.frames / sound.samplerate, 3), sound.samplerate
    except (soundfile.LibsndfileError, TypeError):
        return None, None
