import numpy as np
import pandas as pd
import pytest

from helpers import settings_with
from weaksound.evaluation.claims import NOT_TESTED, claims_table, verdict
from weaksound.study import plan
from weaksound.study.steps import reports


@pytest.mark.parametrize(
    ("low", "high", "as_a_lead", "as_barely"),
    [
        (1, 9, "holds", "holds"),
        (-3, 12, "unresolved", "unresolved"),
        (11, 30, "holds", "does not hold"),
        (-9, -1, "does not hold", "holds"),
        (-30, -11, "does not hold", "does not hold"),
    ],
)
def test_a_verdict_takes_the_whole_interval(low, high, as_a_lead, as_barely):
    assert verdict(low, high, barely=False) == as_a_lead
    assert verdict(low, high, barely=True) == as_barely


def test_claims_are_paired_contrasts_beside_the_published_ones():
    right = {("cnn", 10_000, 5): 180, ("cnn", 10_000, 1): 176, ("lrm_nmd", 500, 5): 190}
    right["cnn", 2000, 1] = 10
    rows = [
        {"model": model, "n_tr": n_tr, "n_lbl": n_lbl, "n_ovl": 0, "group": i, "correct": i < count}
        for (model, n_tr, n_lbl), count in right.items()
        for i in range(200)
    ]
    table = claims_table(pd.DataFrame(rows), np.random.default_rng(0))
    assert list(table)[:6] == ["claim", "published", "difference", "low", "high", "verdict"]
    tested = table[table["verdict"] != NOT_TESTED]
    assert tested[["published", "difference", "verdict"]].to_numpy().tolist() == [
        [0, 2, "holds"],
        [3.5, -5, "does not hold"],
    ]
    assert tested["low"].iloc[0] >= 0  # the same recordings are right, but for four
    assert table.drop(tested.index)[["difference", "low", "high"]].isna().all(axis=None)
    assert table["published"].tolist()[:2] == [35.2, 55.3]


def test_claims_need_no_run_beyond_the_figures():
    study = settings_with({})
    of_figures = {run.folder(study) for run in plan.figure_runs(study)}
    needed = {path.parent for path in reports.claims(study).inputs}
    assert needed < of_figures
    assert len(needed) == 4 * (4 + 2 * 5 * 2)
    assert reports.claims(settings_with({"models": ["mil"]})).inputs == []
    assert set(claims_table(None, np.random.default_rng(0))["verdict"]) == {NOT_TESTED}
