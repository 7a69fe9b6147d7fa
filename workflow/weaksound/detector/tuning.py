"""The detector's tuned constants, each with its reason. docs/glossary.md explains the words.

They are no settings, because they act together; benchmarks/run_suite.py measures a change of any.
No stored model depends on them, since it keeps those that score in its `Rules`. Limits that only
keep the arithmetic finite, and sizes that only affect speed, stay beside the code that they serve.
So do the projection's, since an edit to those makes every stored vector stale.
"""

# Scoring.

INSTANCE_SECONDS = 7.7
"""Long enough to hold a whole sound, and short enough to hold few others."""
BRIEF_SECONDS = 1
"""Scores are averaged over this time, so that one row cannot match by chance."""
SOFTNESS = 2
"""Of the soft maximum over an instance's rows, in logits. A hard one would train one row each."""
RIVALRY = 0.5
"""In ranking recordings, a class loses this much for each logit by which another leads it."""
RIVAL_SECONDS = 2.9
"""Two sounds overlap within this time, as rows blur them."""
BELOW_EVENTS, ABOVE_EVENTS = 3, 2.2
"""In logits: a class that scores 0.9 in a recording has a likely event there."""
THRESHOLD_SHARE = 0.6
"""Of the threshold that suits the held-out clips. New takes and masked sounds score lower."""

# Holding out.

PARTS = 12
"""A part is judged by the prototypes of all the others, so that many parts waste few tags."""
FOLDS = 4
"""Each costs a regression, so there are fewer. Part ``p`` is in fold ``p % FOLDS``."""

# Locating the classes by their prototypes.

PEAKS_PER_INSTANCE, PEAK_SECONDS = 2, 1.6
"""Prototypes see only the oddest rows of an instance, no two of which are one sound's."""
TAGGED_ROUNDS = 2
"""The first rounds trust the tags alone, since the prototypes are too rough to overrule them."""
INFERRED_ROUNDS = 4
"""The later rounds also learn from untagged bags that seem to hold the class."""
STARTS = 16
"""From just one, a class of a dozen tags settles on another's sound about one time in five."""
START_TEMPERATURE = 5
"""In nats. The starts are averaged by their likelihood, since the best one is partly luck."""
MOST_FOR_SEVERAL_STARTS = 30_000
"""Instances times classes. Beyond this there is one start, to bound the time and the memory."""
SHARPNESS = 40
"""Of the soft maximum over likenesses. They differ by tenths, so nearly all goes to the best."""
KNOWN_WEIGHT = 3
"""In a prototype, an exemplar or a time that a person gave is worth this many guessed ones."""
TOWARDS_KNOWN = 0.5
"""A row that is nearer to such a sound than to the prototype gains this share of the difference."""
MOST_KNOWN = 16
"""Of each class. One with more such sounds has a good prototype without them."""
DENIED_LIKENESS = 1
"""What a row loses where a listener denied the class: about all that a good match has."""

# Calibration by tags. These four are standard deviations of normal priors, on standardised scores.

COMMON_SLOPE_PRIOR = 7
"""Wide. It only keeps the slope finite where the scores part the tags perfectly."""
TAG_CHANCE_PRIOR = 4.5
"""Of the logit of ρ. Wide too, since anything from few tags to all of them may be given."""
CLASS_SLOPE_PRIOR = 0.3
"""Of a class's log slope about the common one. Narrow, since a few tags cannot fix a slope."""
CLASS_OFFSET_PRIOR = 1
"""Of a class's offset about the common one. Wider, since some classes are far rarer."""
PRIOR_TAGS = 2
"""Tags count as complete until the data say otherwise: that belief is worth this many tags."""

# The head that gives events.

DRAWN_ROWS, DRAWN_ROWS_PER_CLASS = 2500, 60
"""Of each kind. With many classes, their own rows and their pairs have this many for each."""
PLAIN_WEIGHT, ODD_WEIGHT, CLASS_WEIGHT, PAIR_WEIGHT = 0.35, 0.25, 0.2, 0.6
"""What each kind weighs. Pairs weigh most, since a class must be found beside any other."""
UNHEARD_WEIGHT = 0.2
"""Of the odd rows of unheard audio. More removes no further false alarm, and loses faint sounds."""
POSITIVE_WEIGHT = 0.25
"""What a class's own rows weigh together, so that the penalty means the same for every class."""
WEAKEST_MIXED = 0.2
"""The least share of a sound that goes into a pair. A masked one keeps little."""
ROW_PENALTY = 1e-3
"""Heavy, so that the weights stay near the class's mean, which a new background upsets least."""
ROW_ITERATIONS = 20
"""Of L-BFGS. Under so heavy a penalty, few are needed."""
LEAST_ROW_SCORE = 0.15
"""A class should be past this score to be likelier than not."""
MOST_CAUTION = 3
"""In logits: the most that it loses for that. Any more loses the faint calls of a plain class."""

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

# Searching. A score of 0 is the background's, and 1 that of the sounds that were learned from.

SOUND_SECONDS = 2.2
"""A yes without edges, and the sound in a long exemplar, are learned from this much."""
LOCATING_ROUNDS = 3
"""Long exemplars agree on their sound within these."""
SHRINKAGE = 6
"""In mean variances of the background. Heavy, since a few sounds fix only the leading axes."""
NEIGHBOUR_POWER, NEIGHBOUR_SHARE = 3, 0.03
"""Unheard rows join the mean by this power of their score, and no more than this share of them."""
MOST_NEIGHBOURS = 3
"""Together they weigh as this many confirmed sounds at most, so that answers soon outweigh them."""
NEW_SOUND_SCORE = 0.6
"""What a new sound of the class scores, until held-out answers show it."""
MIDPOINT_SHARE, LOGITS_PER_SOUND = 0.7, 10
"""Before any answer, the logit is 0 at this share of that score, and rises this much up to it."""
MIDPOINT_PRIOR, SLOPE_PRIOR = 0.2, 0.3
"""Standard deviations of that share, which a few noes may move far, and of the log slope."""
CORRECTION_LOGITS = 5
"""The standard deviation of a tagged class's correction at an answer, before that is known."""
DENIED_SHARE, PRIOR_NOES = 0.3, 3
"""This much of the denied sounds' mean is taken from the class's, and half at three noes."""
DOUBTFUL_SOUNDS_AN_HOUR = 1
"""A class in doubt finds about this many in the background, so that it floods no archive."""
SUREST_SHARE = 0.95
"""And any with this share of their score, or a sound that recurs alike would pass only by luck."""
