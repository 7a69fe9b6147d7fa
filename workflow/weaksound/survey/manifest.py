"""Saying what each file of an archive is, from its path and its header alone."""

import json
import logging
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from weaksound.audio.containers import true_length
from weaksound.audio.headers import Headers, read_headers
from weaksound.audio.provenance import Clock, clock_keys, provenance_of
from weaksound.audio.start_times import FIELDS, zone_of
from weaksound.core.logs import NOTE
from weaksound.core.section import suggest
from weaksound.core.storage import write_text
from weaksound.core.tables import printable, write_table
from weaksound.store.listing import Shards, write_listing

logger = logging.getLogger(__name__)

_COLUMNS = ["path", "site", "time", "seconds", "sample_rate", "shard", "note"]


def manifest(
    root: str,
    pattern: str | None,
    timezone: str | None,
    clocks: dict[str, Clock],
    *,
    shards: Shards,
    listing: Path,
    table: Path,
) -> None:
    """Write a row for each file of the `shards`, which give its path below `root` and its stamp.

    The shards also go into the folder `listing`, so that no compute node has to list the archive.
    """
    known: dict[str, Any] = {}
    with suppress(FileNotFoundError, ValueError, KeyError):
        known = json.loads(table.with_suffix(".json").read_bytes())["files"]
    headers, rows, describe = {}, [], describer(root, pattern, timezone, clocks)
    for shard, stamps in shards.items():
        for path, stamp in stamps.items():
            key, file = f"{path}:{stamp}", os.path.join(root, path)
            length, times = known.get(key) or (_read_header(file), _read_times(file))
            if length[0] is not None:  # otherwise the disk may have failed, so it is read again
                headers[key] = length, times
            *place, note = describe(path, times)
            rows.append((*place, *length, shard, note))
    files = pd.DataFrame(sorted(rows, key=lambda row: row[0]), columns=_COLUMNS)
    write_listing(listing, shards)
    write_text(table.with_suffix(".json"), json.dumps({"files": headers}))
    write_table(table, files.astype({"sample_rate": "Int64"}))
    logger.log(
        NOTE,
        "The archive has %d files from %d sites; %d of them have no time",
        len(files),
        files["site"].nunique(),
        (files["time"] == "").sum(),
    )
    _warn_of_unused_clocks(clocks, files)


def describer(
    root: str, pattern: str | None, timezone: str | None, clocks: dict[str, Clock]
) -> Callable[..., tuple[str, str, str, str]]:
    """Return what gives a file's path, site, time and note, as a table has them.

    It takes the path below `root` and the file's headers, which a missing file goes without.
    """
    zone = zone_of(timezone) if timezone else None

    def describe(path: str, headers: Headers | None = None) -> tuple[str, str, str, str]:
        site, start, notes = provenance_of(path, root, headers or {}, pattern, zone, clocks)
        precision = "milliseconds" if start and start.microsecond else "seconds"
        time = start.isoformat(timespec=precision) if start else ""
        return printable(path), printable(site), time, "; ".join(notes)

    return describe


def _warn_of_unused_clocks(clocks: dict[str, Clock], files: pd.DataFrame) -> None:
    """Only warn, since a site may not be mounted."""
    places = zip(files["path"], files["site"], strict=True) if clocks else ()
    keys = {key for path, site in places for key in clock_keys(path, site)}
    for key in sorted(clocks.keys() - keys):
        fix = suggest(key, sorted(set(files["site"])))
        logger.warning("clocks: '%s' is no site or folder, so it corrects nothing; %s", key, fix)


def _read_times(path: str) -> Headers:
    return {field: text for field, text in read_headers(path).items() if field in FIELDS}


def _read_header(path: str) -> tuple[float | None, int | None]:
    """Return the length and the sample rate. Those of other formats show when they are decoded."""
    length = true_length(Path(path))
    return (round(length.seconds, 3), length.sample_rate) if length else (None, None)
