"""What `birdnet-2.4` takes for a window, against the plug-in examples/birdnet.py.

    OMP_NUM_THREADS=1 python benchmarks/birdnet_speed.py audio-model.tflite

Both embed the same minute of noise, with a window every second, and take turns.
"""

import argparse
import time
from pathlib import Path

import numpy as np

from overlays import study_with
from weaksound.core.registry import resolve
from weaksound.features.kinds import make_extractor

RATE, SECONDS, ROUNDS = 48_000, 60, 5


def main() -> None:
    """Print the median CPU time of each side, and their ratio."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weights")
    weights = parser.parse_args().weights
    overlay = {
        "plugins": [str(Path(__file__).parents[1] / "examples/birdnet.py")],
        "pretrained": {"encoder": "birdnet-2.4", "weights": weights, "hop": 1},
    }
    study, rate = study_with(overlay), {"sample_rate": RATE}
    (kind,) = study.feature_kinds("pretrained", whole_recordings=True)
    fetch = study.kind_of(kind).fetch
    assert fetch is not None
    network = resolve(fetch)(**study.feature_forms[kind].options)
    extractors = (
        make_extractor({"kind": "birdnet", "weights": weights} | rate),
        make_extractor(study.feature_spec(kind) | rate, network),
    )
    noise = 0.1 * np.random.default_rng(0).standard_normal(SECONDS * RATE, np.float32)
    milliseconds = np.zeros((ROUNDS, len(extractors)))
    for turn, side in np.ndindex(milliseconds.shape):
        start = time.process_time()
        windows = len(extractors[side](noise))
        milliseconds[turn, side] = 1000 * (time.process_time() - start) / windows
    plugin, named = np.median(milliseconds, axis=0)
    print(f"{plugin / named:.2f} times as fast: {named:.0f} ms a window, against {plugin:.0f}")


if __name__ == "__main__":
    main()
