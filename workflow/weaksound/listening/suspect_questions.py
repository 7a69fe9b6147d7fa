"""Choosing what the review page asks about a tagged corpus."""

import pandas as pd

from weaksound.core.tables import read_table
from weaksound.corpus.catalogue import Corpus, locate
from weaksound.listening import suspect_order as asking
from weaksound.listening.page_files import SuspectFiles
from weaksound.listening.questions import PLACE, Questions
from weaksound.store.recording_features import indexed
from weaksound.tagging.held_out import moments_of
from weaksound.tagging.suspects import APART_SECONDS

_REASONS = {True: "The recording has this tag.", False: "The recording lacks this tag."}


def suspect_questions(files: SuspectFiles, count: int) -> Questions:
    """Ask about the moments of the most precise model that gives times."""
    corpus = Corpus.load(files.corpus)
    ranked = read_table(files.summary).sort_values("clip_map", ascending=False, kind="stable")
    for model in ranked["model"]:
        if len(moments := moments_of(corpus, files.folds[model])):
            break
    queue, examples = plan_review(corpus, moments, count)
    queue = queue.assign(reason=queue["tagged"].map(_REASONS))
    index = corpus.recordings
    rows = [
        (facts.path, file, facts.seconds, facts.id)
        for facts, file in zip(indexed(index), locate(corpus.root, index), strict=True)
    ]
    places = pd.DataFrame(rows, columns=PLACE)
    return Questions(
        queue[["path", "class", "seconds", "score", "reason"]].merge(places, how="left"),
        examples.merge(places, how="left", on="path"),
        corpus.classes,
    )


def plan_review(
    corpus: Corpus, moments: pd.DataFrame, count: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the questions, and an example of each class: a search may ask about any."""
    recordings, known = corpus.recordings, corpus.annotations
    # A user's exemplar is as good as a given time.
    middles = known["path"].map(recordings[recordings["exemplar"]].set_index("path")["seconds"] / 2)
    known = known.assign(
        onset=known["onset"].fillna(middles), offset=known["offset"].fillna(middles)
    )
    examples = asking.examples(moments, known.sort_values("reviewed", kind="stable"))
    given = moments.reset_index().merge(known[~known["reviewed"]], on=["path", "class"])
    is_given = given["seconds"].between(
        given["onset"] - APART_SECONDS, given["offset"] + APART_SECONDS
    )
    queue = asking.questions(
        moments.drop(given["index"][is_given].unique()), corpus.verdicts, count
    )
    return queue, examples.reset_index()
