import pytest

from helpers import settings_with
from weaksound.audio.provenance import provenance_of, zone_of
from weaksound.core.errors import InputError

BY_PARTS = r"(?P<site>\w+)-(?P<day>\d\d)(?P<month>\d\d)(?P<year>\d\d)-(?P<hour>\d\d)h"


@pytest.mark.parametrize(
    ("path", "pattern", "zone", "site", "time"),
    [
        ("001/20240501_063000.WAV", None, None, "001", "2024-05-01T06:30:00"),
        ("a/24F319_20240501_063000T.WAV", None, "UTC+2", "a", "2024-05-01T06:30:00+02:00"),
        ("a/Data/SMA01_20240501_063000_000.wav", None, "UTC", "a", "2024-05-01T06:30:00+00:00"),
        ("SM3__0__20150501$063000.wav", None, "UTC-03:30", "top", "2015-05-01T06:30:00-03:30"),
        ("a/5E0BE100.WAV", None, None, "a", "2020-01-01T00:00:00+00:00"),
        ("a/5E0BE100.WAV", None, "UTC-5", "a", "2019-12-31T19:00:00-05:00"),
        ("a/20240501.WAV", None, "UTC", "a", None),
        ("a/120240501_063000.wav", None, None, "a", None),
        ("x/pond-010524-06h.flac", BY_PARTS, None, "pond", "2024-05-01T06:00:00"),
        ("a/2024-05-01 06.30.wav", r"/(?P<time>.+)\.", None, "a", "2024-05-01T06:30:00"),
        ("y/b/20240501_063000.WAV", r"/(?P<site>.+)/", None, "b", "2024-05-01T06:30:00"),
    ],
)
def test_sites_and_times(path, pattern, zone, site, time):
    found = provenance_of(path, "top", pattern, zone and zone_of(zone))
    assert (found.site, found.start and found.start.isoformat(), found.notes) == (site, time, [])


@pytest.mark.parametrize(
    ("path", "pattern", "note"),
    [
        ("20241301_063000.WAV", None, "no valid date"),
        ("2024111.wav", r"(?P<time>\d+)", "no valid date"),
        ("19700101_000200.WAV", None, "clock was not set"),
        ("other.wav", BY_PARTS, "misses the pattern"),
    ],
)
def test_a_doubtful_time_stays_empty_with_a_note(path, pattern, note):
    found = provenance_of(path, "top", pattern)
    assert found.start is None
    assert note in found.notes[0]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"timezone": "Europe/Berlin"}, "timezone: should be like UTC"),
        ({"pattern": r"(?P<year>\d+)"}, "needs at least the parts year, month, day and hour"),
        ({"tags": "tags.csv"}, "give either source"),
    ],
)
def test_bad_settings_of_an_archive_are_named(entry, message):
    with pytest.raises(InputError, match=message):
        settings_with({"corpus": "mine", "corpora": {"mine": {"archive": "a"} | entry}})
