"""What out-of-fold scores say about the models, and about the tags."""

import pandas as pd

from weaksound.evaluation.metrics import average_precisions

MAX_SUSPECTS = 10_000


def precision_table(held_out: pd.DataFrame) -> pd.DataFrame:
    """Return each model's average precision per class: mean and deviation over folds."""
    rows = []
    for (model, name, _), part in held_out.groupby(["model", "class", "fold"], sort=False):
        (value,) = average_precisions(part[["tagged"]].to_numpy(), part[["score"]].to_numpy())
        rows.append({"model": model, "class": name, "value": value, "tagged": part["tagged"].sum()})
    by_class = pd.DataFrame(rows).groupby(["model", "class"], sort=False)
    table = by_class.agg(
        average_precision=("value", "mean"), std=("value", "std"), tagged=("tagged", "sum")
    )
    return table.round(4).reset_index()


def suspects(held_out: pd.DataFrame, precision: pd.DataFrame) -> pd.DataFrame:
    """Return the untagged pairs that the most precise model scores highest, best first."""
    best = precision.groupby("model", sort=False)["average_precision"].mean().idxmax()
    untagged = held_out[(held_out["model"] == best) & ~held_out["tagged"]]
    ranked = untagged.sort_values("score", ascending=False, kind="stable").head(MAX_SUSPECTS)
    return ranked[["path", "class", "score", "seconds", "model"]]
