"""``weaksound predict``: results on standard output, progress and faults on standard error."""

import csv
import sys
from contextlib import nullcontext
from pathlib import Path

from tqdm import tqdm

from weaksound.core.errors import InputError
from weaksound.core.tables import as_text, excel_mark
from weaksound.corpus.discover import find_audio
from weaksound.predictor import Predictor


def predict(
    model: Path,
    audio: list[Path],
    events: bool,
    one_class: bool,
    device: str,
    plugins: list[str],
    any_rate: bool,
) -> int:
    """Score every file. One that cannot be read is named, the rest go on, and the status is 1."""
    files = [file for path in audio for file in _files_of(path)]
    predictor = Predictor(model, device, plugins, any_rate=any_rate)
    writer = csv.writer(sys.stdout, delimiter="\t" if events else ",", lineterminator="\n")
    if events:
        predictor.require_frames()
    else:
        if not sys.stdout.isatty():
            sys.stdout.write(excel_mark("".join([*predictor.classes, *map(str, files)])))
        writer.writerow(map(as_text, ["path", *predictor.classes]))
    # Audacity reads three columns, for one file. sed_eval also reads four, with the file first.
    names_files = len(audio) > 1 or audio[0].is_dir()

    status, heard = 0, 0.0
    with tqdm(files, unit="file", desc="Scoring", miniters=0, disable=None) as bar:

        def advance(seconds: float) -> None:
            nonlocal heard
            heard += seconds
            bar.set_postfix_str(f"{heard / 60:.1f} min of audio", refresh=False)
            bar.update(0)

        predictor.progress = advance
        for file in bar:
            try:
                if events:
                    rows = [
                        [str(file)] * names_files + [f"{onset:.3f}", f"{offset:.3f}", label]
                        for onset, offset, label in predictor.events(file)
                    ]
                else:
                    scores = predictor.scores(file, one_class=one_class).values()
                    rows = [[str(file), *(f"{score:.6g}" for score in scores)]]
            except InputError as error:
                bar.write(f"Error: {error}", file=sys.stderr)
                status = 1
                continue
            with bar.external_write_mode() if sys.stdout.isatty() else nullcontext():
                writer.writerows(map(as_text, row) for row in rows)
    return status


def _files_of(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    files = [path / name for name in find_audio(path)] if path.is_dir() else [path]
    if not files:
        raise InputError(f"{path}: no audio file in this folder")
    return files
