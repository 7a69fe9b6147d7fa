"""A model on long recordings with sparse events, through the documented commands alone.

    python benchmarks/field_set.py FOLDER --model pretrained

FOLDER has recordings/ with tags.csv, and new/, quiet/ and unknown/ to test on. Beside each of
these folders a DCASE table of the same name lists its true events.
"""

import argparse
import io
import json
from pathlib import Path

import pandas as pd

from field import events_near, read_events, weaksound


def centred_f1(found: pd.DataFrame, truth: pd.DataFrame) -> float:
    """Count a detection if it is centred near an event of its class that no other has claimed."""
    claimed: set[int] = set()
    for path, onset, offset, label in found.itertuples(index=False):
        near = events_near(truth, Path(path).name, label, (onset + offset) / 2)
        claimed |= set(near.difference(claimed)[:1])
    return 2 * len(claimed) / (len(found) + len(truth))


def main() -> None:
    """Print the figures as JSON."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="pretrained")
    parser.add_argument("--tags", default="tags.csv")
    parser.add_argument("--cores", default="2")
    options = parser.parse_args()
    folder, study = options.folder, f"{options.model}-{Path(options.tags).stem}"
    entry = {"source": "recordings", "tags": options.tags}
    overlay = {
        "corpus": "field",
        "corpora": {"field": entry},
        "study": study,
        "models": options.model,
    }
    (folder / f"{study}.yaml").write_text(json.dumps(overlay))
    model, reports = f"results/{study}/final/{options.model}.h5", f"results/{study}/reports"
    run = (
        "run",
        f"{reports}/tagging.pdf",
        "-q",
        "all",
        "--cores",
        options.cores,
        "--configfile",
        f"{study}.yaml",
    )
    _, training = weaksound(folder, *run)

    def events(name: str) -> tuple[pd.DataFrame, float]:
        printed, seconds = weaksound(folder, "predict", model, name, "--events")
        names = ["path", "onset", "offset", "label"]
        return pd.read_csv(io.StringIO(printed), sep="\t", names=names), seconds

    def evaluated(name: str) -> dict[str, float]:
        printed, _ = weaksound(folder, "evaluate", model, name, "--truth", f"{name}.tsv", "--json")
        return dict(json.loads(printed))

    new, (found, predicting), (strays, _) = evaluated("new"), events("new"), events("unknown")
    others = read_events(folder / "unknown.tsv").merge(
        strays.assign(filename=strays["path"].map(lambda path: Path(path).name)),
        on="filename",
        how="left",
        suffixes=("", "_found"),
    )
    others["hit"] = (others["onset_found"] <= others["offset"]) & (
        others["onset"] <= others["offset_found"]
    )
    known, suspects = (
        read_events(folder / "recordings.tsv"),
        pd.read_csv(folder / reports / "suspects.csv"),
    )
    true = suspects.merge(
        known[["filename", "event_label"]].drop_duplicates(),
        left_on=["path", "class"],
        right_on=["filename", "event_label"],
    )
    pointed = [
        len(events_near(known, name, label, at, within=1)) > 0
        for name, label, at in true[["path", "class", "seconds"]].to_numpy()
    ]
    figures = {name: new[name] for name in ("clip_map", "segment_f1", "event_f1", "psds")} | {
        "centred_f1": centred_f1(found, read_events(folder / "new.tsv")),
        "false_alarms_per_hour": evaluated("quiet")["false_alarms_per_hour"],
        "unknown_sounds_that_fire": others.groupby(["filename", "onset"])["hit"].any().mean(),
        "true_suspects": len(pointed),
        "true_suspects_within_a_second": sum(pointed) / len(pointed) if pointed else None,
        "training_cpu_seconds": training,
        "predict_times_real_time": new["hours"] * 3600 / predicting,
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
