"""How quickly `weaksound listen` shows the next question, and learns from ten answers.

    python benchmarks/listen.py scratch/ --hours 100

It searches for three classes with `pretrained`, in the archive of benchmarks/survey.py. The
scratch folder keeps the audio and its vectors, so only the first run is slow. A headless Chromium
answers as soon as the page lets it, and is timed until the next picture is painted.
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
import yaml
from selenium import webdriver

from survey import FILE_SECONDS, PITCHES, WEAKSOUND, archive_names, write_recording

ROUNDS, ANSWERS_A_ROUND = 15, 10


_ANSWER = """
const [classOf, done] = [window.classOf, arguments[0]];
setTimeout(async () => {
  const asked = asking.candidate.moment;
  const began = performance.now();
  await asking.answer(classOf[asked.filename] === asked.class ? asked.class : null);
  const hasMoved = asking.candidate.moment !== asked;
  requestAnimationFrame(() => setTimeout(() => done(hasMoved && performance.now() - began)));
}, LEAST_MILLISECONDS_TO_ANSWER + 10);
"""


class Page:
    """The served page, in a browser."""

    def __init__(self, driver: webdriver.Chrome, address: str, class_of: dict[str, str]) -> None:
        self._driver = driver
        driver.get(address)
        driver.execute_script("window.classOf = arguments[0]", class_of)

    def wait_for(self, lessons: int, *, at_rest: bool = False) -> float:
        """Return the seconds until the page has the questions of a model with so many answers."""
        began = time.perf_counter()
        while True:
            view = self._driver.execute_script("return asking.view")
            assert not view.get("problem"), view["problem"]
            is_learned = view.get("isReady") and view["lessons"] == lessons
            if is_learned and not (at_rest and view["status"]):
                return time.perf_counter() - began
            time.sleep(0.1)

    def choose(self, queue: str) -> None:
        """Show another queue's first question."""
        script = "byId('queue').value = arguments[0]; return asking.next()"
        self._driver.execute_script(script, queue)

    def answer(self) -> float:
        """Return the seconds from an answer to the next question's picture."""
        milliseconds = self._driver.execute_async_script(_ANSWER)
        assert milliseconds, "the page did not take the answer"
        return float(milliseconds) / 1000


def chromium() -> webdriver.Chrome:
    """Start it, with no window."""
    options = webdriver.ChromeOptions()
    for flag in ("--headless", "--no-sandbox", "--no-proxy-server", "--window-size=1100,900"):
        options.add_argument(flag)
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))


def measure(page: Page) -> None:
    """Answer the search's questions, and then some of presence."""
    report("the first question", [page.wait_for(0, at_rest=True)])
    showing, learning = [], []
    for number in range(1, ROUNDS + 1):
        showing += [page.answer() for _ in range(ANSWERS_A_ROUND)]
        learning.append(page.wait_for(number * ANSWERS_A_ROUND))
    report("the next question", showing)
    report("ten answers change the questions", learning)
    report("all the audio is scanned", [page.wait_for(ROUNDS * ANSWERS_A_ROUND, at_rest=True)])
    page.choose("presence")
    report("the next of presence", [page.answer() for _ in range(50)])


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
    median, most, worst = np.quantile(seconds, [0.5, 0.95, 1])
    print(f"{name}: median {median:.3f} s, 95% {most:.3f} s, worst {worst:.3f} s", flush=True)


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
        try:
            with chromium() as driver:
                measure(Page(driver, server.stdout.readline().split()[-1], class_of))
        finally:
            server.send_signal(signal.SIGINT)


if __name__ == "__main__":
    main()
