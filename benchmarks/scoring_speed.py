"""How many times as fast `weaksound predict` is here as at an earlier commit, on one thread.

    python benchmarks/scoring_speed.py COMMIT AUDIO_FOLDER MODEL.h5 OLD.h5:NEW.h5 ...

Both sides score the same audio, and start-up counts. They open the same model file, or else each
its own of a pair that was trained on one corpus, where the old code cannot open the new file.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

CHECKOUT = Path(__file__).resolve().parents[1]
PROGRAM = "import sys; from weaksound.cli.main import main; sys.exit(main())"


def cost(checkout: Path, model: str, arguments: list[str]) -> tuple[float, float]:
    """Return the CPU-seconds and the peak megabytes of one run."""
    command = [sys.executable, "-c", PROGRAM, "predict", model, *arguments]
    environment = os.environ | {"PYTHONPATH": str(checkout / "workflow"), "OMP_NUM_THREADS": "1"}
    process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"predict failed with {model} in {checkout}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e3


def main() -> None:
    """Run the two sides in turn, and print their medians."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("audio")
    parser.add_argument("models", nargs="+")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--events", action="store_true", help="find events, and not only scores")
    options = parser.parse_args()
    arguments = [options.audio, *["--events"] * options.events]
    with tempfile.TemporaryDirectory() as earlier:
        archive = subprocess.check_output(["git", "archive", options.commit], cwd=CHECKOUT)
        subprocess.run(["tar", "-x", "-C", earlier], input=archive, check=True)
        for models in options.models:
            old, _, new = models.partition(":")
            runs = [
                [cost(Path(earlier), old, arguments), cost(CHECKOUT, new or old, arguments)]
                for _ in range(options.repeats)
            ]
            (then, then_megabytes), (now, now_megabytes) = np.median(runs, axis=0)
            print(
                f"{models}: {then / now:.2f} times as fast ({then:.2f} to {now:.2f} CPU-seconds), "
                f"peak memory {then_megabytes:.0f} to {now_megabytes:.0f} MB"
            )


if __name__ == "__main__":
    main()
