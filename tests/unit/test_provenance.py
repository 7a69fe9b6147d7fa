from datetime import datetime

import pytest

from headed import comment
from helpers import settings_with
from weaksound.audio.provenance import Clock, provenance_of
from weaksound.audio.start_times import zone_of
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
        ("a/5e0be100.wav", None, None, "a", None),
        ("a/60123456.wav", None, None, "a", None),
        ("a/20240501.WAV", None, "UTC", "a", None),
        ("a/120240501_063000.wav", None, None, "a", None),
        ("x/pond-010524-06h.flac", BY_PARTS, None, "pond", "2024-05-01T06:00:00"),
        ("a/2024-05-01 06.30.wav", r"/(?P<time>.+)\.", None, "a", "2024-05-01T06:30:00"),
        ("y/b/20240501_063000.WAV", r"/(?P<site>.+)/", None, "b", "2024-05-01T06:30:00"),
    ],
)
def test_sites_and_times(path, pattern, zone, site, time):
    found = provenance_of(path, "top", {}, pattern, zone and zone_of(zone))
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
    found = provenance_of(path, "top", {}, pattern)
    assert found.start is None
    assert note in found.notes[0]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"timezone": "Europe/Berlin"}, "timezone: should be like UTC"),
        ({"pattern": r"(?P<year>\d+)"}, "needs at least the parts year, month, day and hour"),
        ({"clocks": {"fen": {"timezone": "+2"}}}, "clocks.fen.timezone: should be like UTC"),
        ({"clocks": {"fen": {"add_seconds": "1h"}}}, "clocks.fen.add_seconds: "),
        ({"clocks": {"fen": {"add_seconds": 1e12}}}, "clocks.fen.add_seconds: "),
        ({"tags": "tags.csv"}, "give either source"),
    ],
)
def test_bad_settings_of_an_archive_are_named(entry, message):
    with pytest.raises(InputError, match=message):
        settings_with({"corpus": "mine", "corpora": {"mine": {"archive": "a"} | entry}})


@pytest.mark.parametrize(
    ("name", "time"),
    [
        ("20210907T043000+1000_REC [-20.1000 140.2000].flac", "2021-09-07T04:30:00+10:00"),
        ("201907 4T100000+1000_REC.flac", "2019-07-04T10:00:00+10:00"),
        ("Swift01_20210907_050000_-0400.wav", "2021-09-07T05:00:00-04:00"),
        ("Swift01_20210907_050000(-0330).wav", "2021-09-07T05:00:00-03:30"),
        ("U7_20210907_180000Z.flac", "2021-09-07T18:00:00+00:00"),
        ("a_20210907-180000_UTC+2.flac", "2021-09-07T18:00:00+02:00"),
        (
            "S20230304T071500.750000+0930_E20230304T071506.750000+0930_-20.10000+135.20000.wav",
            "2023-03-04T07:15:00.750+09:30",
        ),
        (
            "S20230304T072000250+0930_E20230304T072006250+0930_-20.1000+135.2000.wav",
            "2023-03-04T07:20:00.250+09:30",
        ),
        ("RIDGE_20230304_073000_900.wav", "2023-03-04T07:30:00.900"),
        ("5100.230714123005.wav", "2023-07-14T12:30:05"),
        ("671924262.200714123005.wav", "2020-07-14T12:30:05"),
        ("2023-07-14_05-20-00.wav", "2023-07-14T05:20:00"),
        ("OWL_100001_2023-07-14_T02-00-00.WAV", "2023-07-14T02:00:00"),
        ("20230714020000.mp3", "2023-07-14T02:00:00"),
        ("2024-05-01T06-30-00+09-30.wav", "2024-05-01T06:30:00+09:30"),
        ("20240501t063000z.wav", "2024-05-01T06:30:00+00:00"),
        ("a_20240501_063000_250_Z.wav", "2024-05-01T06:30:00.250+00:00"),
        ("a_20240501_063000_utc.wav", "2024-05-01T06:30:00+00:00"),
        ("5E0BE100.flac", "2020-01-01T00:00:00+00:00"),
        # What follows these times is no offset and no fraction.
        ("20240501_063000-0012.wav", "2024-05-01T06:30:00"),
        ("20240501_063000_Z-12.wav", "2024-05-01T06:30:00"),
        ("20240501_063000_utc_2.wav", "2024-05-01T06:30:00"),
        ("20240501_063000-01.wav", "2024-05-01T06:30:00"),
        ("20240501_063000Zone3.wav", "2024-05-01T06:30:00"),
        ("20240501_063000_+10.1213-075.0015.wav", "2024-05-01T06:30:00"),
        ("20240501_063000_00600.wav", "2024-05-01T06:30:00"),
        ("20240501_063000.5AFCD4F4.WAV", "2024-05-01T06:30:00"),
        ("20240501_063000.3gp", "2024-05-01T06:30:00"),
    ],
)
def test_names_give_their_times_with_offsets_and_fractions(name, time):
    _, start, notes = provenance_of(name, "top", {})
    assert (start.isoformat(), notes) == (datetime.fromisoformat(time).isoformat(), [])


@pytest.mark.parametrize(
    ("name", "time", "note"),
    [
        ("230705120005.wav", "2023-07-05T12:00:05", ""),
        ("190705120005.wav", "2019-07-05T12:00:05", ""),
        ("202307051200.wav", "2023-07-05T12:00:00", ""),
        ("200705_120005.wav", "2020-07-05T12:00:05", ""),
        ("2007-05-12 00.05.wav", "2007-05-12T00:05:00", ""),
        ("1958-05-12 06.30.wav", "1958-05-12T06:30:00", ""),
        ("5100.200705120005.wav", "2020-07-05T12:00:05", ""),
        ("200705120005.wav", "2007-05-12T00:05:00", "may also be 2020-07-05 12:00:05"),
        ("20230705T120005Z.wav", "2023-07-05T12:00:05+00:00", ""),
    ],
)
def test_a_pattern_tells_a_year_of_two_digits_from_one_of_four(name, time, note):
    _, start, notes = provenance_of(name, "top", {}, r"(5100\.)?(?P<time>.+)\.wav")
    assert start.isoformat() == time
    assert [note in text for text in notes] == [True] * bool(note)


