"""Which moments a listener should judge, and in what order."""

import numpy as np
import pandas as pd

from weaksound.core.clips import Array
from weaksound.tagging.suspects import APART_SECONDS

_CANDIDATES_PER_QUESTION = 50
_LATER_PEAK = 0.3
"""What is left of a question's worth for each better peak of its class in its recording."""
_SAME_RECORDING = 0.5
"""What is left of it for each earlier question about its recording."""
_LEAST_DOUBT = 0.02
"""Even a score of 1 leaves this chance of a no, so that the surest suspects are still asked."""
_UNTAGGED_WORTH, _TAGGED_WORTH = 2, 0.6
"""These weigh the two kinds of question: the best of the first is a little ahead."""


def examples(moments: pd.DataFrame, annotations: pd.DataFrame) -> pd.DataFrame:
    """Return the surest example of each class: path, seconds, and whether a person gave that time.

    Without such a time it is the best of `moments` in the recordings that have the tag.
    """
    timed = annotations[annotations["present"] & annotations["onset"].notna()]
    given = timed.assign(seconds=(timed["onset"] + timed["offset"]) / 2, confirmed=True)
    guessed = moments[moments["tagged"]].sort_values("score", ascending=False, kind="stable")
    both = pd.concat([given, guessed.assign(confirmed=False)]).drop_duplicates("class")
    return both.set_index("class")[["path", "seconds", "confirmed"]]


def questions(moments: pd.DataFrame, settled: pd.DataFrame, count: int) -> pd.DataFrame:
    """Return up to `count` of `moments`, by what their verdicts would teach.

    `moments` has path, class, seconds, score, rank and tagged. No question is near an earlier one,
    or near a stretch that is `settled`, which has path, onset and offset.
    """
    pairs = moments.reset_index().merge(settled[["path", "onset", "offset"]], on="path")
    distance = np.maximum(pairs["onset"] - pairs["seconds"], pairs["seconds"] - pairs["offset"])
    pool = moments.drop(pairs["index"][distance < APART_SECONDS].unique())
    pool = pool.assign(worth=_worth(pool)).nlargest(_CANDIDATES_PER_QUESTION * count, "worth")
    worth, seconds = pool["worth"].to_numpy(copy=True), pool["seconds"].to_numpy()
    (paths, _), (labels, names) = pd.factorize(pool["path"]), pd.factorize(pool["class"])
    asked_of_class = np.zeros(len(names))
    order: list[int] = []
    while len(order) < count and worth.any():
        # A class counts for less with each question about it, so that all get their turn.
        best = int((worth / (1 + asked_of_class[labels])).argmax())
        order.append(best)
        asked_of_class[labels[best]] += 1
        in_same_recording = paths == paths[best]
        worth[in_same_recording] *= _SAME_RECORDING
        worth[in_same_recording & (abs(seconds - seconds[best]) < APART_SECONDS)] = 0
    return pool.iloc[order].drop(columns="worth")


def _worth(moments: pd.DataFrame) -> Array:
    """Return how far an answer is expected to move what the model learns from.

    An untagged moment teaches most when the model is in doubt; a yes teaches more than a no,
    since most of the audio is a no already. A tag whose best moment scores low is wrong, or else
    is what the model has yet to learn.
    """
    chance_of_yes, rank = moments["score"], moments["rank"]
    chance_of_no = 1 - chance_of_yes
    # Highest at a score of about two thirds: in doubt, but leaning towards a yes.
    doubt = chance_of_yes * np.sqrt(chance_of_no + _LEAST_DOUBT)
    if_untagged = _UNTAGGED_WORTH * doubt * _LATER_PEAK**rank
    if_tagged = _TAGGED_WORTH * chance_of_no
    # A tag vouches for the best moment of its recording, and not for the later ones.
    return np.asarray(np.where(moments["tagged"] & (rank == 0), if_tagged, if_untagged))
