"""Reading one segment back, with its layout."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
import pandas as pd

from weaksound.audio.chosen_channel import Channel, hearing
from weaksound.audio.waveforms import read_waveform
from weaksound.core.clips import Array
from weaksound.core.errors import InputError
from weaksound.core.storage import open_hdf5
from weaksound.paper.mixing.backgrounds import add_background, stretch_of
from weaksound.paper.mixing.layouts import render


@dataclass(frozen=True)
class Background:
    """The noise under a segment: from `start` seconds into the file, times `gain`."""

    path: Path
    start: float
    snr_db: float
    gain: float


@dataclass(frozen=True)
class Segment:
    """Features, and a row per event: class, onset and offset in seconds, withheld, and path.

    If a label is wrong, a further column `mistaken_for` has the class that it names.
    """

    frames: Array
    events: pd.DataFrame
    frequencies: Array
    hop_seconds: float
    sample_rate: int
    corpus_root: Path
    background: Background | None = None
    channel: Channel = None

    def waveform(self) -> Array:
        """Mix the segment again from the recordings."""
        paths = [self.corpus_root / path for path in self.events["path"]]
        needed = [*paths, self.background.path] if self.background else paths
        if absent := [path for path in needed if not path.is_file()]:
            raise InputError(f"{absent[0]}: no such file; mixing needs the corpus where it was")
        onsets = np.rint(self.events["onset"].to_numpy() * self.sample_rate).astype(int)
        events = render(list(map(self._read, paths)), onsets)
        if self.background is None:
            return events
        whole = self._read(self.background.path)
        noise = stretch_of(whole, round(self.background.start * self.sample_rate), len(events))
        return add_background(events, noise, self.background.gain)

    def _read(self, path: Path) -> Array:
        with hearing(self.channel):
            return read_waveform(path, self.sample_rate)


def read_segment(path: Path, name: str, index: int, labels: Path | None) -> Segment:
    """Return segment `index` of the set `name`, with what the file `labels` withholds."""
    with open_hdf5(path, "segments") as file:
        group, rate = file[name], int(file.attrs["sample_rate"])
        if not 0 <= index < (count := len(group["event_class"])):
            raise InputError(f"{path}: no {name} segment {index}; choose 0 to {count - 1}")
        onsets = group["event_onset"][index]
        events = pd.DataFrame(
            {
                "class": file["classes"].asstr()[:][group["event_class"][index]],
                "onset": onsets / rate,
                "offset": (onsets + group["event_length"][index]) / rate,
                "withheld": False,
                "path": file["paths"].asstr()[:][group["event_recording"][index]],
            }
        )
        if labels is not None:
            with open_hdf5(labels, "labels") as label_file:
                events = _with_labels(events, label_file, name, index)
        start, end = group["offsets"][index : index + 2]
        return Segment(
            group["frames"][start:end],
            events,
            file["frequencies"][:],
            float(file.attrs["hop_seconds"]),
            rate,
            _folder(file, "corpus_root"),
            _background(file, group, index) if "background_paths" in file else None,
            json.loads(file.attrs.get("channel", "null")),
        )


def _with_labels(events: pd.DataFrame, file: h5py.File, name: str, index: int) -> pd.DataFrame:
    events = events.assign(withheld=~file[name]["kept"][index])
    if "wrong" in file[name] and (wrong := file[name]["wrong"][index]).any():
        named = file["classes"].asstr()[:][file[name]["named"][index]]
        events["mistaken_for"] = np.where(wrong, named, "")
    return events


def _folder(file: h5py.File, key: str) -> Path:
    """Return a folder that is stored as an absolute path, or as one from the file's own folder."""
    return Path(os.path.normpath(Path(file.filename).parent / file.attrs[key]))


def _background(file: h5py.File, group: h5py.Group, index: int) -> Background:
    name = file["background_paths"].asstr()[group["background_recording"][index]]
    values = (float(group[f"background_{key}"][index]) for key in ("start", "snr_db", "gain"))
    return Background(_folder(file, "background_root") / name, *values)
