"""How quickly `weaksound listen` shows the next question, and learns from ten answers.

    python benchmarks/listen.py scratch/ --hours 100

It searches for three classes with `pretrained`, in the archive of benchmarks/survey.py. The
scratch folder keeps the audio and its vectors, so only the first run is slow.
"""

import argparse
import json
import shutil
import signal
import subprocess
import time
from pathlib import Path
from typing import Any

import numpy as np
import requests
import yaml

from survey import FILE_SECONDS, PITCHES, WEAKSOUND, archive_names, write_recording

ROUNDS, ANSWERS_A_ROUND = 15, 10


class Page:
    """It asks what the page does, but draws nothing."""

    def __init__(self, address: str) -> None:
        self._address, self._session = address, requests.Session()
        self._session.trust_env = False  # no proxy

    def ask(self, name: str, **values: Any) -> Any:
        """Return the answer to one request."""
        response = self._session.post(self._address + name, json=values)
        response.raise_for_status()
        return response.json()

    def wait_for(self, lessons: int, *, at_rest: bool = False) -> float:
        """Return the seconds until the questions are those of a model with so many answers."""
        began = time.perf_counter()
        while True:
            view = self.ask("view", queue="search")
            assert not view["problem"], view["problem"]
            if view["isReady"] and view["lessons"] == lessons and not (at_rest and view["status"]):
                return time.perf_counter() - began
            time.sleep(0.05)

    def answer(self, queue: str, class_of: dict[str, str]) -> float:
        """Return the seconds from an answer to the next sound, with none fetched ahead."""
        asked = self.ask("view", queue=queue)["questions"][0]
        row = {name: asked[name] for name in ("filename", "class", "seconds", "recording_id")}
        row |= {"present": class_of[row["filename"]] == row["class"], "answered": str(time.time())}
        began = time.perf_counter()
        self.ask("edit", table="verdicts", edits=[{"after": row}])
        asked = self.ask("view", queue=queue)["questions"][0]
        start = max(0, asked["seconds"] - 2)
        self.ask("sound", recording=asked["recording_id"], start=start, end=start + 4)
        return time.perf_counter() - began


def prepare(folder: Path, hours: int, settings: dict[str, Any]) -> dict[str, str]:
    """Write a study with no answers, and return the class that each file holds."""
    class_of = {}
    for seed, name in enumerate(archive_names(hours * 3600 // FILE_SECONDS), 1000):
        class_of[name] = [*PITCHES, ""][seed % 4]
        if not (folder / "season" / name).exists():
            write_recording(folder / "season" / name, FILE_SECONDS, seed)
    for seed, label in enumerate(PITCHES):
        write_recording(folder / f"exemplars/{label}.wav", 3, seed)
    study = {"corpus": "c", "corpora": {"c": {"archive": "season", "exemplars": "exemplars"}}}
    (folder / "my.yaml").write_text(json.dumps(study | settings))
    (folder / "c.verdicts.csv").unlink(missing_ok=True)
    shutil.rmtree(folder / "results/c/answers", ignore_errors=True)
    return class_of


def report(name: str, seconds: list[float]) -> None:
    """Print one line."""
    print(f"{name}: median {np.median(seconds):.3f} s, worst {max(seconds):.3f} s", flush=True)


def main() -> None:
    """Print the times."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--hours", type=int, default=100)
    parser.add_argument("--set", default="{}", metavar="YAML", help="further settings")
    options = parser.parse_args()
    class_of = prepare(options.scratch, options.hours, yaml.safe_load(options.set))
    command = [*WEAKSOUND, "listen", "--no-browser", "--configfile", "my.yaml"]
    with subprocess.Popen(
        command, cwd=options.scratch, stdout=subprocess.PIPE, text=True
    ) as server:
        assert server.stdout is not None
        page = Page(server.stdout.readline().split()[-1])
        try:
            report("the first question", [page.wait_for(0, at_rest=True)])
            showing, learning = [], []
            for number in range(1, ROUNDS + 1):
                showing += [page.answer("search", class_of) for _ in range(ANSWERS_A_ROUND)]
                learning.append(page.wait_for(number * ANSWERS_A_ROUND))
            report("the next question", showing)
            report("ten answers change the questions", learning)
            report(
                "all the audio is scanned", [page.wait_for(ROUNDS * ANSWERS_A_ROUND, at_rest=True)]
            )
            report("the next of presence", [page.answer("presence", class_of) for _ in range(20)])
        finally:
            server.send_signal(signal.SIGINT)


if __name__ == "__main__":
    main()
