"""A label with its sound, and the file that keeps both when their recording is gone."""

import json
import os
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from weaksound.audio.waveforms import Audio, Samples, read_excerpts
from weaksound.core.clips import Array
from weaksound.core.contents import stamp_of
from weaksound.core.grid import Grid
from weaksound.core.storage import create_hdf5, open_hdf5, write_text
from weaksound.labels.label import Label, within
from weaksound.store.reader import AudioReader
from weaksound.store.recording import OpenRecording, Recording

_CONTEXT_SECONDS = 20
"""Of vectors to either side. A step's score depends on no more than this."""
_MARGIN_SECONDS, _LONGEST_SECONDS = 4, 60
"""Of the audio that is kept to either side of a sound, and of the sound itself."""
_KEPT_IN_MEMORY = 5000
_ABOUT = "The vectors and the audio around a listener's answer. `recording` says where from."


class Taught(NamedTuple):
    """A label that a search has learned from, which the next page shows or avoids."""

    label: Label
    recording: Recording
    file: str
    """Where its sound can be had: the recording's own file, a lesson's, or nowhere."""

    @property
    def audio(self) -> Audio:
        """That sound."""
        if not self.file.endswith(".h5"):
            return Path(self.file)
        with open_hdf5(Path(self.file), "lesson") as file:
            return Samples(
                file["samples"][:], self.recording.sample_rate, int(file.attrs["first_sample"])
            )


class Lesson(NamedTuple):
    """All that a learner needs of one label."""

    taught: Taught
    context: Array
    """The vectors around it."""
    first_row: int
    """The place of the first of those on `grid`."""
    grid: Grid
    group: str
    """Its recording's file. Lessons from one file stay on one side of every split."""

    @classmethod
    def of(cls, label: Label, recording: OpenRecording) -> "Lesson":
        """Cut it out of its recording."""
        facts, vectors, grid = recording.facts, recording.vectors, recording.grid
        (label,) = within([label], str(recording.audio), facts.seconds)
        reach = label.onset - _CONTEXT_SECONDS, label.offset + _CONTEXT_SECONDS
        rows = rows_between(*reach, grid, range(len(vectors)))
        file = str(recording.audio) if facts.state == "present" else ""
        context = np.asarray(vectors[rows], np.float32)
        return cls(Taught(label, facts, file), context, rows.start, grid, str(recording.audio))

    def rows_between(self, onset: float, offset: float) -> slice:
        """Return the rows of `context` between two times of the recording."""
        held = range(self.first_row, self.first_row + len(self.context))
        rows = rows_between(onset, offset, self.grid, held)
        return slice(rows.start - self.first_row, rows.stop - self.first_row)


def rows_between(onset: float, offset: float, grid: Grid, held: range) -> slice:
    """Return those of the `held` rows whose middles lie between two times, or the nearest one."""
    first, last = (np.array([onset, offset]) - grid.centres(np.zeros(1))) / grid.step
    start = int(np.clip(min(np.ceil(first), round((first + last) / 2)), held.start, held.stop - 1))
    return slice(start, int(np.clip(np.floor(last) + 1, start + 1, held.stop)))


class Lessons:
    """A study's folder of lessons. `origin` stands for the way in which its vectors are made."""

    def __init__(self, folder: Path, origin: str) -> None:
        self._folder, self._origin = folder, origin

    def read(self, label: Label) -> Lesson | None:
        """Return an answer's lesson, if it is kept with today's vectors."""
        if not (path := self._file_of(label)).exists():
            return None
        origin, lesson = _read(path, stamp_of(path), label._replace(line=""))
        taught = lesson.taught._replace(label=lesson.taught.label._replace(line=label.line))
        return lesson._replace(taught=taught) if origin == self._origin else None

    def write(self, label: Label, lesson: Lesson) -> Lesson:
        """Keep the lesson of an answer, and return it as it is kept."""
        path, taught = self._file_of(label), lesson.taught
        if not taught.file and (earlier := self._earlier(label)):
            taught = earlier
        # Two models may learn at once, so each writes under a name of its own.
        draft = path.with_name(f".{os.uname().nodename}.{os.getpid()}.h5")
        with create_hdf5(draft, "lesson", _ABOUT) as file:
            file.attrs.update(
                origin=self._origin,
                first_row=lesson.first_row,
                grid=lesson.grid,
                group=lesson.group,
            )
            file.attrs["recording"] = json.dumps(taught.recording._asdict())
            file["vectors"] = lesson.context.astype(np.float16)
            if taught.file:
                start = max(0, label.onset - _MARGIN_SECONDS)
                end = min(label.offset, label.onset + _LONGEST_SECONDS) + _MARGIN_SECONDS
                (samples,), rate = read_excerpts(taught.audio, np.array([[start, end]]))
                file.create_dataset("samples", data=samples, compression=1, shuffle=True)
                file.attrs["first_sample"] = round(start * rate)
        draft.replace(path)
        kept = self.read(label)
        assert kept is not None
        return kept

    def has_audio(self, label: Label) -> bool:
        """Whether an answer's sound is kept, with whatever vectors."""
        return self._earlier(label) is not None

    def from_kept_audio(self, label: Label, reader: AudioReader) -> Lesson:
        """Return an answer's lesson with new vectors, which the `reader` makes of its sound."""
        taught = self._earlier(label)
        assert taught is not None
        samples = taught.audio
        assert isinstance(samples, Samples)
        pieces = [rows for _, rows in reader.pieces(samples.blocks(), samples.sample_rate)]
        (grid,) = reader.grids.values()
        grid = grid._replace(start=grid.start + samples.first / samples.sample_rate)
        return Lesson(taught, np.concatenate(pieces), 0, grid, taught.recording.path)

    def _earlier(self, label: Label) -> Taught | None:
        if not (path := self._file_of(label)).exists():
            return None
        with open_hdf5(path, "lesson") as file:
            recording = Recording.parse(json.loads(file.attrs["recording"]))
            return Taught(label, recording, str(path)) if "samples" in file else None

    def _file_of(self, label: Label) -> Path:
        # An id comes from a user's table, and must not be able to name another folder.
        name = "".join(filter(str.isalnum, label.recording))[:40]
        return self._folder / f"{name}_{label.onset:.3f}_{label.offset:.3f}.h5"


@lru_cache(maxsize=_KEPT_IN_MEMORY)
def _read(path: Path, _stamp: str, label: Label) -> tuple[str, Lesson]:
    """Return a lesson with its origin. A listener's server learns from the same ones many times."""
    with open_hdf5(path, "lesson") as file:
        recording = Recording.parse(json.loads(file.attrs["recording"]))
        (label,) = within([label], recording.path, recording.seconds)
        taught = Taught(label, recording, str(path) if "samples" in file else "")
        first_row, grid = int(file.attrs["first_row"]), Grid(*file.attrs["grid"].tolist())
        context = file["vectors"][:].astype(np.float32)
        return file.attrs["origin"], Lesson(taught, context, first_row, grid, file.attrs["group"])


def write_taught(path: Path, taught: list[Taught]) -> None:
    """Write them as JSON."""
    write_text(path, json.dumps(taught))


def read_taught(path: Path) -> list[Taught]:
    """Undo `write_taught`."""
    rows = json.loads(path.read_bytes())
    return [Taught(Label(*label), Recording(*recording), file) for label, recording, file in rows]
