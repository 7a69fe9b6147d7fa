"""docs/tutorial-search.md, run as written."""

import subprocess

import pandas as pd
import pytest

from field import FIELD_RATE, scene
from helpers import ENV, code_blocks, write_audio
from listening import is_heard
from serving import Served, row_for, wait_until
from weaksound.labels.answers import latest
from weaksound.labels.verdicts import read_verdicts

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("tutorial")]

PAGE = "docs/tutorial-search.md"


def test_one_clip_leads_to_a_survey_and_its_audit(here):
    rows = []
    for number in range(36):  # the owl is the tone of a dog, beside two other sounds
        path, onset = (
            f"{('marsh', 'wood')[number % 2]}/202405{1 + number // 2:02}_220000.WAV",
            2 + number % 7,
        )
        label = ("dog", "gate", "rain")[number % 3]
        write_audio(here / "season" / path, scene([(onset, label)], 12, number), FIELD_RATE)
        rows += [(path, onset, onset + 0.5, "owl")] * (label == "dog")
    truth = pd.DataFrame(rows, columns=["filename", "onset", "offset", "event_label"])
    write_audio(here / "exemplars/owl.wav", scene([(1, "dog")], 2.5, 99), FIELD_RATE)
    (here / "owl.yaml").write_text(code_blocks(PAGE, "yaml")[0])

    listening, survey = code_blocks(PAGE, "sh")
    with Served(*listening.split()[1:]) as server:

        def answer(queue, table="verdicts"):
            """Return None if the queue is empty."""
            for asked in server.view(queue)["questions"][:1]:
                heard = is_heard(truth, asked["filename"], "owl", asked["seconds"])
                assert server.post("edit", table=table, edits=[{"after": row_for(asked, heard)}]).ok
                return heard
            return None

        assert all([answer("search") for _ in range(15)][:5])
        while answer("presence") is not None:
            pass
        verdicts = latest(read_verdicts(here / "owl.verdicts.csv")[0])
        wait_until(lambda: server.view("search")["lessons"] == len(verdicts))
        for _ in range(20):
            answer("audit", "audit")
    subprocess.run(["bash", "-ec", survey], env=ENV, check=True)
    presence = pd.read_csv("reports/presence.csv").query("status != 'not_found'")
    assert (len(presence), set(presence["status"])) == (len(rows), {"confirmed"})
    found = pd.read_csv("reports/detections.csv")
    assert sorted(zip(found["path"], found["onset"].round(), strict=True)) == sorted(
        row[:2] for row in rows
    )
    assert (here / "reports/survey.pdf").read_bytes().startswith(b"%PDF")
    (owl,) = pd.read_csv("reports/audit.csv").itertuples()
    assert (owl.precision, owl.precision_low, owl.recall_high, owl.answers) == (1, 1, 1, 20)
    assert owl.needs.startswith("recall: about")
