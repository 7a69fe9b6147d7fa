"""What out-of-fold scores say about the models, and about the tags."""

import pandas as pd

from weaksound.evaluation.metrics import average_precisions

MAX_SUSPECTS = 10_000


def precision_table(held_out: pd.DataFrame) -> pd.DataFrame:
    """Return each model's average precision per class: mean and deviation over folds."""
    rows = []
    run = list(held_out.columns.intersection(["fold", "repeat"]))
    for (model, name, *_), part in held_out.groupby(["model", "class", *run], sort=False):
        (value,) = average_precisions(part[["tagged"]].to_numpy(), part[["score"]].to_numpy())
        tagged = 0 if part.iloc[0].get("repeat") else part["tagged"].sum()
        rows.append({"model": model, "class": name, "value": value, "tagged": tagged})
    by_class = pd.DataFrame(rows).groupby(["model", "class"], sort=False)
    table = by_class.agg(
        average_precision=("value", "mean"), std=("value", "std"), tagged=("tagged", "sum")
    )
    return table.round(4).reset_index()


def suspects(held_out: pd.DataFrame, precision: pd.DataFrame) -> pd.DataFrame:
    """Return the untagged pairs that the most precise model scores highest, best first."""
    best = precision.groupby("model", sort=False)["average_precision"].mean().idxmax()
    untagged = held_out[(held_out["model"] == best) & ~held_out["tagged"]]
    # Over repeats, the mean score, and the moment that the surest of them points to.
    by_pair = untagged.sort_values("score", ascending=False, kind="stable").groupby(
        ["path", "class"], sort=False
    )
    pairs = by_pair.agg(score=("score", "mean"), seconds=("seconds", "first")).reset_index()
    ranked = (
        pairs.sort_values("score", ascending=False, kind="stable")
        .head(MAX_SUSPECTS)
        .assign(model=best)
    )
    return ranked[["path", "class", "score", "seconds", "model"]]
