"""The likelihood of a clip's tags, when a class that is present may well go untagged."""

import torch
from torch import Tensor, nn

_EPSILON = 1e-6
_SHARED_SPEED = 3
"""The shared term of ρ moves faster, since every class is evidence for it."""


def pool(heard: Tensor, members: Tensor) -> Tensor:
    """Return (clips, classes) presence from (steps, classes) probabilities: Σp² / Σp."""
    return (members @ heard.square()) / (members @ heard + _EPSILON)


class TagModel(nn.Module):
    """Learns ρ, the chance that a present class is tagged, along with the network."""

    frequency: Tensor

    def __init__(self, labels: Tensor, first_chance: float = 0.5) -> None:
        super().__init__()
        self.register_buffer("frequency", (labels.sum(dim=0) + 1) / (len(labels) + 2))
        self.shared = nn.Parameter(torch.tensor([first_chance]).logit() / _SHARED_SPEED)
        self.per_class = nn.Parameter(torch.zeros(labels.shape[1]))

    def chance(self, complete: Tensor) -> Tensor:
        """Return (clips, classes) ρ: all but 1 for clips whose tags are known to be `complete`."""
        logits = _SHARED_SPEED * self.shared + self.per_class
        return torch.where(complete[:, None], 0.999, logits.sigmoid())

    def clip_loss(self, presence: Tensor, tags: Tensor, complete: Tensor) -> Tensor:
        """Return each clip's cross-entropy, with P(tagged) = ρ × P(present)."""
        tagged = (presence * self.chance(complete)).clamp(_EPSILON, 1 - _EPSILON)
        return nn.functional.binary_cross_entropy(tagged, tags, reduction="none").mean(dim=1)

    def step_loss(
        self, dominant: Tensor, members: Tensor, audible: Tensor, tags: Tensor, complete: Tensor
    ) -> Tensor:
        """Return each clip's mean over audible steps of −log Σ_c P(c dominates) × evidence_c.

        The evidence is how much likelier the clip's tags are if class c is present than they are
        overall. Every step thus learns from the tags, and not only the most telling one.
        """
        chance = self.chance(complete)
        evidence = torch.where(
            tags > 0, chance / self.frequency, (1 - chance) / (1 - self.frequency)
        )
        # A step of no class says nothing about the tags. Isolated events have no such steps.
        none = (~complete[:, None]).float()
        likelihood = (dominant * (members.T @ torch.cat([evidence, none], dim=1))).sum(dim=1)
        weights = members * audible
        return -(weights @ (likelihood + _EPSILON).log()) / (weights.sum(dim=1) + _EPSILON)
