import numpy as np
import pandas as pd
import pytest

from helpers import settings_with
from weaksound.paper.claims import NOT_TESTED, claims_table, verdict
from weaksound.paper.findings import CLAIMS, Cell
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


def judged(right, registered=None, capped=()):
    """`right` gives how many of 200 recordings each (model, n_tr, n_lbl, n_ovl) gets right."""
    cells = [Cell(*cell)._asdict() for cell in right]
    predictions = [
        cell | {"group": i, "correct": i < count}
        for cell, count in zip(cells, right.values(), strict=True)
        for i in range(200)
    ]
    runs = [
        cell | {"converged": fold > 0 or tuple(cell.values()) not in capped}
        for cell in cells
        for fold in range(2)
    ]
    registered = registered or {"cnn": "cnn", "lrm_nmd": "lrm_nmd"}
    rng = np.random.default_rng(0)
    return claims_table(pd.DataFrame(predictions), pd.DataFrame(runs), registered, rng)


def of_tested(table, *columns):
    return table[table["verdict"] != NOT_TESTED][list(columns)].to_numpy().tolist()


def test_claims_are_paired_contrasts_beside_the_published_ones():
    right = {("cnn", 10_000, 5, 0): 180, ("cnn", 10_000, 1, 0): 176, ("lrm_nmd", 500, 5, 0): 190}
    table = judged(right | {("cnn", 2000, 1, 0): 10})
    assert list(table)[:6] == ["claim", "published", "difference", "low", "high", "verdict"]
    assert of_tested(table, "published", "difference", "verdict") == [
        [0, 2, "holds"],
        [3.5, -5, "does not hold"],
    ]
    assert of_tested(table, "low")[0][0] >= 0  # the same recordings are right, but for four
    untested = table[table["verdict"] == NOT_TESTED]
    assert untested[["difference", "low", "high"]].isna().all(axis=None)
    assert table["published"].tolist()[:3] == [35.2, 55.3, 1]


def test_the_claim_that_lrm_nmd_overtakes_the_cnn_is_judged():
    table = judged({("cnn", 10_000, 5, 100): 150, ("lrm_nmd", 500, 5, 100): 100})
    assert of_tested(table, "claim", "published", "verdict") == [
        ["LRM-NMD overtakes the CNN at 100% overlap", 9.8, "does not hold"]
    ]


def test_a_contrast_with_an_unconverged_run_is_unresolved_and_says_why():
    right = {("lrm_nmd", 50, 5, 0): 150, ("cnn", 50, 5, 0): 18}
    assert of_tested(judged(right), "verdict", "note") == [["holds", ""]]
    assert of_tested(judged(right, capped=[("cnn", 50, 5, 0)]), "verdict", "note") == [
        ["unresolved", "cnn had not converged in 1 of 2 runs (n_tr 50, n_lbl 5, n_ovl 0)"]
    ]


def test_variants_get_verdicts_and_a_claim_about_one_model_stays_within_a_variant():
    right = {("lrm_nmd", 50, 5, 0): 120, ("cnn", 50, 5, 0): 160, ("plain", 50, 5, 0): 60}
    right |= {("cnn", 10_000, 5, 100): 100, ("plain", 10_000, 5, 0): 190}
    table = judged(right, {"lrm_nmd": "lrm_nmd", "cnn": "cnn", "plain": "cnn"})
    assert of_tested(table, "model", "baseline_model", "verdict") == [
        ["lrm_nmd", "cnn", "does not hold"],
        ["lrm_nmd", "plain", "holds"],
    ]


def test_the_figures_runs_test_every_claim():
    study = settings_with({})
    of_figures = {run.folder(study) for run in plan.figure_runs(study)}
    needed = {path.parent for path in reports.claims(study).inputs}
    assert needed < of_figures
    assert len(needed) == 4 * len({cell for claim in CLAIMS for cell in claim[1:3]})
    assert reports.claims(settings_with({"models": ["mil"]})).inputs == []
    assert set(claims_table(None, None, {}, np.random.default_rng(0))["verdict"]) == {NOT_TESTED}
