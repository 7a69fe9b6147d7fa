"""A detector from a folder of short clips for each class, as BirdNET's users have them.

    python benchmarks/folder_per_class.py FIELD_SET… --scratch SCRATCH

Each set is one of make_field_set.py. Its training recordings are cut into clips of three seconds:
around each event, and as many of background as an average class has.
"""

import argparse
import json
from pathlib import Path

import numpy as np

from field import events_near, read_events, summarise, weaksound
from field_sounds import SECONDS
from weaksound.audio.wav_writing import write_wav
from weaksound.audio.waveforms import read_excerpts

CLIP_SECONDS = 3


def write_clips(field_set: Path, folder: Path) -> None:
    """Cut them."""
    truth, rng = read_events(field_set / "recordings.tsv"), np.random.default_rng(0)
    clips = [(name, (on + off) / 2, label) for name, on, off, label in truth.to_numpy()]
    classes = set(truth["event_label"])
    while len(clips) < len(truth) + len(truth) / len(classes):
        name, at = rng.choice(truth["filename"]), rng.uniform(0, SECONDS - CLIP_SECONDS)
        if not any(len(events_near(truth, name, label, at, CLIP_SECONDS)) for label in classes):
            clips.append((name, at, "background"))
    for number, (name, at, label) in enumerate(clips):
        span = max(0, at - CLIP_SECONDS / 2) + np.array([[0, CLIP_SECONDS]])
        (samples,), rate = read_excerpts(field_set / "recordings" / name, span)
        (folder / label).mkdir(parents=True, exist_ok=True)
        write_wav(folder / label / f"{number}.wav", samples, rate, "FLOAT")


def measure(field_set: Path, scratch: Path, model: str) -> dict[str, float]:
    """Train on the clips, and test on new/ and quiet/."""
    write_clips(field_set, scratch / "sorted")
    overlay = {"corpus": "sorted", "corpora": {"sorted": {"source": "sorted"}}}
    (scratch / "sorted.yaml").write_text(json.dumps(overlay))
    file = f"results/sorted/final/{model}.h5"
    weaksound(scratch, "run", file, "-q", "all", "--cores", "1", "--configfile", "sorted.yaml")
    truth = "--truth", str(field_set / "new.tsv"), "--json"
    figures = json.loads(weaksound(scratch, "evaluate", file, str(field_set / "new"), *truth)[0])
    alarms = weaksound(scratch, "predict", file, str(field_set / "quiet"), "--events")[0]
    return {"clip_map": figures["clip_map"], "events_in_quiet": len(alarms.splitlines())}


def main() -> None:
    """Print each set's figures as JSON, and then their median and range."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("field_sets", nargs="+", type=lambda path: Path(path).resolve())
    parser.add_argument("--scratch", type=Path, required=True)
    parser.add_argument("--model", default="pretrained")
    options = parser.parse_args()
    summarise(
        {"model": options.model, "seed": own.name}
        | measure(own, options.scratch / own.name, options.model)
        for own in options.field_sets
    )


if __name__ == "__main__":
    main()
