"""How many site-days a listener who errs once in ten confirms, rightly and wrongly.

    python benchmarks/presence.py seasons/1 seasons/2 --set '{pretrained: {encoder: birdnet-2.4}}'

Each folder has season/, exemplars/ and season.tsv, which lists the true events in DCASE's layout.
The listener answers the search's questions and then those of presence, ten a class before each run
of the pipeline. A folder keeps its vectors, under the name of --study.
"""

import argparse
import os
import shutil
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from overlays import study_with
from weaksound.core.logs import silenced
from weaksound.core.tables import read_table
from weaksound.labels.label import VERDICT_SECONDS
from weaksound.study.graph import jobs_behind

ANSWERS_A_ROUND, MOST_ANSWERS, WRONG_SHARE = 10, 150, 0.1
VERDICTS = Path("verdicts.csv")


def report(overlay: dict[str, Any], name: str) -> pd.DataFrame:
    """Bring a table up to date, and return it."""
    study = study_with(overlay)
    for job in jobs_behind(study, [table := study.folder / "reports" / name]):
        if not job.is_current():
            job.execute()
    return read_table(table)


def listen(overlay: dict[str, Any], truth: pd.DataFrame, searching: int, seed: int) -> int:
    """Answer until nothing is left to ask, and return how many answers that took."""
    rng, given = np.random.default_rng(seed), Counter[str]()
    VERDICTS.write_text("filename,class,seconds,present\n")
    for round_number in range(MOST_ANSWERS):
        is_searching = round_number * ANSWERS_A_ROUND < searching
        asked = report(overlay, "questions.csv" if is_searching else "presence_questions.csv")
        rows = []
        for path, label, seconds in asked.groupby("class").head(ANSWERS_A_ROUND).to_numpy():
            if given[label] < MOST_ANSWERS:
                given[label] += 1
                events = truth[(truth["filename"] == path) & (truth["event_label"] == label)]
                gaps = np.maximum(events["onset"] - seconds, seconds - events["offset"])
                says_yes = (gaps <= VERDICT_SECONDS).any() != (rng.random() < WRONG_SHARE)
                rows.append(f"{path},{label},{seconds},{says_yes}\n")
        if not rows:
            break
        with VERDICTS.open("a") as file:
            file.writelines(rows)
    return given.total()


def measure(overlay: dict[str, Any], searching: int, seed: int) -> dict[str, float]:
    """Return the figures of the season in the working folder."""
    truth = pd.read_csv("season.tsv", sep="\t")
    shutil.rmtree(Path("results", overlay["study"], "answers"), ignore_errors=True)
    answers = listen(overlay, truth, searching, seed)
    files = report(overlay, "files.csv").merge(truth, left_on="path", right_on="filename")
    sung = set(zip(files["event_label"], files["site"], files["time"].str[:10], strict=True))
    presence = report(overlay, "presence.csv")
    is_true = np.array(
        [tuple(day) in sung for day in presence[["class", "site", "day"]].to_numpy()]
    )
    is_confirmed = (presence["status"] == "confirmed").to_numpy()
    return {
        "true": is_true.sum(),
        "true, confirmed": is_confirmed[is_true].sum(),
        "empty": (~is_true).sum(),
        "empty, confirmed": is_confirmed[~is_true].sum(),
        "unchecked": (presence["status"] == "unchecked").sum(),
        "answers": answers,
    }


def main() -> None:
    """Print a line for each season, and the shares over all."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seasons", type=Path, nargs="+")
    parser.add_argument(
        "--searching", type=int, default=30, help="answers a class, before presence"
    )
    parser.add_argument("--study", default="default")
    parser.add_argument("--set", default="{}", metavar="YAML", help="further settings")
    options = parser.parse_args()
    entry = {"archive": "season", "exemplars": "exemplars", "verdicts": str(VERDICTS)}
    overlay = {"corpus": "season", "study": options.study, "corpora": {"season": entry}}
    overlay |= {"review": {"questions": 50}} | yaml.safe_load(options.set)
    figures = []
    for seed, folder in enumerate([folder.absolute() for folder in options.seasons]):
        os.chdir(folder)
        with silenced():
            figures.append(measure(overlay, options.searching, seed))
        print(folder.name, {name: int(value) for name, value in figures[-1].items()}, flush=True)
    table = pd.DataFrame(figures)
    for kind, worst in (("true", "min"), ("empty", "max")):
        shares = table[f"{kind}, confirmed"] / table[kind]
        pooled = table[f"{kind}, confirmed"].sum() / table[kind].sum()
        spread = f"median {shares.median():.1%}, worst {shares.agg(worst):.1%}"
        print(f"{kind}: {pooled:.1%} of all; {spread}")


if __name__ == "__main__":
    main()
