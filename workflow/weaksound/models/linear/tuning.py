"""The linear model's tuned constants, each with its reason. docs/glossary.md explains the words.

They are no settings, because they act together. Limits that only keep the arithmetic finite, and
sizes that only affect speed, stay beside the code that they serve.
"""

import numpy as np

# Projecting rows of features to vectors.

SAMPLED_ROWS = 12_000
"""The axes are fitted to this many rows: an hour's worth, whatever the size of the corpus."""
ROWS_PER_AXIS = 6
"""With fewer, each row would have an axis of its own, which new audio does not."""
OUTLIER_DEVIATIONS = 2
"""Rows are scaled down softly to this root mean square, so that a few odd ones set no axis."""
SHRINKAGE = 5
"""Axes with less than this many times the mean variance are not lifted fully: they hold noise."""

# Cutting recordings.

INSTANCE_SECONDS = 7.7
"""Long enough to hold a whole sound, and short enough to hold few others."""
PARTS = 12
"""A part is judged by the prototypes of all the others, so that many parts waste few tags."""
FOLDS = 4
"""Each costs a regression, so there are fewer. Part ``p`` is in fold ``p % FOLDS``."""

# Locating the classes by their prototypes.

PEAK_SECONDS = 2.2
"""The first prototypes take one row from each such time, so that a long sound counts only once."""
PEAK_POWER = 4
"""That row counts by this power of its length: odd sounds are long, and background is short."""
TAGGED_ROUNDS = 2
"""The first rounds trust the tags alone, since the prototypes are too rough to overrule them."""
INFERRED_ROUNDS = 4
"""The later rounds also learn from untagged bags that seem to hold the class."""
SHARPNESS = 40
"""Of the soft maximum over likenesses. They differ by tenths, so nearly all goes to the best."""
SMOOTHING_SECONDS = 1
"""Likeness is averaged over this time, so that one row cannot match by chance."""
COMPETITION_SECONDS = 2.9
"""Classes compete for all within this time, so that two cannot share one sound between them."""
KNOWN_WEIGHT = 3
"""In a prototype, a time that a person gave is worth this many guessed ones."""
DENIED_LIKENESS = 1
"""What a row loses where a listener denied the class: about all that a good match has."""
ANCHORS_PER_CLASS = 16
"""Of either kind. A class with more has a good prototype without them."""
TOWARDS_ANCHOR = 0.5
"""A row that is nearer to a confirmed sound than to the prototype gains this share of the lead."""
AWAY_FROM_ANCHOR = 2
"""It loses more for a denied sound, which the prototype itself had mistaken for the class."""

# Regression.

SOFTNESS = 2
"""Of the soft maximum over an instance's rows, in logits. A hard one would train one row each."""

# Calibration. These four are standard deviations of normal priors, on standardised scores.

COMMON_SLOPE_PRIOR = 7
"""Wide. It only keeps the slope finite where the scores part the tags perfectly."""
TAG_CHANCE_PRIOR = 4.5
"""Of the logit of ρ. Wide too, since anything from few tags to all of them may be given."""
OWN_SLOPE_PRIOR = 0.3
"""Of a class's log slope about the common one. Narrow, since a few tags cannot fix a slope."""
OWN_OFFSET_PRIOR = 1
"""Of a class's offset about the common one. Wider, since some classes are far rarer."""
PRIOR_TAGS = 2
"""Tags count as complete until the data say otherwise: that belief is worth this many tags."""

# From rows to steps.

NEARBY_SECONDS = 1.6
"""About one sound, as rows blur it. Shorter pauses are filled, and rivals compete within it."""
RIVALRIES = np.array([0, 0.25, 0.5, 1])
"""What a class loses for each logit by which another leads it. The tags choose among these."""
RIVALRY_PRIOR = 8
"""In nats, for full rivalry. A few dozen tags hardly tell, and sparse sounds seldom overlap."""
ECHO_LOSS_PER_LEAD = 4
"""For events, a class loses this many logits per logit of a rival's lead: one sound, one label."""
MOST_ECHO_LOSS = 5
"""But no more than this, so that a class that is all but certain keeps its event."""
