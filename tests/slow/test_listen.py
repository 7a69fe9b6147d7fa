"""The command `weaksound listen`, through kills, and on each kind of study."""

import json
import random
import socket
import threading
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd
import psutil
import pytest
import requests

from field import write_field, write_season
from helpers import ROOT, build
from listening import write_unheard
from serving import Served, row_for, wait_until
from weaksound.cli.main import main
from weaksound.core.contents import content_of
from weaksound.labels.verdicts import read_verdicts

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("listen")]
TABLE = Path("mine.verdicts.csv")


class Sitting:
    """What people do to one table. `said` is a plain record of what it must then hold."""

    def __init__(self, seed):
        self.rng, self.said, self.notes, self.page = random.Random(seed), {}, {}, []
        self.start()

    def start(self):
        self.server = Served("listen", "--configfile", "my.yaml")
        items = wait_until(lambda: self.server.post("recordings").json()["items"], 120)
        self.moments = [item["moment"] | {"class": "dog"} for item in items]

    def new_row(self):
        moment = self.rng.choice(self.moments) | {"seconds": self.rng.choice([1.0, 2.0])}
        return row_for(moment, self.rng.random() < 0.5, listener=self.rng.choice("ab"))

    def send(self, before, after):
        edits = [{"before": before, "after": after}]
        return self.server.post("edit", table="verdicts", edits=edits).ok

    def answer(self):
        rows = [self.new_row() for _ in range(3)]  # three tabs at once
        tabs = [threading.Thread(target=self.send, args=(None, row)) for row in rows]
        for action in (threading.Thread.start, threading.Thread.join):
            list(map(action, tabs))
        self.said |= {row["answered"]: row for row in rows}

    def change(self):
        old = self.said.pop(self.rng.choice(list(self.said)))
        new = row_for(old, not old["present"]) if self.rng.random() < 0.7 else None
        assert self.send(old, new)
        note = self.notes.pop(old["answered"], None)
        if new:
            self.said[new["answered"]] = new
            self.notes |= {new["answered"]: note} if note else {}

    def edit_by_hand(self):
        rows = pd.read_csv(TABLE, dtype=str).set_index("answered")
        gone, noted, flipped = self.rng.sample(list(self.said), 3)
        rows.loc[noted, "note"] = self.notes[noted] = f"windy, {noted}"
        seen = self.said[flipped]
        self.said[flipped] = seen | {"present": not seen["present"]}
        rows.loc[flipped, "present"] = "N" if seen["present"] else "Y"
        rows.drop(gone).to_csv(TABLE)
        self.notes.pop(gone, None)
        for outdated in (self.said.pop(gone), seen):  # as an old tab would
            assert not self.send(outdated, row_for(outdated, True))

    def add_a_page(self):
        row = self.new_row()
        self.page.append({"id": row["answered"], "after": row})
        saved = {"format": "weaksound.answers 1", "corpus": "mine", "table": "verdicts"}
        Path("saved").write_text(json.dumps(saved | {"edits": self.page}))
        assert main(["add", "saved", "--configfile", "my.yaml"]) == 0
        self.said[row["answered"]] = row

    def kill(self):
        """It dies amid a run of answers. The one on its way may have arrived."""
        threading.Timer(self.rng.uniform(0, 0.1), self.server.kill).start()
        with suppress(requests.RequestException):
            while self.send(None, row := self.new_row()):
                self.said[row["answered"]] = row
        self.server.process.wait()
        self.start()
        assert self.send(None, row)
        self.said[row["answered"]] = row

    def check(self):
        found = [(a.answered, a.file, a.moment, a.present) for a in read_verdicts(TABLE)[0]]
        names = "answered", "filename", "seconds", "present"
        assert sorted(found) == sorted(tuple(map(row.get, names)) for row in self.said.values())
        if self.notes:
            assert pd.read_csv(TABLE).set_index("answered")["note"].dropna().to_dict() == self.notes


