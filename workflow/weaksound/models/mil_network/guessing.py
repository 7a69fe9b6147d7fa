"""Tags for unlabelled clips, from a network that has learned from the labelled ones."""

from weaksound.core.clips import Array

_PRIOR_TAGS = 10
"""Added to each class's count, since a few dozen tags say little about how common it is."""


def guess_tags(presence: Array, known_tags: Array) -> Array:
    """Tag each class in the clips where its (clips, classes) `presence` is highest.

    There are about as many tags as scores above one half. The classes share them as they share
    the `known_tags`, so that one which the network favours cannot swallow its neighbours.
    """
    counts = known_tags.sum(axis=0) + _PRIOR_TAGS
    quotas = (presence > 0.5).sum() * counts / counts.sum()
    ranks = (-presence).argsort(axis=0, kind="stable").argsort(axis=0)
    guessed: Array = ranks < quotas
    return guessed
