"""How many times as fast `weaksound predict` is here as at an earlier commit, on one thread.

    python benchmarks/scoring_speed.py COMMIT AUDIO_FOLDER MODEL.h5 OLD.h5:NEW.h5 ...

Both sides score the same audio, and start-up counts. They open the same model file, or else each
its own of a pair that was trained on one corpus, where the old code cannot open the new file.

With --warm, start-up does not count: two loaded models take turns at `Predictor.events`, file by
file, in float32. That is the rate on a long archive, and a busy machine slows both sides alike.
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
WARM_PROGRAM = """
import sys, time, weaksound
from weaksound.core import devices, short_lived
devices.has_bfloat16 = lambda device: False
short_lived.keep_freed_memory()  # as the commands and the jobs do
model = weaksound.load_model(sys.argv[1])
for line in sys.stdin:
    start = time.process_time()
    events = model.events(line.strip())
    print(time.process_time() - start, len(events), flush=True)
"""

Side = tuple[Path, str]
"""A checkout, and the model that it opens."""


def environment_of(checkout: Path) -> dict[str, str]:
    """Return the variables that run a checkout's code on one thread."""
    return os.environ | {"PYTHONPATH": str(checkout / "workflow"), "OMP_NUM_THREADS": "1"}


def cost(checkout: Path, model: str, arguments: list[str]) -> tuple[float, float]:
    """Return the CPU-seconds and the peak megabytes of one run."""
    command = [sys.executable, "-c", PROGRAM, "predict", model, *arguments]
    process = subprocess.Popen(command, env=environment_of(checkout), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"predict failed with {model} in {checkout}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e3


def compare_commands(sides: list[Side], arguments: list[str], repeats: int) -> str:
    """Run the two sides in turn, and describe their medians."""
    runs = [[cost(checkout, model, arguments) for checkout, model in sides] for _ in range(repeats)]
    (then, then_megabytes), (now, now_megabytes) = np.median(runs, axis=0)
    return f"{speedup(then, now)}, peak memory {then_megabytes:.0f} to {now_megabytes:.0f} MB"


def warm_cost(process: subprocess.Popen[str], file: Path) -> list[float]:
    """Return the CPU-seconds that a running `WARM_PROGRAM` takes for a file, and its events."""
    assert process.stdin is not None
    assert process.stdout is not None
    print(file, file=process.stdin, flush=True)
    seconds, events = process.stdout.readline().split()
    return [float(seconds), int(events)]


def compare_warm(sides: list[Side], files: list[Path], repeats: int) -> str:
    """Give each file to the two sides in turn, and describe the sums of their medians."""
    processes = [
        subprocess.Popen(
            [sys.executable, "-c", WARM_PROGRAM, model],
            env=environment_of(checkout),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        for checkout, model in sides
    ]
    for process in processes:  # the first file also pays for late imports
        warm_cost(process, files[0])
    runs = [
        [[warm_cost(process, file) for process in processes] for file in files]
        for _ in range(repeats)
    ]
    for process in processes:
        process.communicate()
    (then, then_events), (now, now_events) = np.median(runs, axis=0).sum(axis=0)
    return f"{speedup(then, now)}, {then_events:.0f} and {now_events:.0f} events"


def speedup(then: float, now: float) -> str:
    """Describe two times."""
    return f"{then / now:.2f} times as fast ({then:.2f} to {now:.2f} CPU-seconds)"


def main() -> None:
    """Print a line for each model."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("audio")
    parser.add_argument("models", nargs="+")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--events", action="store_true", help="find events, and not only scores")
    parser.add_argument("--warm", action="store_true", help="events, without start-up")
    options = parser.parse_args()
    arguments = [options.audio, *["--events"] * options.events]
    with tempfile.TemporaryDirectory() as earlier:
        archive = subprocess.check_output(["git", "archive", options.commit], cwd=CHECKOUT)
        subprocess.run(["tar", "-x", "-C", earlier], input=archive, check=True)
        for models in options.models:
            old, _, new = models.partition(":")
            sides = [(Path(earlier), old), (CHECKOUT, new or old)]
            if options.warm:
                found = compare_warm(sides, sorted(Path(options.audio).iterdir()), options.repeats)
            else:
                found = compare_commands(sides, arguments, options.repeats)
            print(f"{models}: {found}")


if __name__ == "__main__":
    main()
