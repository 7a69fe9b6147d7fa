"""All that is known about tables in advance. Names ignore case, spaces and punctuation."""

import re
from typing import NamedTuple

NAMES = {
    "file": "filename file_path path fname file recording audio_filename audio_file audio_path "
    "slice_file_name sound_file item_id ytid begin_file begin_path",
    "onset": "begin_time_s begin_time onset onset_s start start_time start_s start_time_s "
    "start_seconds start_time_seconds begin",
    "offset": "end_time_s offset offset_s end end_time end_s end_seconds end_time_seconds stop "
    "stop_seconds",
    "duration": "duration duration_s",
    "present": "present presence verdict",
    "group": "group groups",
    "site": "site site_id site_name location station recorder",
    "file_offset": "file_offset_s file_offset",
    "end_file": "end_file end_path",
}
"""The usual names of each role's column. The first that a table has counts."""
TAG_NAMES = "tags tag event_labels event_label labels label positive_labels primary_label"
LOOSE_TAG_NAMES = "category class classes class_name species scene_label"
"""These may also describe a recording whose classes stand in other columns."""
EVENT_NAMES = f"{LOOSE_TAG_NAMES} annotation annotations call_type common_name"

FURTHER_TAGS = re.compile(r"secondary(label|tag)s?|(tag|label|species)\d+")
BOOKKEEPING = re.compile(
    r"(clip)?(start|begin|end|stop(?=.))(time)?(s|sec|seconds)?|onset|offset|duration|length"
    r"|seconds|time|date|year|month|week|day|hour|fold|split|take|id|index|unnamed\d+|channels?"
    r"|samplerate|lat(itude)?|lon(gitude)?|rating|(manually)?(checked|reviewed)|manuallyverified"
    r"|(dataset|class|label)id|site(id)?|notes?|remarks?|comments?"
    r"|annotator|observer|analyst|reviewer|listener|initials"
)
MEASURE = re.compile(  # of the name as it is written, with its unit
    r".*\((m?s|k?hz.*|db.*|u|bits|samples|frames|%)\)|selection|view|channel|(begin|end) .+"
    r"|score|confidence",
    re.IGNORECASE,
)
CONFIRMS = re.compile(r"(is)?(valid(ated)?|correct|confirmed|verified|accepted|keep)")
REJECTS = re.compile(r"(is)?(invalid|wrong|rejected|excluded?|absent|falsepositive|deleted?)")
NO_LABELS = re.compile(r"readme.*|licen[cs]e|birdnet_analysis_params", re.IGNORECASE)
"""Text files that lie among label files."""
LABEL_FOLDERS = {"labels", "annotations", "selections", "tables", "raven", "audacity"}
AUDIO_FOLDERS = {"audio", "recordings", "wav", "data"}
"""Both kinds only say what a folder holds, and not where it was recorded."""


class Layout(NamedTuple):
    """What a kind of table means, beyond the usual names."""

    telling: str = ""
    """The columns that it is known by."""
    roles: dict[str, str] = {}
    """Also: `folder` and `genus` go before the file and the label, a row whose `annotator` is 0
    overrules its file's others, and `ignore` is not read."""
    times_are_events: bool = True
    """Otherwise they say where a clip was cut from."""
    times_run_on: bool = False
    """From one file into the next."""
    spellings: tuple[str, ...] = ("{}",)
    """What the file of a row may be called."""


LAYOUTS = {
    "ESC-50": Layout(
        "target category src_file",
        {"label": "category", "group": "src_file", "ignore": "target esc10"},
    ),
    "UrbanSound8K": Layout(
        "fsID classID", {"label": "class class_name", "group": "fsID"}, times_are_events=False
    ),
    "SONYC-UST": Layout(
        "sensor_id annotator_id audio_filename", {"group": "sensor_id", "annotator": "annotator_id"}
    ),
    # Downloaders put a Y before a video's name, or the clip's times after it.
    "AudioSet": Layout("ytid", times_are_events=False, spellings=("{}", "Y{}", "{}_*", "Y{}_*")),
    "AudioSet, strong": Layout("segment_id start_time_seconds", {"file": "segment_id"}),
    "Kaleidoscope": Layout(
        "in_file offset duration",
        {"file": "in_file", "folder": "folder", "onset": "offset", "label": "manual_id"},
    ),
    "Raven": Layout(
        "begin_time_s", {"file": "begin_file begin_path", "genus": "genus"}, times_run_on=True
    ),
    # These three also have a rewrite in exports.py.
    "DAS": Layout("name start_seconds stop_seconds", {"label": "name"}),
    "Audition": Layout(
        "name start duration time_format", {"label": "name", "ignore": "time_format type"}
    ),
    "Chirpity": Layout(
        "detection_start detection_end common_name start_s",
        {"label": "common_name", "ignore": "detection_start detection_end file_offset call_count"},
    ),
    "genus and species": Layout("genus species", {"genus": "genus"}),
}
