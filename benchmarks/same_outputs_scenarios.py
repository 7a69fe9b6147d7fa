"""What the user of `same_outputs.py` does: the demo, both tutorials, timed labels and a survey."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from same_outputs_inputs import (
    CLASSES,
    answers_on_every_second,
    season_names,
    verdicts_on,
    write_exemplars,
    write_recordings,
)

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_REPORTS, _FINAL_MODELS = "reports/[!.]*", "results/*/final/*.h5"
_OF_A_RUN = ("model.h5", "scores.h5", "scores.json", "predictions.csv", "held_out.csv")


@dataclass(frozen=True)
class User:
    """Someone who types the commands of a `checkout` in `folder`, and copies results to `kept`."""

    checkout: Path
    folder: Path
    kept: Path

    def check_code(self) -> None:
        """Stop if an installed copy would run in place of the checkout."""
        program = "import weaksound; print(weaksound.__file__)"
        found = self._call([sys.executable, "-c", program]).strip()
        if not Path(found).is_relative_to(self.checkout):
            sys.exit(f"{found} would run, which is not in {self.checkout}")

    def weaksound(self, arguments: str, *, keep_as: str | None = None) -> None:
        """Run a command, and perhaps keep what it prints."""
        command = str(Path(sys.executable).with_name("weaksound"))
        printed = self._call([command, *shlex.split(arguments)])
        if keep_as:
            (self.kept / keep_as).write_text(printed)

    def describe(self, corpus: str, entry: dict[str, str], **settings: Any) -> None:
        """Write the overlay that `run` uses."""
        overlay = {"corpus": corpus, "corpora": {corpus: entry}} | settings
        (self.folder / "study.yaml").write_text(yaml.safe_dump(overlay))

    def run(self, targets: str = "") -> None:
        """Run the workflow."""
        self.weaksound(f"run {targets} --cores 1 --configfile study.yaml")

    def save(self, table: pd.DataFrame, name: str) -> None:
        """Write one of the user's own tables."""
        table.to_csv(self.folder / name, sep="\t" if name.endswith(".tsv") else ",", index=False)

    def keep(self, stage: str, *patterns: str) -> None:
        """Copy the files that match, before a later stage replaces them."""
        for path in (path for pattern in patterns for path in self.folder.glob(pattern)):
            copy = self.kept / stage / path.relative_to(self.folder)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)

    def _call(self, command: list[str]) -> str:
        env = os.environ | _ONE_THREAD | {"PYTHONPATH": str(self.checkout / "workflow")}
        log = self.folder / "commands.log"
        with log.open("a") as errors:
            print("$", shlex.join(command), file=errors, flush=True)
            done = subprocess.run(
                command, cwd=self.folder, env=env, stdout=subprocess.PIPE, stderr=errors, text=True
            )
        if done.returncode:
            sys.exit(f"{shlex.join(command)} failed; see {log}")
        return done.stdout


def demo(user: User, _corpora: Path) -> None:
    """Do as `make demo` does."""
    user.weaksound("run reports/figure2.pdf --cores 1 --configfile demo")
    user.keep("figure2", _REPORTS, *_files_of("runs"))


def tagging(user: User, corpora: Path) -> None:
    """Follow docs/tutorial.md, with a fifth of the events untagged."""
    names = [f"{number}.wav" for number in range(32)]
    truth = write_recordings(
        corpora, user.folder / "recordings", names, seconds=6, events=2, seed=1
    )
    tagged = truth[truth.index % 5 != 0].groupby("filename")["event_label"]
    tags = tagged.agg(lambda labels: ",".join(sorted(set(labels))))[names].to_numpy()
    groups = [f"site {number // 4}" for number in range(len(names))]
    user.save(pd.DataFrame({"filename": names, "tags": tags, "group": groups}), "tags.csv")
    write_exemplars(corpora, user.folder / "exemplars", CLASSES[:2])
    (user.folder / "verdicts.csv").touch()
    tables = {"tags": "tags.csv", "verdicts": "verdicts.csv"}
    user.describe("garden", {"source": "recordings", "exemplars": "exemplars"} | tables, folds=2)

    user.run()
    user.keep("1_tags", _REPORTS, _FINAL_MODELS, *_files_of("tagging"))
    user.save(verdicts_on(truth[::5], CLASSES[:2]), "verdicts.csv")
    user.run()
    user.keep("2_verdicts", _REPORTS, _FINAL_MODELS, *_files_of("tagging"))
    _measure(user, corpora, "results/garden/final/pretrained.h5")


