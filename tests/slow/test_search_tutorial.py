"""docs/tutorial-search.md, run as written."""

import subprocess

import pandas as pd
import pytest

from field import FIELD_RATE, scene
from helpers import ENV, code_blocks, write_audio
from listening import answer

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

    def run(commands):
        subprocess.run(["bash", "-ec", commands], env=ENV, check=True)

    first_round, second_round, survey, audit, figures = code_blocks(PAGE, "sh")
    run(first_round)
    assert answer(pd.read_csv("reports/questions.csv").head(20), truth)["present"][:5].all()
    run(second_round)
    assert pd.read_csv("reports/questions.csv").merge(pd.read_csv("verdicts.csv")).empty
    run(survey)
    found = pd.read_csv("reports/detections.csv")
    assert sorted(zip(found["path"], found["onset"].round(), strict=True)) == sorted(
        own[:2] for own in rows
    )
    assert (here / "reports/survey.pdf").read_bytes().startswith(b"%PDF")
    run(audit)
    answer(pd.read_csv("reports/audit_questions.csv").head(20), truth, "audit.csv")
    run(figures)
    (owl,) = pd.read_csv("reports/audit.csv").itertuples()
    assert (owl.precision, owl.precision_low, owl.recall_high, owl.answers) == (1, 1, 1, 20)
    assert owl.needs.startswith("recall: about")
