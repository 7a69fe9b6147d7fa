"""What out-of-fold scores say about the models."""

import numpy as np
import pandas as pd

from weaksound.core.clips import Array
from weaksound.evaluation.metrics import weighted_precisions
from weaksound.models.shared.ranking import areas_under_roc, average_precisions

_RESAMPLES = 500


def precision_tables(
    held_out: pd.DataFrame, units: pd.Series, rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a row per model and class, and a row per model with the means over classes.

    The folds are pooled, and repeats are averaged. The 95% intervals resample `units`, which
    names, by path, what each recording is resampled with.
    """
    paths, classes = held_out["path"].unique(), held_out["class"].unique()
    unit_of = np.unique(units[paths], return_inverse=True)[1]
    count = unit_of.max() + 1
    weights = rng.multinomial(count, np.full(count, 1 / count), _RESAMPLES)[:, unit_of]
    by_class, overall = [], []
    for model, of_model in held_out.groupby("model", sort=False):
        wide = [
            run.pivot(index="path", columns="class").loc[paths]
            for _, run in of_model.groupby(of_model.get("repeat", np.zeros(len(of_model))))
        ]
        truth, folds = (
            wide[0]["tagged"][classes].to_numpy(bool),
            wide[0]["fold"].iloc[:, 0].to_numpy(),
        )
        runs = [run["score"][classes].to_numpy(float) for run in wide]
        samples = np.mean([weighted_precisions(truth, scores, weights) for scores in runs], axis=0)
        by_fold = [
            average_precisions(truth[folds == f], s[folds == f]) for s in runs for f in set(folds)
        ]
        pooled = np.mean([average_precisions(truth, scores) for scores in runs], axis=0)
        table = pd.DataFrame(
            {
                "model": model,
                "class": classes,
                "average_precision": pooled,
                "std": pd.DataFrame(by_fold).std(),
                "tagged": truth.sum(axis=0),
                **_interval(samples, pooled),
                "chance": truth.mean(axis=0),
                "auc": np.mean([areas_under_roc(truth, scores) for scores in runs], axis=0),
            }
        )
        means = table[table["tagged"] > 0][["average_precision", "chance", "auc"]].mean()
        interval = _interval(
            pd.DataFrame(samples).mean(axis=1).to_numpy()[:, None], float(np.nanmean(pooled))
        )
        by_class.append(table)
        overall.append(
            pd.DataFrame(
                {
                    "model": model,
                    "clip_map": means["average_precision"],
                    **interval,
                    **means[["chance", "auc"]],
                }
            )
        )
    return pd.concat(by_class, ignore_index=True).round(4), pd.concat(
        overall, ignore_index=True
    ).round(4)


def at_the_threshold(tags: Array, has_event: Array, classes: list[str]) -> pd.DataFrame:
    """Return how the (clips, classes) with an event agree with the tags, by class and for all."""
    counts = pd.DataFrame({"both": (tags & has_event).sum(axis=0)}, classes)
    counts = counts.assign(tagged=tags.sum(axis=0), found=has_event.sum(axis=0))
    counts.loc[""] = counts.sum()
    precision, recall = counts["both"] / counts["found"], counts["both"] / counts["tagged"]
    return pd.DataFrame({"precision": precision, "recall": recall})


def _interval(samples: Array, estimates: Array | float) -> dict[str, Array]:
    """Centre the resamples on the estimates: a tagged recording drawn twice lifts its precision."""
    low, middle, high = pd.DataFrame(samples).quantile([0.025, 0.5, 0.975]).to_numpy()
    return {
        "low": (estimates + low - middle).clip(0, 1),
        "high": (estimates + high - middle).clip(0, 1),
    }
