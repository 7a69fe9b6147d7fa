"""`make bench`: each kernel against a plain implementation, in one run and on one thread.

Writes reports/benchmarks.csv. With --corpus, the segments are mixed from that folder of 44.1 kHz
events; without it, from the synthetic ones.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import librosa
import numpy as np
import pandas as pd
import torch
from torchnmf.nmf import NMFD

from weaksound.clips import Array, Clips
from weaksound.corpus.audio import read_waveform
from weaksound.corpus.discover import find_audio
from weaksound.corpus.synthetic import CLASSES, SAMPLE_RATE, synthesise
from weaksound.features.mel import Mel
from weaksound.models.base import Labelled
from weaksound.models.cnn.batches import pad_with_noise
from weaksound.models.cnn.model import Cnn
from weaksound.models.cnn.network import PaperNetwork
from weaksound.models.nmd.factorisation import Factorisation
from weaksound.models.nmd.packs import pack_clips
from weaksound.models.settings import CnnSettings
from weaksound.models.training import keep_freed_memory
from weaksound.segments.recipes import draw_events, place_events, render
from weaksound.tables import write_table

MEL = Mel(sample_rate=SAMPLE_RATE, bands=40, fmin=300, fmax=18_000, frame_ms=25, hop_ms=10)
Recipe = tuple[list[Array], Array]
Contest = tuple[str, Callable[[], float], Callable[[], float]]
"""What the baseline is, and the seconds that it and our code take for the same work."""


def lrm_nmd(_: list[Recipe]) -> Contest:
    """Three full iterations on 500 segments of 300 frames, with 21 atoms of 40 frames."""
    rng, iterations = np.random.default_rng(0), 3
    data = rng.gamma(1, 1, (500, 300, 40)).astype(np.float32)
    spectrograms = torch.tensor(data).transpose(1, 2).contiguous()
    theirs = NMFD(spectrograms.shape, rank=21, T=40)
    ours = Factorisation(torch.rand(40, 21, 40), norm=1, sparsity=5, label_weight=5)
    packs = list(pack_clips(Clips.of(data), np.ones(1), ours.atoms, rng.random((500, 20)) < 0.25))

    def fit(count: int) -> float:
        return _seconds(lambda: theirs.fit(spectrograms, beta=1, max_iter=count, tol=0))

    return (
        "torchnmf NMFD with KL",
        lambda: fit(1 + iterations) - fit(1),  # less its set-up
        lambda: sum(_seconds(lambda: ours.iterate(packs)) for _ in range(iterations)),
    )


def cnn(recipes: list[Recipe]) -> Contest:
    """Train on 16 segments, in batches of the default size."""
    rng, settings, count = np.random.default_rng(0), CnnSettings(), 16
    train = Labelled(
        Clips.of(MEL(render(*r)) for r in recipes), rng.random((len(recipes), 20)) < 0.25
    )
    trainer = (model := Cnn(settings)).start(train, seed=0)
    network = PaperNetwork(20)
    optimiser = torch.optim.Adam(network.parameters(), settings.learning_rate)
    clips = [model.standardise(clip) for clip in train.clips.head(count)]
    padded = torch.tensor(pad_with_noise(clips, train.clips.lengths.max(), rng))
    targets = torch.tensor(train.labels[:count], dtype=torch.float32)

    def plain() -> None:
        for rows in torch.arange(count).split(settings.batch_size):
            loss = torch.binary_cross_entropy_with_logits(network(padded[rows]), targets[rows])
            optimiser.zero_grad()
            torch.autograd.backward(loss.mean())
            optimiser.step()

    return (
        "plain torch in float32, padded to the longest",
        lambda: _seconds(plain),
        # A longer stretch, because our batches differ in length.
        lambda: _seconds(lambda: trainer.train_until(trainer.seen + 16 * count)) / 16,
    )


def features(recipes: list[Recipe]) -> Contest:
    """Mix 200 segments and compute their mel magnitudes."""

    def plain() -> None:
        for recipe in recipes[:200]:
            librosa.feature.melspectrogram(
                y=render(*recipe),
                sr=SAMPLE_RATE,
                n_fft=MEL.n_fft,
                win_length=MEL.frame,
                hop_length=MEL.hop,
                window="hamming",
                power=1,
                n_mels=40,
                fmin=300,
                fmax=18_000,
            )

    return (
        "mixing plus librosa.feature.melspectrogram",
        lambda: _seconds(plain),
        lambda: _seconds(lambda: [MEL(render(*recipe)) for recipe in recipes[:200]]),
    )


def _recipes(corpus: Path | None) -> list[Recipe]:
    if corpus:
        events = [read_waveform(corpus / path, SAMPLE_RATE) for path in find_audio(corpus)]
    else:
        events = [
            synthesise(name, take).astype(np.float32) for name in CLASSES for take in range(10)
        ]
    lengths, rng = np.array([len(event) for event in events]), np.random.default_rng(0)
    draws = draw_events(np.arange(len(events)), lengths, segments=2000, events=5, rng=rng)
    return [([events[i] for i in row], place_events(lengths[row], 0)) for row in draws]


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main() -> None:
    """Alternate the two sides five times, and compare their median times."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path)
    corpus = parser.parse_args().corpus
    torch.set_num_threads(1)
    keep_freed_memory()  # for both sides
    recipes, rows = _recipes(corpus), []
    for contest in (lrm_nmd, cnn, features):
        baseline, *sides = contest(recipes)
        # Not the minimum: that of a difference of two noisy times is biased.
        theirs, ours = np.median([[side() for side in sides] for _ in range(5)], axis=0)
        events = "none" if contest is lrm_nmd else corpus.name if corpus else "synthetic"
        rows.append((contest.__name__, baseline, theirs / ours, theirs, ours, events))
    columns = ["name", "baseline", "ratio", "baseline_seconds", "seconds", "events"]
    table = pd.DataFrame(rows, columns=columns).round(3)
    write_table(Path("reports/benchmarks.csv"), table)
    print(table.to_string(index=False))


if __name__ == "__main__":
    main()
