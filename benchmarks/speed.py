"""`make bench`: our code against a plain implementation, in one run and on one thread.

Writes reports/benchmarks.csv. `ratio` is end to end. Where we also do less, `equal_work_ratio`
has both sides do the same. With --corpus, the segments are mixed from that folder of 44.1 kHz
events named <class><number>.wav; without it, from the synthetic ones.
"""

import argparse
import string
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import librosa
import numpy as np
import pandas as pd
import torch
from librosa.filters import mel as mel_filters
from torchnmf.nmf import NMFD

from plain_cnn import TARGET, PlainTrainer, seconds_to_accuracy
from weaksound.audio.discover import find_audio
from weaksound.audio.waveforms import read_waveform
from weaksound.core.clips import Array, Clips
from weaksound.core.short_lived import keep_freed_memory
from weaksound.core.tables import write_table
from weaksound.corpus.synthetic import CLASSES, SAMPLE_RATE, synthesise
from weaksound.features.mel.extractor import Mel
from weaksound.models.base import Labelled
from weaksound.models.cnn.inputs import Inputs
from weaksound.models.cnn.model import Cnn
from weaksound.models.cnn.spec import CnnSettings
from weaksound.models.cnn.trainer import Trainer
from weaksound.models.lrm_nmd.factorisation import Factorisation
from weaksound.models.lrm_nmd.model import _MOMENTUM
from weaksound.models.lrm_nmd.packs import pack_clips
from weaksound.models.torch_support import without_denormals
from weaksound.paper.mixing.layouts import draw_events, place_events, render

MEL = Mel(sample_rate=SAMPLE_RATE, bands=40, fmin=300, fmax=18_000, frame_ms=25, hop_ms=10)
Timer = Callable[[], float]


class Events(NamedTuple):
    """Isolated recordings, and their (recordings, classes) labels."""

    waveforms: list[Array]
    labels: Array

    def recipes(self, count: int, overlap: int) -> list[tuple[Array, Array]]:
        """Return the rows and onsets of segments, mixed from every other recording."""
        lengths, rng = np.array(list(map(len, self.waveforms))), np.random.default_rng(0)
        draws = draw_events(
            np.arange(0, len(lengths), 2), lengths, segments=count, events=5, rng=rng
        )
        return [(rows, place_events(lengths[rows], overlap)) for rows in draws]

    def mix(self, rows: Array, onsets: Array) -> Array:
        """Return one segment's waveform."""
        return render([self.waveforms[row] for row in rows], onsets)

    def segments(self, overlap: int) -> Labelled:
        """Return 2,000 segments with all of their labels."""
        recipes = self.recipes(2000, overlap)
        labels = np.stack([self.labels[rows].any(axis=0) for rows, _ in recipes])
        return Labelled(Clips.of(MEL(self.mix(*recipe)) for recipe in recipes), labels)


class Contest(NamedTuple):
    """What the baseline is, and the seconds that each side takes."""

    baseline: str
    end_to_end: tuple[Timer, Timer]
    equal_work: tuple[Timer, Timer] | None = None
    rounds: int = 5


def lrm_nmd(_: Events) -> Contest:
    """Three full iterations on 500 segments of 300 frames, with 21 atoms of 40 frames."""
    rng, iterations = np.random.default_rng(0), 3
    data = rng.gamma(1, 1, (500, 300, 40)).astype(np.float32)
    spectrograms = torch.tensor(data).transpose(1, 2).contiguous()
    theirs = NMFD(spectrograms.shape, rank=21, T=40)
    ours = Factorisation(torch.rand(40, 21, 40), norm=1, sparsity=5, label_weight=5)
    packs = list(pack_clips(Clips.of(data), np.ones(1), ours.atoms, rng.random((500, 20)) < 0.25))

    def fit(count: int) -> float:
        return _seconds(lambda: theirs.fit(spectrograms, beta=1, max_iter=count, tol=0))

    def plain() -> float:
        return (fit(1 + iterations) - fit(1)) / iterations  # less its set-up

    def with_second_ratio() -> None:
        ours.iterate(packs, _MOMENTUM)
        for pack in packs:
            ours._ratio(pack, ours._blocks.signal_spectra(pack.activations))

    return Contest(
        "torchnmf NMFD with KL",
        (plain, lambda: _seconds(lambda: ours.iterate(packs, _MOMENTUM), iterations)),
        (plain, lambda: _seconds(with_second_ratio, iterations)),
    )