def test_a_random_sitting_loses_nothing_and_brings_nothing_back(here):
    write_unheard(here / "season", count=4, seconds=4)
    study = {"corpus": "mine", "corpora": {"mine": {"archive": "season"}}, "models": ["mil"]}
    Path("my.yaml").write_text(json.dumps(study := study | {"mil": {"dimensions": 16}}))
    with Served("listen", "--configfile", "my.yaml"):  # killed while Snakemake holds its lock
        wait_until(lambda: list(Path(".snakemake/locks").glob("*")), 120)
    sitting = Sitting(seed=0)
    try:
        assert sitting.send(None, row_for(sitting.moments[0], True, answered="first"))
        sitting.said["first"] = row_for(sitting.moments[0], True, answered="first")
        sitting.answer()
        odds = {"answer": 30, "change": 30, "edit_by_hand": 15, "add_a_page": 15, "kill": 4}
        actions = [name for name, count in odds.items() for _ in range(count)]
        for action in ["answer"] * 5 + sitting.rng.sample(actions, len(actions)):
            getattr(sitting, action)()
            sitting.check()
    finally:
        sitting.server.kill()
    assert len(sitting.said) > 60
    assert pd.read_csv(TABLE)["present"].isin(["yes", "Y"]).any()
    assert "tabulate_survey" in build(study, "reports/presence.csv")


def test_a_tagged_study_asks_about_its_suspects_and_trains_again(here):
    overlay, _ = write_field(here, count=24, seconds=4, kept=0.8)
    Path("my.yaml").write_text(json.dumps(overlay | {"folds": 2}))
    with Served("listen", "--configfile", "my.yaml", "--cores", "1") as server:
        view = server.view("suspects")
        assert {example["class"] for example in view["examples"]} == set(view["classes"])
        assert server.post("found").json()["total"] > 10
        model = Path("results/mine/search/mil/labelled.h5")
        before = content_of(model)
        assert before
        for _ in range(10):
            asked = server.post("view", queue="suspects").json()["questions"][0]
            assert server.post(
                "edit", table="verdicts", edits=[{"after": row_for(asked, False)}]
            ).ok
        wait_until(lambda: content_of(model) not in ("", before), 240)
        server.view("suspects")
    assert pd.read_csv("results/mine/annotations.csv")["reviewed"].sum() == 10


def test_a_stored_model_is_served_on_loopback_and_its_learner_ends_with_the_server(here):
    write_season(here / "season", files=3, seconds=4)
    with Served("survey", str(ROOT / "tests/released/model_v4.h5"), "season", "--listen") as server:
        first, *_ = server.view("presence")["questions"]
        assert server.post("edit", table="verdicts", edits=[{"after": row_for(first, True)}]).ok
        new_class = row_for(first | {"class": "zebra"}, True)
        assert not server.post("edit", table="verdicts", edits=[{"after": new_class}]).ok
        assert server.view("audit")["questions"]
        process = psutil.Process(server.process.pid)
        listening = [c.laddr for c in process.net_connections() if c.status == psutil.CONN_LISTEN]
        assert listening == [("127.0.0.1", urlsplit(server.address).port)]
        children = process.children()
        process.kill()
        assert children
        wait_until(lambda: all(not c.is_running() or c.status() == "zombie" for c in children))
    (table,) = Path().glob("survey-*.verdicts.csv")
    assert len(read_verdicts(table)[0]) == 1


def test_a_port_that_is_taken_and_a_study_with_nothing_to_hear_are_named(here, capsys):
    write_season(here / "season", files=1, seconds=2)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        settings = ["corpus=mine", 'corpora={"mine": {"archive": "season"}}']
        assert main(["listen", "--port", str(taken.getsockname()[1]), "--config", *settings]) == 1
    assert "--port:" in capsys.readouterr().err
    assert main(["listen", "--configfile", "demo"]) == 1
    assert "nothing to listen to" in capsys.readouterr().err
