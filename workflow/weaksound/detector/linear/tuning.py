"""The linear model's tuned constants, each with its reason. docs/glossary.md explains the words.

They are no settings, because they act together. Limits that only keep the arithmetic finite, and
sizes that only affect speed, stay beside the code that they serve. So do the projection's, since
an edit to those makes every stored vector stale. Stored models score by those that step_logits.py
and outline.py read: to change one of these, store it with the weights.
"""

import numpy as np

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
STARTS = 16
"""From just one, a class of a dozen tags settles on another's sound about one time in five."""
START_TEMPERATURE = 5
"""In nats. The starts are averaged by their likelihood, since the best one is partly luck."""
PEAKS_PER_INSTANCE = 2
"""The starts see only this many rows of an instance, which makes them cheap."""
MOST_FOR_SEVERAL_STARTS = 30_000
"""Instances times classes. Beyond this there is one start, to bound the time and the memory."""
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

# The classifier of rows.

DRAWN_ROWS = 2500
"""Of each kind: any rows, odd ones of no class, those of the classes, and mixed pairs of those."""
DRAWN_ROWS_PER_CLASS = 60
"""With many classes, the last two kinds have this many for each."""
DRAWN_WEIGHTS = np.array([0.35, 0.25, 0.2, 0.5])
"""What each kind weighs. Pairs weigh most, since a class must be found beside any other."""
POSITIVE_WEIGHT = 0.25
"""What a class's own rows weigh together, so that the penalty means the same for every class."""
DENIED_ODDNESS = 1
"""A row that a listener denied is drawn this many times as often as the oddest row."""
WEAKEST_MIXED = 0.2
"""The least share of a sound that goes into a pair. A masked one keeps little."""
ROW_PENALTY = 1e-3
"""Heavy, so that the weights stay near the class's mean, which a new background upsets least."""
ROW_ITERATIONS = 20
"""Of L-BFGS. Under so heavy a penalty, few are needed."""
INSTANCE_SHARE = 0.3
"""Of the blend of both classifiers. More tells lone sounds apart better, but loses overlaps."""
CLIP_SCORE_BOUNDS = (-3, 2.2)
"""In logits about the blend: a class that scores 0.9 in a recording has a likely event there."""
LEAST_ROW_SCORE = 0.15
"""Alone, a class is never likelier than not below this score of the classifier of rows."""
MASKING_LOGIT = -1.5
"""Above this, a sound may be masking another. It is low, since two at once weaken each other."""
COMPANION_GAIN = 1
"""What a class gains amid such a sound, in logits. More would give lone sounds a second label."""
LEAST_COMPANION_SCORE = -0.5
"""Takes the place of LEAST_ROW_SCORE there."""

# Lasting classes.

LASTING_SECONDS = 15
"""A recording must be this long to show that a sound lasts."""
LASTING_LEAST_ROWS = 15
"""And have this many rows, or a brief sound would fill a good share of them."""
LASTING_SMOOTHING_SECONDS = 8
"""Rows are averaged over this time, so that waves and gusts even out. Longer blurs the edges."""
LASTING_ROWS = 20_000
"""About the most rows that are learned from."""
LASTING_PENALTY = 2e-5
"""Lighter than for brief sounds, since a lasting one differs only a little from a background."""
LASTING_AUC = 0.7
"""The rows of brief classes reach about 0.55 against their recordings' tags, and rain 0.85."""
LASTING_SLACK = 0.15
"""Recordings may be told apart this much worse, in AUC, than by the sound's plain edges."""
LASTING_SLOPE = 3
"""Inherited tags are partly wrong, which flattens the logits. This restores a usual steepness."""
