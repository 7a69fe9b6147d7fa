"""Reading one segment back, with its recipe."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from weaksound.clips import Array
from weaksound.corpus.audio import read_waveform
from weaksound.errors import InputError
from weaksound.segments.recipes import render
from weaksound.storage import open_hdf5


@dataclass(frozen=True)
class Segment:
    """Features, and a row per event: class, onset and offset in seconds, withheld, and path."""

    frames: Array
    events: pd.DataFrame
    frequencies: Array
    hop_seconds: float
    sample_rate: int
    corpus_root: Path

    def waveform(self) -> Array:
        """Mix the segment again from the recordings."""
        paths = [self.corpus_root / path for path in self.events["path"]]
        if absent := [path for path in paths if not path.is_file()]:
            raise InputError(f"{absent[0]}: no such file; mixing needs the corpus where it was")
        onsets = np.rint(self.events["onset"].to_numpy() * self.sample_rate).astype(int)
        return render([read_waveform(path, self.sample_rate) for path in paths], onsets)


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
                events["withheld"] = ~label_file[name]["kept"][index]
        start, end = group["offsets"][index : index + 2]
        return Segment(
            group["frames"][start:end],
            events,
            file["frequencies"][:],
            float(file.attrs["hop_seconds"]),
            rate,
            Path(file.attrs["corpus_root"]),
        )
