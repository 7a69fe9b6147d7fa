"""Which classes of a trained model are in doubt, by its held-out scores."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from weaksound.core.clips import Array
from weaksound.core.decoder import Decoder
from weaksound.corpus.catalogue import Corpus
from weaksound.evaluation.skill import confirmed_by_verdicts, shows_skill
from weaksound.evaluation.thresholds import surest_thresholds


class HeldOut(NamedTuple):
    """The (clips, classes) highest scores of clips that a model has not seen, and their tags."""

    peaks: Array
    tags: Array


def with_doubts(decoder: Decoder, held_out: HeldOut, corpus: Corpus, is_proven: Array) -> Decoder:
    """Mark the classes in which nothing shows skill, and leave them only their surest events.

    `is_proven` marks those that need no test of their tags, such as by their timed events.
    """
    verdicts = corpus.verdicts
    answers = [verdicts["present"][verdicts["class"] == name].to_numpy() for name in corpus.classes]
    doubtful = ~(
        is_proven | shows_skill(held_out.tags, held_out.peaks) | confirmed_by_verdicts(answers)
    )
    thresholds = np.where(doubtful, surest_thresholds(*held_out), decoder.thresholds)
    return replace(decoder, thresholds=thresholds, doubtful=doubtful)
