"""How often an audit's intervals hold the truth, in a simulation that answers from the true events.

    python benchmarks/audit.py ARCHIVE TRUTH.tsv SCRATCH MODEL [RETRAINED]

Each audit draws another sample of MODEL's survey, and answers its first questions. RETRAINED is
then judged by the same answers. The true precision is the share of the detections that overlap an
event of their class, and the true recall the share of the events that such a detection overlaps.
"""

import argparse
import json
import os
from dataclasses import replace
from pathlib import Path

import pandas as pd
import yaml
from snakemake.utils import update_config

from field import events_near, overlapping, read_events, weaksound
from weaksound.cli.run import WORKFLOW_ROOT
from weaksound.core.logs import silenced
from weaksound.labels.label import Label
from weaksound.listening.audit.page import open_questions
from weaksound.listening.audit.sample import Sample
from weaksound.models.stored import read_decoder
from weaksound.study.archive import batches
from weaksound.study.loading import load_settings
from weaksound.study.steps import pages


class Survey:
    """One model's survey of the archive, in the working directory."""

    def __init__(self, name: str, model: Path, archive: Path, truth: pd.DataFrame) -> None:
        corpora = {name: {"archive": str(archive)}}
        overlay = {"corpus": name, "corpora": corpora, "survey": {"model": str(model)}}
        Path("audit.yaml").write_text(json.dumps(overlay))
        how = "-q", "all", "--cores", "1", "--configfile", "audit.yaml"
        weaksound(Path(), "run", "reports/detections.csv", *how)
        update_config(
            config := yaml.safe_load((WORKFLOW_ROOT / "config.yaml").read_text()), overlay
        )
        self._study, self.classes = load_settings(config), read_decoder(model).classes
        names = {"path": "filename", "class": "event_label"}
        found = pd.read_csv("reports/detections.csv").rename(columns=names)
        self.true = pd.DataFrame(index=self.classes, columns=["precision", "recall"], dtype=float)
        for label in self.classes:
            own, events = (table[table["event_label"] == label] for table in (found, truth))
            self.true.loc[label] = (
                overlapping(own, events, "filename"),
                overlapping(events, own, "filename"),
            )

    def draw(self, seed: int) -> Sample:
        """Draw the sample that a study with this seed would."""
        jobs = [pages.draw_audit(self._study, batch) for batch in batches(self._study)]
        for job in jobs:
            replace(job, arguments=job.arguments | {"seed": seed}).execute()
        return Sample.load([job.products[0] for job in jobs], len(self.classes))

    def judge(self, answers: list[Label]) -> pd.DataFrame:
        """Return, per class, whether each interval holds its true value, and how wide it is."""
        job = pages.tabulate_audit(self._study)
        with silenced():
            job.execute(answers=replace(job.options["answers"], labels=answers))
        figures, outcome = pd.read_csv(job.products[0], index_col="class"), {}
        for name in self.true:
            low, high = figures[f"{name}_low"], figures[f"{name}_high"]
            outcome[f"{name}_held"] = self.true[name].between(low, high)
            outcome[f"{name}_width"] = high - low
        return pd.DataFrame(outcome).assign(answers=figures["answers"])


def main() -> None:
    """Print each model's true figures, and the means over the audits."""
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("archive", "truth", "scratch"):
        parser.add_argument(name, type=lambda path: Path(path).resolve())
    parser.add_argument("models", nargs="+", type=lambda path: Path(path).resolve())
    parser.add_argument("--audits", type=int, default=100)
    parser.add_argument("--answers", type=int, default=100)
    options = parser.parse_args()
    truth = read_events(options.truth)
    options.scratch.mkdir(parents=True, exist_ok=True)
    os.chdir(options.scratch)
    surveys = [
        Survey(f"model{n}", own, options.archive, truth) for n, own in enumerate(options.models)
    ]
    outcomes: list[list[pd.DataFrame]] = [[] for _ in surveys]
    for seed in range(options.audits):
        first, *_ = [survey.draw(seed) for survey in surveys]
        answers = []
        questions = open_questions(first, [], surveys[0].classes).head(options.answers)
        for path, name, at, recording in questions[
            ["path", "class", "seconds", "recording"]
        ].values:
            is_heard = len(events_near(truth, path, name, at)) > 0
            answers.append(Label(name, at, at, is_heard, "answer", at, path, recording))
        for survey, own in zip(surveys, outcomes, strict=True):
            own.append(survey.judge(answers))
    for model, survey, own in zip(options.models, surveys, outcomes, strict=True):
        means = survey.true.join(pd.concat(own).groupby(level=0).mean())
        means.loc["mean"] = means.mean()
        print(model.name, means.round(2).to_string(), sep="\n")


if __name__ == "__main__":
    main()
