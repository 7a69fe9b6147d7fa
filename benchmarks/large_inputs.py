"""Time to index 10,000 recordings, and peak memory to predict on an hour of audio.

python benchmarks/large_inputs.py scratch/ MODEL.h5...
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import soundfile

from weaksound.corpus.indexing import index
from weaksound.corpus.settings import CorpusSettings

RATE, CLIPS, CLIP_SECONDS = 48_000, 10_000, 5


def main() -> None:
    """Write noise as 16-bit WAV files below the scratch folder, and measure."""
    scratch, *models = map(Path, sys.argv[1:])
    rng = np.random.default_rng(0)
    noise = rng.integers(-3000, 3000, (60 * RATE, 2), dtype=np.int16)
    for number in range(CLIPS):
        (folder := scratch / f"corpus/{number % 20}").mkdir(parents=True, exist_ok=True)
        # All are of one length, which is the hard case for the search. One in twenty is a copy.
        if number % 20 != 1:
            clip = rng.integers(-3000, 3000, CLIP_SECONDS * RATE, dtype=np.int16)
        soundfile.write(folder / f"{number}.wav", clip // (100 if number % 20 == 1 else 1), RATE)
    start, entry = time.perf_counter(), CorpusSettings(source="corpus")
    index(
        "large",
        entry,
        scratch / "corpus",
        audio=scratch / "audio.csv",
        marks=scratch / "marks.h5",
        recording_minutes=1,
        threads=2,
    )
    print(f"indexed {CLIPS} clips of {CLIP_SECONDS} s in {time.perf_counter() - start:.0f} s")

    with soundfile.SoundFile(hour := scratch / "hour.wav", "w", RATE, channels=2) as file:
        for _ in range(60):
            file.write(noise)
    for model in models:
        command = Path(sys.executable).with_name("weaksound"), "predict", model, hour, "--events"
        start, process = time.perf_counter(), subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, megabytes = time.perf_counter() - start, usage.ru_maxrss / 1e3
        print(f"{model}: status {status}, {seconds:.0f} s, peak {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
