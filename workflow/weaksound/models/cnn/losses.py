"""Two published losses for bad labels. Both map (clips, classes) logits and tags to a mean.

No shape here depends on the values, so that a GPU can replay the update.
"""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits


def masked_loss(logits: Tensor, tags: Tensor, share: float) -> Tensor:
    """Return the cross-entropy without the `share` of absent tags that score highest, rounded up.

    Those are the likeliest to be missing labels (after Fonseca et al., 2020).
    """
    absent = tags == 0
    suspicion = logits.detach().masked_fill(~absent, -torch.inf).flatten()
    ranks = suspicion.argsort(descending=True, stable=True).argsort().view_as(logits)
    counted = ranks >= share * absent.sum()
    return (binary_cross_entropy_with_logits(logits, tags, reduction="none") * counted).mean()


def lq_loss(logits: Tensor, tags: Tensor, q: float) -> Tensor:
    """Return (1 − p^q) / q, where p is the chance that the network gives a tag's stated value.

    It is bounded, so a label that the network disbelieves pulls little (Zhang and Sabuncu, 2018).
    """
    log_p = -binary_cross_entropy_with_logits(logits, tags, reduction="none")
    return -torch.expm1(q * log_p).mean() / q
