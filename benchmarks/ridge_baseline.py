"""BirdNET's embedding with ridge regression, on the folds of a finished study of tags.

    python benchmarks/ridge_baseline.py results/nips audio-model.tflite

A recording is the mean and the maximum of its first and last three seconds' embeddings, and of
every three seconds between. The penalty is chosen within each fold's training recordings.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from field import present, read_events
from weaksound.audio.waveforms import read_waveform
from weaksound.core.plugins import load_plugins
from weaksound.core.tables import read_table
from weaksound.corpus.catalogue import Corpus, locate
from weaksound.corpus.files import CorpusFiles
from weaksound.evaluation.metrics import mean_average_precision
from weaksound.features.kinds import make_extractor
from weaksound.models.shared.ranking import areas_under_roc

RATE, WINDOW = 48_000, 144_000


def main() -> None:
    """Print pooled mAP, AUC and CPU-seconds as JSON. Further folders are scored as a test set."""
    study, weights, *tests = sys.argv[1:]
    load_plugins([Path(__file__).parents[1] / "examples/birdnet.py"])
    birdnet = make_extractor({"kind": "birdnet", "sample_rate": RATE, "weights": weights})
    corpus, start = Corpus.load(CorpusFiles.below(Path(study))), time.process_time()

    def embed(paths: list[Path]) -> np.ndarray:
        rows = []
        for samples in (read_waveform(path, RATE) for path in paths):
            firsts = np.arange(0, len(samples), WINDOW).clip(max=max(0, len(samples) - WINDOW))
            windows = np.stack([birdnet(samples[first : first + WINDOW])[0] for first in firsts])
            rows.append(np.append(windows.mean(axis=0), windows.max(axis=0)))
        return np.stack(rows)

    vectors, labels = embed(locate(corpus.root, corpus.recordings)), corpus.label_matrix()
    ridge, scores = (
        make_pipeline(StandardScaler(), RidgeCV(np.logspace(1, 5, 9))),
        np.zeros(labels.shape),
    )
    for split in sorted(Path(study).glob("splits/fold*.csv")):
        held = read_table(split)["set"].eq("test").to_numpy()
        scores[held] = ridge.fit(vectors[~held], labels[~held]).predict(vectors[held])
    figures = {
        "clip_map": mean_average_precision(labels, scores),
        "auc": np.nanmean(areas_under_roc(labels, scores)),
        "accuracy": None
        if corpus.tagged
        else np.mean(scores.argmax(axis=1) == labels.argmax(axis=1)),
        "cpu_seconds": time.process_time() - start,
    }
    for folder in map(Path, tests):
        files = sorted(folder.glob("*.wav"))
        truth = present(
            read_events(folder.with_suffix(".tsv")), [f.name for f in files], corpus.classes
        )
        figures[folder.name] = mean_average_precision(
            truth, ridge.fit(vectors, labels).predict(embed(files))
        )
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
