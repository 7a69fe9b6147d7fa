"""What the suite computes once and keeps: features, vectors, and the timing networks.

Nothing here knows when the code has changed. Delete the folder if the features have.
"""

import hashlib
import pickle
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar
from unittest.mock import patch

import numpy as np
import soundfile

from field_sounds import Array
from suite.recordings import Recording
from suite.subject import Clip, Subject

_T = TypeVar("_T")


class Kept:
    """The features of one kind, as one version of the library computes them."""

    def __init__(self, folder: Path, subject: Subject, kind: str) -> None:
        self._folder, self._subject = folder / kind, subject
        self._extractor = cache(partial(subject.extractor, kind))

    def on_axes_of(
        self, fitted: Sequence[Recording]
    ) -> Callable[[Sequence[Recording]], list[Clip]]:
        """Return what gives any recordings their vectors, on axes that are fitted to these."""
        folder = self._folder / "vectors" / _digest(each.path for each in fitted)

        @cache
        def axes() -> Callable[[Array], Array]:
            return once(
                folder / "axes",
                lambda: self._subject.axes([self._features(each.path)[2] for each in fitted]),
            )

        def project(recordings: Sequence[Recording]) -> list[tuple[float, int, Array]]:
            features = (self._features(each.path) for each in recordings)
            return [
                (seconds, rate, axes()(rows).astype(np.float16)) for seconds, rate, rows in features
            ]

        def clips(recordings: Sequence[Recording]) -> list[Clip]:
            stored = once(
                folder / _digest(each.path for each in recordings), lambda: project(recordings)
            )
            return [
                Clip(recording, seconds, rate, vectors.astype(np.float32))
                for recording, (seconds, rate, vectors) in zip(recordings, stored, strict=True)
            ]

        return clips

    def _features(self, path: Path) -> tuple[float, int, Array]:
        def compute() -> tuple[float, int, Array]:
            samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
            return len(samples) / rate, rate, self._extractor(rate)(samples.mean(axis=1))

        return once(self._folder / "features" / _digest([path]), compute)


def once(path: Path, compute: Callable[[], _T]) -> _T:
    """Return what is kept at `path`, and compute it first if nothing is."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        (partial_file := path.with_suffix(".partial")).write_bytes(pickle.dumps(compute()))
        partial_file.replace(path)
    value: _T = pickle.loads(path.read_bytes())
    return value


def keeping_networks(folder: Path, package: str) -> AbstractContextManager[object]:
    """Let the timing in `package` train only once on the same passages with one seed."""
    training = import_module(f"{package}.network_training")
    train_network = training.train_network

    def train(passages: Sequence[tuple[Any, Any]], classes: int, *settings: int) -> Any:
        content = [
            (passage.levels[::50].round(1).tobytes(), passage.core, truth.rows().tobytes())
            for passage, truth in passages
        ]
        state = once(
            folder / _digest([*content, classes, *settings]),
            lambda: train_network(passages, classes, *settings).state_dict(),
        )
        network = training.TimingNetwork(classes)
        network.load_state_dict(state)
        return network.eval()

    return patch.object(training, "train_network", train)


def _digest(items: Iterable[object]) -> str:
    return hashlib.sha256("\0".join(map(str, items)).encode()).hexdigest()[:20]
