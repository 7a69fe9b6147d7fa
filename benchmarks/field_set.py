"""A model on long recordings with sparse events, through the documented commands alone.

    python benchmarks/field_set.py FOLDER --model pretrained

FOLDER has recordings/ with tags.csv, and new/, quiet/ and unknown/ to test on. Beside each of
these folders a DCASE table of the same name lists its true events.
"""

import argparse
import io
import json
from pathlib import Path

import numpy as np
import pandas as pd

from field import events_near, read_events, weaksound


def centred_f1(found: pd.DataFrame, truth: pd.DataFrame) -> float:
    """Count a detection if it is centred near an event of its class that no other has claimed."""
    claimed: set[int] = set()
    for path, onset, offset, label in found.itertuples(index=False):
        near = events_near(truth, Path(path).name, label, (onset + offset) / 2)
        claimed |= set(near.difference(claimed)[:1])
    return 2 * len(claimed) / (len(found) + len(truth))


def share_that_fires(found: pd.DataFrame, sounds: pd.DataFrame) -> float:
    """Return the share of `sounds` that a detection of any class overlaps."""
    names = found["path"].map(lambda path: Path(path).name)
    fired = [
        ((names == name) & (found["onset"] <= offset) & (found["offset"] >= onset)).any()
        for name, onset, offset, _ in sounds.itertuples(index=False)
    ]
    return float(np.mean(fired))


def share_pointed_at(suspects: pd.DataFrame, truth: pd.DataFrame) -> float | None:
    """Return the share of true suspects whose time is within a second of the sound."""
    present = set(zip(truth["filename"], truth["event_label"], strict=True))
    pointed = [
        len(events_near(truth, name, label, at, within=1)) > 0
        for name, label, at in suspects[["path", "class", "seconds"]].to_numpy()
        if (name, label) in present
    ]
    return float(np.mean(pointed)) if pointed else None


def main() -> None:
    """Print the figures as JSON."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="pretrained")
    parser.add_argument("--tags", default="tags.csv")
    parser.add_argument("--cores", default="2")
    options = parser.parse_args()
    folder, study = options.folder, f"{options.model}-{Path(options.tags).stem}"
    corpora = {"field": {"source": "recordings", "tags": options.tags}}
    overlay = {"corpus": "field", "corpora": corpora, "study": study, "models": options.model}
    (folder / f"{study}.yaml").write_text(json.dumps(overlay))
    model, reports = f"results/{study}/final/{options.model}.h5", f"results/{study}/reports"
    how = "-q", "all", "--cores", options.cores, "--configfile", f"{study}.yaml"
    _, training = weaksound(folder, "run", f"{reports}/tagging.pdf", *how)

    def events(name: str) -> tuple[pd.DataFrame, float]:
        printed, seconds = weaksound(folder, "predict", model, name, "--events")
        names = ["path", "onset", "offset", "label"]
        return pd.read_csv(io.StringIO(printed), sep="\t", names=names), seconds

    def evaluated(name: str) -> dict[str, float]:
        printed, _ = weaksound(folder, "evaluate", model, name, "--truth", f"{name}.tsv", "--json")
        return dict(json.loads(printed))

    truth = {name: read_events(folder / f"{name}.tsv") for name in ("recordings", "new", "unknown")}
    new, (found, predicting) = evaluated("new"), events("new")
    suspects = pd.read_csv(folder / reports / "suspects.csv")
    figures = {name: new[name] for name in ("clip_map", "segment_f1", "event_f1", "psds")} | {
        "centred_f1": centred_f1(found, truth["new"]),
        "false_alarms_per_hour": evaluated("quiet")["false_alarms_per_hour"],
        "unknown_sounds_that_fire": share_that_fires(events("unknown")[0], truth["unknown"]),
        "true_suspects_within_a_second": share_pointed_at(suspects, truth["recordings"]),
        "training_cpu_seconds": training,
        "predict_times_real_time": new["hours"] * 3600 / predicting,
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
