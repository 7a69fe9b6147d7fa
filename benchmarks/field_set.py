"""Models on long recordings of mixed scenes, through the documented commands alone.

    python benchmarks/field_set.py ESC10 DCASE2016 SCRATCH --seeds 21 31 32 --scenes

Each seed's set is mixed as make_field_set.py does, and deleted afterwards. A detection counts for
a recall or a precision if it overlaps an event of its class.
"""

import argparse
import io
import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from field import events_near, read_events, summarise, weaksound
from field_sounds import SECONDS, Sources
from make_field_set import make_field_set

Figures = dict[str, float | None]


class Trained:
    """A model that was trained on the recordings/ and the table of tags in one folder."""

    def __init__(self, folder: Path, model: str, tags: str, *, report: bool = False) -> None:
        corpora = {"field": {"source": "recordings", "tags": tags}}
        overlay = {"corpus": "field", "corpora": corpora, "models": model}
        (folder / "field.yaml").write_text(json.dumps(overlay))
        self.folder, target = folder, f"results/field/final/{model}.h5"
        self.file = str(folder / target)
        how = "-q", "all", "--cores", "1", "--configfile", "field.yaml"
        _, self.seconds = weaksound(folder, "run", *([] if report else [target]), *how)

    def events(self, audio: Path, *options: str) -> pd.DataFrame:
        """Return what it finds in a folder, in the columns of a DCASE table."""
        printed, _ = weaksound(audio, "predict", self.file, ".", "--events", *options)
        columns = ["filename", "onset", "offset", "event_label"]
        return pd.read_csv(io.StringIO(printed), sep="\t", names=columns)


def overlapping(events: pd.DataFrame, others: pd.DataFrame, *keys: str) -> float:
    """Return the share of `events` that overlap one of `others` with the same `keys`."""
    pairs = events.reset_index().merge(others, on=list(keys), suffixes=("", "_other"))
    hits = pairs.query("onset < offset_other and onset_other < offset")
    return float(hits["index"].nunique() / max(len(events), 1))


def centred_f1(found: pd.DataFrame, truth: pd.DataFrame) -> float:
    """Count a detection if it is centred near an event of its class that no other has claimed."""
    claimed: set[int] = set()
    for name, onset, offset, label in found.itertuples(index=False):
        claimed |= set(
            events_near(truth, name, label, (onset + offset) / 2).difference(claimed)[:1]
        )
    return 2 * len(claimed) / (len(found) + len(truth))


def worst_f1_in_seconds(found: pd.DataFrame, truth: pd.DataFrame, labels: list[str]) -> float:
    """Return the least, over `labels`, of the F1 of the tenths of a second that are covered."""

    def covered(events: pd.DataFrame, label: str) -> set[tuple[str, int]]:
        own = events[events["event_label"] == label].itertuples(index=False)
        return {
            (name, t) for name, on, off, _ in own for t in range(round(10 * on), round(10 * off))
        }

    pairs = [(covered(found, label), covered(truth, label)) for label in labels]
    return min(2 * len(own & true) / (len(own) + len(true)) for own, true in pairs)


def share_pointed_at(suspects: pd.DataFrame, truth: pd.DataFrame) -> float | None:
    """Return the share of true suspects whose time is within a second of the sound."""
    present = set(zip(truth["filename"], truth["event_label"], strict=True))
    pointed = [
        len(events_near(truth, name, label, at, within=1)) > 0
        for name, label, at in suspects[["path", "class", "seconds"]].to_numpy()
        if (name, label) in present
    ]
    return float(np.mean(pointed)) if pointed else None


def alarms_per_hour(model: Trained, quiet: Path) -> float:
    """Return the events an hour in recordings that have none."""
    return len(model.events(quiet)) * 3600 / (SECONDS * len(list(quiet.glob("*.wav"))))


def on_sparse_events(model: Trained, folder: Path) -> Figures:
    """Measure it on new/ and quiet/."""
    how = "--truth", "new.tsv", "--json"
    measured = json.loads(weaksound(folder, "evaluate", model.file, "new", *how)[0])
    found, truth = model.events(folder / "new"), read_events(folder / "new.tsv")
    return {name: measured[name] for name in ("clip_map", "event_f1", "psds1", "psds2")} | {
        "classes_with_events": found["event_label"].nunique(),
        "centred_f1": centred_f1(found, truth),
        "false_alarms_per_hour": alarms_per_hour(model, folder / "quiet"),
        "training_cpu_seconds": model.seconds,
    }


def on_hard_scenes(model: Trained, name: str, folder: Path) -> Figures:
    """Measure it on pairs/, chorus/ and unknown/; and train others on narrow/ and steady/."""
    found = {scene: model.events(folder / scene) for scene in ("pairs", "chorus", "unknown")}
    truth = {scene: read_events(folder / f"{scene}.tsv") for scene in (*found, "steady/new")}
    lasting = Trained(folder / "steady", name, "tags.csv").events(folder / "steady/new")
    narrow, keys = Trained(folder / "narrow", name, "tags.csv"), ("filename", "event_label")
    return {
        "pairs_recall": overlapping(truth["pairs"], found["pairs"], *keys),
        "pairs_precision": overlapping(found["pairs"], truth["pairs"], *keys),
        "choruses_found": overlapping(truth["chorus"], found["chorus"], *keys),
        "unknown_sounds_that_fire": overlapping(truth["unknown"], found["unknown"], "filename"),
        "steady_f1": worst_f1_in_seconds(lasting, truth["steady/new"], ["rain", "engine"]),
        "narrow_false_alarms_per_hour": alarms_per_hour(narrow, folder / "quiet"),
    }


def runs(options: argparse.Namespace) -> Iterator[dict[str, Any]]:
    """Yield the figures of each seed and model."""
    for seed in options.seeds:
        folder = options.scratch.resolve() / f"seed{seed}"
        if not folder.exists():
            make_field_set(Sources(options.esc10, options.dcase2016), folder, seed)
        for name in options.models:
            model = Trained(folder, name, options.tags, report=options.report)
            figures = on_sparse_events(model, folder)
            if options.report:
                suspects = pd.read_csv(folder / "reports/suspects.csv")
                truth = read_events(folder / "recordings.tsv")
                figures["true_suspects_within_a_second"] = share_pointed_at(suspects, truth)
            if options.scenes:
                figures |= on_hard_scenes(model, name, folder)
            yield {"model": name, "seed": seed} | figures
        if not options.keep:
            shutil.rmtree(folder)


def main() -> None:
    """Print each run's figures as JSON, and then their median and range for each model."""
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("esc10", "dcase2016", "scratch"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--models", nargs="+", default=["pretrained", "mil"])
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--tags", default="tags.csv", help="or tags_complete.csv")
    parser.add_argument("--scenes", action="store_true", help="also measure on the hard scenes")
    parser.add_argument("--report", action="store_true", help="also make the tutorial's reports")
    parser.add_argument("--keep", action="store_true", help="keep the sets, for the next run")
    summarise(runs(parser.parse_args()))


if __name__ == "__main__":
    main()
