"""How much audio a corpus holds, as well as that can be told before any job has run."""

import csv
from contextlib import suppress
from statistics import fmean
from typing import NamedTuple

from weaksound.audio.discover import find_audio
from weaksound.study.labels import corpus_audio
from weaksound.study.settings import Study
from weaksound.study.sources import data_folder, is_folder

_SYNTHETIC_CLASSES, _SYNTHETIC_SECONDS = 20, 0.45
_HEADERS_READ = 50


class CorpusSize(NamedTuple):
    """How many recordings there are, and how long one lasts on average."""

    recordings: int
    seconds: float
    is_assumed: bool = False


def size_of(study: Study) -> CorpusSize:
    """Ask the index, or else the headers of some files; or assume a small corpus of events."""
    if takes := study.entry.synthetic_takes:
        return CorpusSize(_SYNTHETIC_CLASSES * takes, _SYNTHETIC_SECONDS)
    if (index := study.folder / "audio.csv").exists():
        with index.open(encoding="utf-8-sig", newline="") as file:
            seconds = [float(row["seconds"]) for row in csv.DictReader(file)]
        return CorpusSize(len(seconds), fmean(seconds))
    if not study.entry.source:  # there is only an archive
        return CorpusSize(0, 1)
    files = _files(study)
    if seconds := _durations(files[:: max(1, len(files) // _HEADERS_READ)]):
        return CorpusSize(len(files), fmean(seconds))
    return CorpusSize(len(files) or 500, 1, is_assumed=True)


def _files(study: Study) -> list[str]:
    if is_folder(study):
        return corpus_audio(study)
    unpacked = data_folder(study) / "audio"
    return [str(unpacked / name) for name in find_audio(unpacked)] if unpacked.is_dir() else []


def _durations(files: list[str]) -> list[float]:
    import soundfile  # late, since most plans find an index

    seconds = []
    for path in files:
        with suppress(OSError, UnicodeError, soundfile.SoundFileError):  # the index will name it
            seconds.append(soundfile.info(path).duration)
    return seconds
