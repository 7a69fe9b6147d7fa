"""``weaksound inspect``: what an HDF5 file holds."""

import json
from pathlib import Path

import h5py

from weaksound.cli.options import check_plot
from weaksound.core.errors import InputError
from weaksound.core.storage import atomic, open_hdf5


def inspect(
    file: Path,
    segment: int | None,
    set: str,
    n_lbl: int | None,
    plot: Path | None,
    wav: Path | None,
    export: Path | None,
    activations: Path | None,
) -> int:
    """Summarise `file`, show or export its segments, or draw its model's activations."""
    if wav and segment is None:
        raise InputError("--wav writes one segment; add --segment N")
    if activations:
        _show_activations(file, activations, plot or Path("activations.png"))
    elif export and not plot:
        _export(file, set, n_lbl, export)
    elif segment is not None:
        _show_segment(file, set, segment, n_lbl, plot or Path(f"segment{segment}.png"), wav)
    elif plot or n_lbl:
        raise InputError("--plot and --n-lbl show one segment; add --segment N")
    else:
        _summarise(file)
    return 0


def _summarise(path: Path) -> None:
    def describe(name: str, item: h5py.Group | h5py.Dataset) -> None:
        if isinstance(item, h5py.Dataset):
            kind = "text" if item.dtype.kind == "O" else str(item.dtype)
            print(
                f"  {name:<40} {item.shape!s:<16} {kind:<8} {item.attrs.get('units', '')}".rstrip()
            )
        elif "event_class" in item and "offsets" in item:
            print(f"{name}: {len(item['offsets']) - 1} segments")
        elif "settings" in item.attrs:
            print(f"{name}: {item.attrs['settings']}")

    with open_hdf5(path) as file:
        for key, value in file.attrs.items():
            print(f"{key}: {value}")
        # The recordings' features only link to their classes, and may have been copied alone.
        if (classes := file.get("classes")) is not None:
            print(f"classes: {', '.join(classes.asstr())}")
        file.visititems(describe)


def _find_labels(features: Path, n_lbl: int | None) -> Path | None:
    """Return the study's label file for the fold of ``features/<kind>/fold<f>/ovl<o>.h5``."""
    with open_hdf5(features, "segments") as file:
        fold = json.loads(file.attrs["settings"])["fold"]
    folder = (features.absolute().parent / f"../../../labels/fold{fold}").resolve()
    found = {int(path.stem.removeprefix("lbl")): path for path in folder.glob("lbl*[0-9].h5")}
    if n_lbl is not None and n_lbl not in found:
        raise InputError(f"--n-lbl: {folder} has no lbl{n_lbl}.h5; choose among {sorted(found)}")
    return found[n_lbl or min(found)] if found else None


def _show_segment(
    path: Path, name: str, index: int, n_lbl: int | None, plot: Path, wav: Path | None
) -> None:
    from weaksound.audio.wav_writing import write_wav
    from weaksound.figures.style import save
    from weaksound.paper.mixing.replay import read_segment
    from weaksound.paper.plots.segment import plot_segment

    check_plot(plot)
    labels = None if name == "test" else _find_labels(path, n_lbl)
    segment = read_segment(path, name, index, labels)
    title = f"{name} segment {index}, " + (f"labels of {labels.name}" if labels else "all labels")
    print(title, segment.events.round(3).to_string(index=False), sep="\n")
    if noise := segment.background:
        print(f"background: {noise.path} from {noise.start:.3f} s, at {noise.snr_db:.1f} dB SNR")
    save(plot_segment(segment, title), plot)
    print(f"Wrote {plot}")
    if wav:
        with atomic(wav) as partial:  # float, because a sum of events can pass full scale
            write_wav(partial, segment.waveform(), segment.sample_rate, "FLOAT")
        print(f"Wrote {wav}")


def _export(path: Path, name: str, n_lbl: int | None, folder: Path) -> None:
    from weaksound.paper.mixing.export import export_segments

    labels = None if name == "test" else _find_labels(path, n_lbl)
    count = export_segments(path, name, labels, folder)
    which = f"the weak labels of {labels.name}" if labels else "all labels"
    print(f"Wrote {count} {name} segments to {folder}, with {which}")


def _show_activations(path: Path, audio: Path, plot: Path) -> None:
    from weaksound.figures.style import save
    from weaksound.models.stored import read_weights
    from weaksound.paper.plots.activations import plot_activations
    from weaksound.predictor import Predictor

    check_plot(plot)
    predictor = Predictor(path)
    seconds, values = predictor.activations(audio)
    (atoms,) = read_weights(path, "atoms").values()
    title = f"{predictor.model.name} on {audio.name}"
    save(plot_activations(atoms, seconds, values, predictor.classes, title), plot)
    print(f"Wrote {plot}")
