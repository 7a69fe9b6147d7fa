"""Snakemake plans a sweep with the study's own rules, and says what it costs."""

import re
from collections import Counter

from helpers import Project


def test_a_dry_run_shares_what_it_can_and_ends_with_the_cost(tmp_path):
    overlay = {
        "corpus": "synthetic",
        "folds": 1,
        "models": ["exemplar", "pretrained"],
        "comparison": {"n_ovl": 0, "n_lbl": 1, "n_tr": 50},
        "sweep": {"pretrained.layers": [1, 2], "seed": [0, 1]},
    }
    output = Project(tmp_path, overlay).run("reports/sweep.pdf", "--dry-run")
    rules = Counter(re.findall(r"^(?:local)?rule (\w+):", output, re.MULTILINE))
    expected = {"index": 1, "fetch_encoder": 2, "split": 2, "draw": 2, "train": 2 + 4}
    assert {rule: rules[rule] for rule in expected} == expected
    assert "results/synthetic/sweep/pretrained.layers-2+seed-1/runs/pretrained/fold0" in output
    assert re.search(r"These jobs need about [\d.]+ core-hours.* GB of disk\.", output[-2000:])
