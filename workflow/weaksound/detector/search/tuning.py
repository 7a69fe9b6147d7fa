"""The search's tuned constants, each with its reason. Stored models depend on none of them."""

# What is learned from.

SOUND_SECONDS = 2.2
"""A yes without edges, and the sound in a long exemplar, are learned from this much."""
ODDNESS_POWER = 1
"""Its rows count by this power of their squared length: odd sounds are long, and pauses short."""
LOCATING_ROUNDS = 3
"""Long exemplars agree on their sound within these."""

# The direction of a class.

SHRINKAGE = 6
"""In mean variances of the background. Heavy, since a few sounds fix only the leading axes."""
SPREAD_WEIGHT = 0.5
"""Directions in which the class's own sounds differ count as noise by this much."""
DENIED_WEIGHT = 0.5
"""So do those of the sounds that a listener denied."""
NEIGHBOUR_POWER = 3
"""Unheard rows join the mean by this power of their score, so that only close ones count."""
NEIGHBOUR_SHARE = 0.03
"""No more than this share of the background joins."""
MOST_NEIGHBOURS = 3
"""Together they weigh as this many confirmed sounds at most, so that answers soon outweigh them."""

# From rows to steps.

BRIEF_SECONDS = 1
"""Scores are averaged over this time, so that one row cannot match by chance."""
WIDE_SECONDS = 4.8
"""A recording's score also looks at this much, where a song or a bout goes on."""
MOST_LOSS = 2
"""In logits: the most that a lone brief sound loses by that."""

# Calibration. A score of 0 is the background's, and 1 that of the sounds that were learned from.

FOLDS = 5
"""The answers are scored by fits that have not seen their recordings."""
NEW_SOUND_SCORE = 0.6
"""What a new sound of the class scores, until held-out answers show it."""
MIDPOINT_SHARE = 0.7
"""Before any answer, the chance is a half at this share of that score."""
LOGITS_PER_SOUND = 10
"""And a new sound's logit is this far above the background's."""
MIDPOINT_PRIOR = 0.2
"""The standard deviation of the midpoint's share. A few noes may move it far."""
SLOPE_PRIOR = 0.3
"""That of the log slope. Narrow, since the answers lie in a small range of scores."""
SUREST_ROWS = 5
"""A class in doubt has a threshold that this many rows of the background reach."""

# Correcting a class of the labels.

CORRECTION_LOGITS = 5
"""The standard deviation of the correction at an answer, before that answer is known."""