def cnn(events: Events) -> Contest:
    """Time per segment of training, in batches of the default size."""
    train, model = events.segments(overlap=0), Cnn(CnnSettings())
    ours = model.start(train, seed=0)
    inputs = Inputs(model.settings, model.weights)
    longest, similar = (PlainTrainer(train, inputs, by_length=b) for b in (False, True))

    def timer(trainer: PlainTrainer | Trainer, count: int) -> Timer:
        return lambda: _seconds(lambda: trainer.train_until(trainer.seen + count)) / count

    # Batches of similar length differ from each other, so those sides take more of them.
    return Contest(
        "plain torch in float32, padded to the longest",
        (timer(longest, 16), timer(ours, 128)),
        (timer(similar, 64), timer(ours, 128)),
    )


def cnn_to_accuracy(events: Events) -> Contest:
    """Train at half overlap until the recordings that are in no segment are classified well."""
    train = events.segments(overlap=50)
    isolated = Labelled(Clips.of(map(MEL, events.waveforms[1::2])), events.labels[1::2])
    return Contest(
        f"plain torch, with Glorot weights and no averaging, to {TARGET}% on validation recordings",
        (
            lambda: seconds_to_accuracy(train, isolated, ours=False),
            lambda: seconds_to_accuracy(train, isolated, ours=True),
        ),
        rounds=1,
    )


def features(events: Events) -> Contest:
    """Mix 200 segments and compute their mel magnitudes."""
    recipes = events.recipes(200, overlap=0)
    filters = mel_filters(sr=SAMPLE_RATE, n_fft=MEL.n_fft, n_mels=40, fmin=300, fmax=18_000)

    def plain(waveform: Array) -> Array:
        spectra = librosa.stft(
            waveform, n_fft=MEL.n_fft, win_length=MEL.frame, hop_length=MEL.hop, window="hamming"
        )
        return np.asarray(filters @ np.abs(spectra))

    def timer(extract: Callable[[Array], Array]) -> Timer:
        return lambda: _seconds(lambda: [extract(events.mix(*recipe)) for recipe in recipes])

    return Contest("mixing, librosa.stft and a filter bank built once", (timer(plain), timer(MEL)))


def _events(corpus: Path | None) -> Events:
    if corpus:
        paths = find_audio(corpus)
        names = [Path(path).stem.rstrip(string.digits) for path in paths]
        waveforms = [read_waveform(corpus / path, SAMPLE_RATE) for path in paths]
    else:
        takes = [(name, take) for name in CLASSES for take in range(10)]
        names = [name for name, _ in takes]
        waveforms = [synthesise(*take).astype(np.float32) for take in takes]
    return Events(waveforms, pd.get_dummies(names).to_numpy())


def _seconds(work: Callable[[], object], times: int = 1) -> float:
    start = time.perf_counter()
    for _ in range(times):
        work()
    return (time.perf_counter() - start) / times


def _medians(sides: tuple[Timer, Timer], rounds: int) -> Array:
    # Not the minimum: that of a difference of two noisy times is biased.
    return np.asarray(np.median([[side() for side in sides] for _ in range(rounds)], axis=0))


@without_denormals()
def main() -> None:
    """Alternate the two sides of each contest, and compare their median times."""
    contests = {own.__name__: own for own in (lrm_nmd, cnn, features, cnn_to_accuracy)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path)
    parser.add_argument("--only", nargs="+", choices=contests, default=list(contests))
    options = parser.parse_args()
    torch.set_num_threads(1)
    keep_freed_memory()  # for both sides
    events, rows = _events(options.corpus), []
    for name in options.only:
        contest = contests[name](events)
        theirs, ours = _medians(contest.end_to_end, contest.rounds)
        equal = _medians(contest.equal_work, contest.rounds) if contest.equal_work else None
        corpus = options.corpus.name if options.corpus else "synthetic"
        rows.append(
            {
                "name": name,
                "baseline": contest.baseline,
                "ratio": theirs / ours,
                "equal_work_ratio": np.nan if equal is None else equal[0] / equal[1],
                "baseline_seconds": theirs,
                "seconds": ours,
                "events": "none" if name == "lrm_nmd" else corpus,
            }
        )
    table = pd.DataFrame(rows).round(3)
    write_table(Path("reports/benchmarks.csv"), table)
    print(table.to_string(index=False))


if __name__ == "__main__":
    main()
