"""Leaving out the classes of a tagged corpus that are too rare to learn and to measure."""

import logging
from dataclasses import replace

from weaksound.corpus.catalogue import Corpus
from weaksound.corpus.splits import QUARTERS, class_sizes, holds_out_time
from weaksound.corpus.stretches import cut_stretches, labels_of

logger = logging.getLogger(__name__)


def without_rare_classes(corpus: Corpus) -> Corpus:
    """Return the corpus less the classes that some fold would lack, which are named."""
    if not corpus.tagged or corpus.recordings["official_fold"].ne("").any():
        return corpus
    if holds_out_time(corpus):
        stretches = cut_stretches(corpus)
        exemplars = corpus.recordings["path"][corpus.recordings["exemplar"]]
        sizes = labels_of(corpus, stretches[~stretches["path"].isin(exemplars)]).sum(axis=0)
        need = f"events in {QUARTERS} separate stretches of time"
    else:
        sizes = class_sizes(corpus)
        need = f"{QUARTERS} distinct recordings, in {QUARTERS} groups if there are groups"
    rare = {name: size for name, size in zip(corpus.classes, sizes, strict=True) if size < QUARTERS}
    if len(rare) in (0, len(corpus.classes)):  # if all are, splitting says so
        return corpus
    cause = f"Each class needs {need}, but {', '.join(f'{n!r} has {s}' for n, s in rare.items())}"
    logger.warning("%s. These are left out; give one an exemplar to search for it", cause)
    is_rare = corpus.annotations["class"].isin(list(rare))
    return replace(
        corpus,
        annotations=corpus.annotations[~is_rare].reset_index(drop=True),
        classes=[name for name in corpus.classes if name not in rare],
    )
