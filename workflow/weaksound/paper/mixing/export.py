"""Writing a set of segments as sound, with labels in DCASE's layouts, for other systems."""

from pathlib import Path

import pandas as pd

from weaksound.audio.wav_writing import write_wav
from weaksound.core.storage import atomic, open_hdf5, write_text
from weaksound.core.tables import as_text
from weaksound.paper.mixing.replay import read_segment


def export_segments(path: Path, name: str, labels: Path | None, folder: Path) -> int:
    """Write the set `name`, and return its size. The weak labels are those of `labels`, or all."""
    with open_hdf5(path, "segments") as file:
        classes, count = file["classes"].asstr()[:], len(file[name]["event_class"])
        tags = [sorted(set(classes[row])) for row in file[name]["event_class"][:]]
    if labels is not None:
        with open_hdf5(labels, "labels") as file:
            tags = [sorted(classes[row]) for row in file[name]["tags"][:]]

    weak, timed, durations = [], [], []
    for index in range(count):
        segment = read_segment(path, name, index, None)
        filename, waveform = f"{name}_{index:0{len(str(count - 1))}}.wav", segment.waveform()
        with atomic(folder / filename) as partial:  # float: a sum of events can pass full scale
            write_wav(partial, waveform, segment.sample_rate, "FLOAT")
        events = segment.events[["onset", "offset", "class"]].round(6)
        timed += [(filename, *event) for event in events.itertuples(index=False)]
        weak.append((filename, ",".join(tags[index])))
        durations.append((filename, round(len(waveform) / segment.sample_rate, 6)))

    tables = {
        "weak": pd.DataFrame(weak, columns=["filename", "event_labels"]),
        "timed": pd.DataFrame(timed, columns=["filename", "onset", "offset", "event_label"]),
        "durations": pd.DataFrame(durations, columns=["filename", "duration"]),
    }
    for kind, table in tables.items():
        write_text(folder / f"{name}_{kind}.tsv", table.map(as_text).to_csv(sep="\t", index=False))
    return count
