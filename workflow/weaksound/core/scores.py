"""All that a model says about some clips, with its times, and the file that stores it."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from weaksound.core.candidates import Candidates
from weaksound.core.clips import Array, Clips
from weaksound.core.grid import Grid
from weaksound.core.storage import create_hdf5, open_hdf5

# Keeps one overconfident model from vetoing the rest of a fusion.
_FUSION_FLOOR = 1e-3
_ROW_NUMBERS = Grid.of_step(1)


@dataclass(frozen=True)
class Scores:
    """Scores from 0 to 1, with a column per class."""

    presence: Array
    """(clips, classes): whether each class is present."""
    shares: Array
    """(clips, classes), summing to 1: which class it is, if a clip holds just one."""
    steps: Clips | None = None
    """Per clip, (steps, classes) on the scale of `presence`; None if the model gives no times."""
    stride: int = 1
    """Rows of features per step."""
    row_grid: Grid = _ROW_NUMBERS
    """When each row of features lies. A model leaves this to its caller."""

    @property
    def grid(self) -> Grid:
        """When in its clip each step lies."""
        return self.row_grid.every(self.stride)

    def peaks(self) -> Array:
        """Return (clips, classes): the steps' highest scores, which thresholds meet."""
        if self.steps is None:
            return self.presence
        return np.array([clip.max(axis=0) for clip in self.steps])

    def peak_seconds(self) -> Array:
        """Return (clips, classes): the middle of each score's best step, or NaN without times."""
        if self.steps is None:
            return np.full(self.presence.shape, np.nan)
        return self.grid.centres(np.array([clip.argmax(axis=0) for clip in self.steps]))


def shares(scores: Array) -> Array:
    """Scale non-negative rows to a sum of 1. A row of zeros becomes uniform."""
    positive = scores.astype(np.float64) + np.finfo(np.float32).tiny
    return np.asarray(positive / positive.sum(axis=1, keepdims=True))


def geometric_mean(scores: list[Array]) -> Array:
    """Fuse arrays of scores that have one shape."""
    logs = np.log(np.stack(scores) + _FUSION_FLOOR)
    return np.asarray(np.exp(logs.mean(axis=0)) / (1 + _FUSION_FLOOR))


def fuse(members: list[Scores]) -> Scores:
    """Fuse several models' scores of the same clips. Times need one hop, and all to give them."""
    if len(members) == 1:
        return members[0]
    fused = Scores(
        geometric_mean([member.presence for member in members]),
        shares(geometric_mean([member.shares for member in members])),
    )
    timed = [(member.steps, member.stride) for member in members if member.steps is not None]
    if len(timed) < len(members) or len({member.row_grid.step for member in members}) > 1:
        return fused
    clips = []
    for index in range(len(fused.presence)):
        rows = [steps[index].repeat(stride, axis=0) for steps, stride in timed]
        clips.append(geometric_mean([of_member[: min(map(len, rows))] for of_member in rows]))
    widest = max((member.row_grid for member in members), key=lambda grid: grid.window)
    return replace(fused, steps=Clips.of(clips), row_grid=widest)


def write_scores(
    path: Path,
    classes: list[str],
    scores: dict[str, Scores],
    truth: dict[str, Array],
    sounds: dict[str, list[Candidates]],
) -> None:
    """Store the scores of each named test set, beside its (clips, classes) labels.

    `sounds` are named lists with the candidates of each test recording.
    """
    description = "A group per test set. Clip i's steps are steps[offsets[i]:offsets[i + 1]]."
    with create_hdf5(path, "scores", description) as file:
        file["classes"] = classes
        for name, set_scores in scores.items():
            group = file.create_group(name)
            group.update(presence=set_scores.presence, shares=set_scores.shares, labels=truth[name])
            if set_scores.steps is not None:
                group.update(steps=set_scores.steps.frames, offsets=set_scores.steps.offsets)
                group.attrs.update(
                    stride=set_scores.stride,
                    hop_seconds=set_scores.row_grid.step,
                    start_seconds=set_scores.grid.start,
                    step_seconds=set_scores.grid.step,
                    window_seconds=set_scores.grid.window,
                )
        for name, by_clip in sounds.items():
            rows = [
                np.insert(candidates.rows(), 0, clip, axis=1)
                for clip, candidates in enumerate(by_clip)
            ]
            table = file["recordings"].create_dataset(name, data=np.vstack(rows))
            table.attrs["columns"] = "clip, onset, offset, class, score"


def read_sounds(path: Path, name: str) -> list[Candidates] | None:
    """Return one of the lists of sounds that `write_scores` was given, if it was."""
    with open_hdf5(path, "scores") as file:
        if name not in file["recordings"]:
            return None
        rows, clips = file["recordings"][name][:], len(file["recordings/presence"])
    by_clip = np.split(rows[:, 1:], np.searchsorted(rows[:, 0], range(1, clips)))
    return list(map(Candidates.of, by_clip))


def read_scores(path: Path, name: str) -> tuple[Scores, Array]:
    """Return one test set's scores and labels."""
    with open_hdf5(path, "scores") as file:
        group = file[name]
        scores = Scores(group["presence"][:], group["shares"][:])
        if "steps" in group:
            steps, stride = (
                Clips(group["steps"][:], group["offsets"][:]),
                int(group.attrs["stride"]),
            )
            hop, step = float(group.attrs["hop_seconds"]), float(group.attrs["step_seconds"])
            # Both are optional: without them, the steps follow one another from the start.
            start = float(group.attrs.get("start_seconds", 0))
            row_window = float(group.attrs.get("window_seconds", step)) - step + hop
            scores = replace(
                scores, steps=steps, stride=stride, row_grid=Grid(start, hop, row_window)
            )
        return scores, group["labels"][:]