def timed(user: User, corpora: Path) -> None:
    """Learn from enough timed labels for a timing network."""
    model = _train_on_times(user, corpora, "")
    user.keep("trained", _REPORTS, _FINAL_MODELS, *_files_of("tagging"))
    _measure(user, corpora, model)


def search(user: User, corpora: Path) -> None:
    """Follow docs/tutorial-search.md, for two classes."""
    labels, seconds, season = CLASSES[:2], 16, user.folder / "season"
    truth = write_recordings(corpora, season, season_names(5), seconds=seconds, events=3, seed=3)
    write_exemplars(corpora, user.folder / "exemplars", labels)
    tables = {"verdicts": "verdicts.csv", "audit": "audit.csv"}
    for name in tables.values():
        (user.folder / name).touch()
    user.describe(
        "owl", {"archive": "season", "exemplars": "exemplars", "timezone": "UTC"} | tables
    )

    user.run("reports/review.html")
    user.keep("1_exemplars", _REPORTS, _FINAL_MODELS)
    for stage, heard in (("2_first_round", truth[::6]), ("3_second_round", truth[::3])):
        user.save(verdicts_on(heard, labels), "verdicts.csv")
        user.run("reports/review.html")
        user.keep(stage, _REPORTS, _FINAL_MODELS)
    user.run("reports/survey.pdf reports/audit.html")
    user.keep("4_survey", _REPORTS)
    user.save(answers_on_every_second(truth, labels, seconds), "audit.csv")
    user.run("reports/audit.csv")
    user.keep("5_audit", "reports/audit.csv", "reports/audit_thresholds.csv")
    user.weaksound(
        "predict results/owl/final/pretrained.h5 season --format csv", keep_as="events.csv"
    )


def survey(user: User, corpora: Path) -> None:
    """Survey with a stored model an archive that also has a broken file and one with no time."""
    names = [*season_names(3), "wood/undated.wav"]
    write_recordings(corpora, user.folder / "season", names, seconds=16, events=3, seed=5)
    (user.folder / "season/marsh/20240509_220000.WAV").write_text("not audio")
    model = _train_on_times(user, corpora, "results/timed/final/mil.h5", recordings=12, events=2)
    user.weaksound(f"survey {model} season --timezone UTC+2 --clips 2 --cores 1")
    user.keep("surveyed", _REPORTS, "results/*/clips/clips.csv", "results/*/clips/*/*.wav")


def _train_on_times(
    user: User, corpora: Path, target: str, recordings: int = 24, events: int = 5
) -> str:
    folder, names = user.folder / "recordings", [f"{number}.wav" for number in range(recordings)]
    truth = write_recordings(corpora, folder, names, seconds=12, events=events, seed=4)
    user.save(truth, "truth.tsv")
    entry = {"source": "recordings", "annotations": "truth.tsv"}
    user.describe("timed", entry, models=["mil"], folds=1)
    user.run(target)
    return "results/timed/final/mil.h5"


def _measure(user: User, corpora: Path, model: str) -> None:
    names = [f"night{number}.wav" for number in range(4)]
    truth = write_recordings(corpora, user.folder / "new", names, seconds=20, events=5, seed=2)
    user.save(truth, "new.tsv")
    user.weaksound(f"evaluate {model} new --truth new.tsv --json", keep_as="evaluate.json")
    user.weaksound(f"predict {model} new", keep_as="scores.csv")
    user.weaksound(f"predict {model} new --events", keep_as="events.txt")


def _files_of(task: str) -> list[str]:
    return [f"results/*/{task}/**/{name}" for name in _OF_A_RUN]


SCENARIOS: dict[str, Callable[[User, Path], None]] = {
    scenario.__name__: scenario for scenario in (demo, tagging, timed, search, survey)
}