MOTH = {"comment": comment("06:30:00 01/05/2024 (UTC)")}


@pytest.mark.parametrize(
    ("name", "headers", "zone", "time", "note"),
    [
        ("20240501_063000.WAV", MOTH, "UTC", "06:30:00+00:00", ""),
        ("20240501_063002.WAV", MOTH, None, "06:30:02+00:00", ""),
        ("20240501_083000+0200.WAV", MOTH, None, "08:30:00+02:00", ""),
        ("20240501_083000.WAV", MOTH, "UTC+2", "08:30:00+02:00", ""),  # renamed to local time
        ("20240501_063000.WAV", MOTH, "UTC+2", "06:30:00+00:00", "timezone UTC+02:00 is not used"),
        ("20240501_063000Z.wav", {}, "UTC+2", "06:30:00+00:00", "timezone UTC+02:00 is not used"),
        ("20240501_063500.WAV", MOTH, None, "06:35:00+00:00", "comment says 2024-05-01 06:30:00"),
        ("20240501_063000+0200.WAV", MOTH, None, "06:30:00+02:00", "but its name is used"),
        ("20241301_063000.WAV", MOTH, None, "06:30:00+00:00", "its path holds no valid date"),
        ("19700101_000200.WAV", MOTH, None, "06:30:00+00:00", ""),
        ("a.wav", {"bext time": "2024-05-01 06:30:00"}, "UTC+2", "06:30:00+02:00", ""),
        ("a.wav", MOTH | {"bext time": "2025-01-01 12:00:00"}, None, "06:30:00+00:00", "bext"),
        (
            "20240501_063000.wav",
            {"wamd timestamp": "2024-05-01 06:30:00+99:00"},
            *(None, "06:30:00", "its wamd timestamp holds no valid date"),
        ),
    ],
)
def test_a_stated_offset_is_kept_and_a_conflict_is_named(name, headers, zone, time, note):
    _, start, notes = provenance_of(name, "top", headers, None, zone and zone_of(zone))
    assert start.isoformat() == f"2024-05-01T{time}"
    assert [note in text for text in notes] == [True] * bool(note)


def test_a_clock_that_was_never_set_can_be_corrected():
    clocks = {"fen": Clock(add_seconds=1_714_521_600)}
    found = provenance_of("fen/19700101_000200.WAV", "top", {}, clocks=clocks)
    assert found.start == datetime(2024, 5, 1, 0, 2)


@pytest.mark.parametrize(
    ("site", "folders"),
    [
        ("fen", "2024/fen/Data 2023/fen 2019/fen fen/2024/05 20240501/fen 2024-05-01/fen"),
        ("fen", "Data/fen raw_data/2024/fen 2023-24/fen 202405/fen 240501/fen 01.05.2024/fen"),
        ("fen", "2024/05/fen 2024/05/01/fen 2024/04/30/fen May/fen spring_2024/fen visit2/fen"),
        ("fen", "20240501_fen 2024-05-01-fen/Data fen/20240501_STUDY 010524/fen"),
        ("fen", "2024/04/fen 2024/04/28/fen April/fen 2024/April/fen 2024/Spring/fen 01May24/fen"),
        ("fen", "2024/05-01/fen 2024/05_May/fen 2024/5/fen/Data"),
        ("12", "12 2024/12 12/2024 12/Data 2024/12/Data 12/north 2024/12/card1 2024/05/12"),
        ("05", "05 2024/05 2024/05/Data"),
        ("1001", "1001 2024/1001 1001/card1"),
        ("2001", "2001 2001/Data 2024/2001"),
        ("3", "2024/3/deployment1"),
        ("unit1", "2024/05/unit1 2024/04/29/unit1"),
        ("1MAR01", "1MAR01"),
        ("100101", "100101"),
        ("March", "March March/SD2"),
        ("fen_2024", "fen_2024"),
        ("SMA01", "2024 2024/Data 2024/05/01"),
        ("top", ". Data"),
    ],
)
def test_a_date_or_data_is_no_site_but_a_number_is(site, folders):
    paths = [f"{folder}/SMA01_20240501_063000.wav" for folder in folders.split()]
    found = {path: provenance_of(path, "top", {}).site for path in paths}
    assert found == dict.fromkeys(paths, site)


@pytest.mark.parametrize(
    ("root", "path", "site"),
    [
        ("/fen", "20240501/20240501_063000.WAV", "fen"),
        ("/fen/2024/Data", "20240501_063000.WAV", "fen"),
        ("/fen", "2015/Data/SM3__0__20150501$063000.wav", "SM3"),
        ("/fen", "Data/SM3__0__20150501$063000.wav", "fen"),
        ("/fen", "2023/5100.230714123005.wav", "5100"),
        ("/all", "2024/fen/20000101_000553.wav", "fen"),
        ("/all", "2024/fen/untimed.wav", "fen"),
        ("/all", "2024/05/01/fen/data", "fen"),
        ("/", "a.wav", ""),
    ],
)
def test_with_no_folder_for_it_the_site_is_the_recorder_or_the_archive(root, path, site):
    assert provenance_of(path, root, {}).site == site
