"""Time and peak memory of LRM-NMD at a given size, on random segments of 600 frames.

python benchmarks/nmd_scaling.py 10000
"""

import resource
import sys
import time

import numpy as np

from weaksound.core.clips import Clips
from weaksound.core.short_lived import keep_freed_memory
from weaksound.models.base import Labelled, TrainingData
from weaksound.models.lrm_nmd.model import LrmNmd
from weaksound.models.lrm_nmd.spec import LrmNmdSettings

FRAMES, CLASSES, ITERATIONS = 600, 20, 5


def main() -> None:
    """Fit for a few iterations, and print the cost."""
    count, rng = int(sys.argv[1]), np.random.default_rng(0)
    keep_freed_memory()
    clips = Clips(rng.random((count * FRAMES, 40), np.float32), np.arange(count + 1) * FRAMES)
    train = Labelled(clips, rng.random((count, CLASSES)) < 0.25)
    start = time.perf_counter()
    model = LrmNmd(LrmNmdSettings(iterations=ITERATIONS))
    model.fit(TrainingData(train, train.head(1), clips.head(CLASSES)), seed=0)
    seconds = time.perf_counter() - start
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3  # kilobytes on Linux
    print(f"{count} segments, {ITERATIONS} iterations: {seconds:.1f} s, peak {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
