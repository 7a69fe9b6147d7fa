"""The constants that timing reads when it scores."""

from typing import NamedTuple


class TimingRules(NamedTuple):
    """A model stores them, so a change of these defaults moves no trained model's events."""

    # The fine spectrogram.

    core_seconds: float = 10
    margin_seconds: float = 3
    lowest_share: float = 1 / 400
    """Of the highest frequency: where the lowest band begins."""
    hops_per_frame: int = 4
    least_frame_samples: int = 256
    most_frame_seconds: float = 0.064
    faintest: float = 1e-3
    """Of the passage's mean magnitude. What is fainter counts as this."""
    zeros_are_background: bool = False
    """Only released models ask for that."""

    # Sharpening.

    share_of_threshold: float = 0.5
    """Sounds are looked for near the steps that reach this share of their class's threshold."""
    reach_seconds: float = 0.2
    """A sound may begin or end this far outside its steps. More would take in its neighbours."""
    flutter: float = 0.5
    """A background's levels flutter by about this much, which is 4 dB."""
    smoothed_bands: int = 3
    smoothed_seconds: float = 0.03
    nearby_seconds: float = 2
    share_of_peak: float = 0.3
    """A sound lasts while it stands out by this share of the most that it does nearby."""
    share_of_run: float = 0.5
    """That most is at least this share of the detection's, or its pauses would have sounds too."""
    least_peak: float = 0.5
    """In one band; noise evens out over several. Below it, the sound keeps its steps' times."""
    least_seconds: float = 0.02

    # From a network's chances to sounds. A usual sound lasts 20 frames or more.

    smoothed_frames: int = 5
    nearby_frames: int = 31
    least_chance: float = 0.05
