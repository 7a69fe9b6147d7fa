"""Moments as a page takes them: with their site and the time on the clock."""

import os
from datetime import datetime
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from weaksound.audio.waveforms import Audio
from weaksound.core.tables import read_table
from weaksound.listening.page_files import PageContext
from weaksound.survey.calendar import Calendar
from weaksound.survey.candidates import Placed

Moment: TypeAlias = dict[str, Any]


def moment_of(file: Placed, label: str, seconds: float, calendar: Calendar) -> Moment:
    """Return one that has neither a score nor a reason."""
    time = calendar.time(file.start, seconds)
    return {
        "filename": file.path,
        "class": label,
        "seconds": seconds,
        "recording_id": file.recording,
        "length": file.seconds,
        "site": file.site,
        "clock": time.isoformat(" ", "seconds") if time else "",
    }


class Whereabouts:
    """Says where and when the archive's files were recorded."""

    def __init__(self, context: PageContext) -> None:
        self._context, self._of_path = context, {}
        if context.manifest:
            listed = read_table(context.manifest)
            places = zip(listed["site"], listed["time"], strict=True)
            self._of_path = dict(zip(listed["path"], places, strict=True))

    def placed(self, name: str, audio: Audio, recording: str, seconds: float) -> Placed:
        """Return a recording, with no site and no time if it lies outside the archive."""
        path = os.path.relpath(audio, self._context.archive) if isinstance(audio, Path) else ""
        site, time = self._of_path.get(path, ("", ""))
        return Placed(
            name, recording, seconds, site, datetime.fromisoformat(time) if time else None
        )

    def moments(self, table: pd.DataFrame) -> list[Moment]:
        """Return those of a queue, or of some examples."""
        moments = []
        for row in table.to_dict("records"):
            file = self.placed(row["path"], row["audio"], row["recording"], row["length"])
            more = {
                key: row[key] for key in ("score", "reason", "confirmed") if pd.notna(row.get(key))
            }
            moments.append(
                moment_of(file, row["class"], row["seconds"], self._context.calendar) | more
            )
        return moments
