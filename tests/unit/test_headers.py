"""From files as recorders write them to the manifest's sites and times."""

import json
import os
import struct
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from headed import audiomoth, bext, chunk, comment, flac, guano, wamd, wav
from helpers import ROOT, settings_with
from weaksound.audio import discover
from weaksound.audio.containers import BadRecordingError
from weaksound.audio.headers import read_headers
from weaksound.audio.probe import probe
from weaksound.audio.provenance import provenance_of
from weaksound.cli.main import main
from weaksound.cli.survey import snakemake_arguments
from weaksound.core.contents import stamp_of
from weaksound.core.tables import read_table
from weaksound.survey import manifest

pytestmark = pytest.mark.usefixtures("here")

MODEL = str(ROOT / "tests/released/model_v2.h5")
ODD_GUANO = guano("2024-05-12T04:59:30Z", "Make:Open Acoustic Devices", pad=False)
ECHO_METER = " 2022-06-03 22:10:11+0100"
FILES = {
    "20240512_045930T.WAV": (
        audiomoth("04:59:30 12/05/2024 (UTC)", after=ODD_GUANO),
        "2024-05-12T04:59:30+00:00",
    ),
    "20240330_060000.WAV": (audiomoth("06:00:00 30/03/2024 (UTC+1)"), "2024-03-30T06:00:00+01:00"),
    "20240402_063000.WAV": (
        audiomoth("06:30:00 02/04/2024 (UTC-3:30)", "during deployment 200000F53C2B1A42"),
        "2024-04-02T06:30:00-03:30",
    ),
    "5E0BE100.WAV": (audiomoth("01:00:00 01/01/2020 (UTC+1)"), "2020-01-01T01:00:00+01:00"),
    "first firmware.WAV": (audiomoth("08:20:34 25/05/2018"), "2018-05-25T08:20:34+00:00"),
    "pond edge.WAV": (audiomoth("21:04:05 03/06/2022 (UTC-5)"), "2022-06-03T21:04:05-05:00"),
    "converted.flac": (
        flac(comment=comment("21:04:05 03/06/2022 (UTC-5)")),
        "2022-06-03T21:04:05-05:00",
    ),
    "S4A00001_20231008_051500.wav": (
        wav(after=wamd("2023-10-08 05:15:00+11:00")),
        "2023-10-08T05:15:00+11:00",
    ),
    "SMA00002_20231008_054500.wav": (
        wav(after=guano(" 2023-10-08 05:45:00-4:00")),
        "2023-10-08T05:45:00-04:00",
    ),
    "RIDGE_20230304_073000.wav": (
        wav(after=wamd("2023-03-04 07:30:00.900")),
        "2023-03-04T07:30:00.900",
    ),
    "best pass.wav": (wav(after=guano(ECHO_METER) + wamd(ECHO_METER)), "2022-06-03T22:10:11+01:00"),
    "floats.wav": (
        wav(after=guano("2022-06-03T22:10:11.5+5:45", "no colon"), floats=True),
        "2022-06-03T22:10:11.500+05:45",
    ),
    "unpadded.wav": (
        wav(after=chunk(b"note", b"odd", pad=False) + wamd("2023-03-04 07:30:00")),
        "2023-03-04T07:30:00",
    ),
    "cut.WAV": (audiomoth("21:04:05 03/06/2022 (UTC)")[:-999], "2022-06-03T21:04:05+00:00"),
    "STE-004.wav": (wav(first=bext("2023-09-20", "23:41:07")), "2023-09-20T23:41:07"),
    "T01.wav": (wav(first=bext("2023:09:20", "23-41-07")), "2023-09-20T23:41:07"),
    "blank.wav": (wav(first=bext("", "")), ""),
    "20210330_STUDY/data": (flac(), ""),
    "20210331_STUDY/data": (
        flac(RecordingStart="2021-03-31T04:00:01+1000"),
        "2021-03-31T04:00:01+10:00",
    ),
}


def write(files):
    for name, content in files.items():
        Path("season", name).parent.mkdir(parents=True, exist_ok=True)
        Path("season", name).write_bytes(content)


def surveyed(**entry):
    """Return the site, time and note of each file in the manifest."""
    corpora = {"mine": {"archive": "season"} | entry}
    entry = settings_with({"corpus": "mine", "corpora": corpora}).entry
    stamps = {name: stamp_of(f"season/{name}") for name in discover.find_all_audio(Path("season"))}
    manifest.manifest(
        *("season", entry.pattern, entry.timezone, entry.clocks),
        shards={1: stamps},
        listing=Path("listing"),
        table=Path("manifest.csv"),
    )
    return {r.path: (r.site, r.time, r.note) for r in read_table(Path("manifest.csv")).itertuples()}


def test_each_header_gives_its_time_and_is_read_once(monkeypatch):
    write({f"fen/{name}": content for name, (content, _) in FILES.items()})
    expected = {f"fen/{name}": ("fen", time, "") for name, (_, time) in FILES.items()}
    assert ODD_GUANO[4] % 2
    assert surveyed() == expected
    monkeypatch.setattr(manifest, "read_headers", None)
    assert surveyed() == expected


def test_a_clock_is_corrected_by_folder_then_by_site_then_for_all(caplog):
    moth = audiomoth("06:00:00 02/04/2024 (UTC)")
    folders = ["2024/fen/a", "2024/fen/b", "2024/heath", "2024/12"]
    write({f"{folder}/20240402_060000.WAV": moth for folder in folders})
    clocks = {
        "fen": {"timezone": "UTC+2"},
        "2024\\fen\\b\\": {"add_seconds": -90},
        12: {},
        "*": {"timezone": "UTC-5", "add_seconds": 86_400},
        "heth": {"add_seconds": 1},
    }
    found = surveyed(clocks=clocks)
    assert [found[f"{folder}/20240402_060000.WAV"][1] for folder in folders] == [
        "2024-04-02T06:00:00+02:00",
        "2024-04-02T05:58:30+00:00",
        "2024-04-03T06:00:00-05:00",
        "2024-04-02T06:00:00+00:00",
    ]
    assert "states UTC, which clocks replaces" in found["2024/fen/a/20240402_060000.WAV"][2]
    assert "-90 s" in found["2024/fen/b/20240402_060000.WAV"][2]
    (warning,) = (record.message for record in caplog.records if "clocks" in record.message)
    assert "'heth' is no site or folder" in warning
    assert "did you mean 'heath'" in warning


def test_the_command_takes_corrections():
    Path("season").mkdir()
    options = ["--clock", "fen=UTC+2", "--clock", "fen=-90", "--clock", "a=b=+3600"]
    arguments = snakemake_arguments([MODEL, "season", *options])
    corpora = json.loads(next(a for a in arguments if a.startswith("corpora=")).partition("=")[2])
    clocks = settings_with({"corpus": next(iter(corpora)), "corpora": corpora}).entry.clocks
    found = {site: (clock.timezone, clock.add_seconds) for site, clock in clocks.items()}
    assert found == {"fen": ("UTC+2", -90), "a=b": (None, 3600)}


def test_predict_reads_headers_and_finds_audio_with_no_suffix(capsys):
    write({"2022/fen/Data/pond": FILES["pond edge.WAV"][0], "2022/README": b"Two cards."})
    main(["predict", MODEL, "season", "--format", "csv", "--threshold", "1e-12", "--any-rate"])
    _, site, time, *_ = capsys.readouterr().out.splitlines()[1].split(",")
    assert (site, time[:19], time[-6:]) == ("fen", "2022-06-03T21:04:05", "-05:00")


def test_only_files_with_no_suffix_are_opened_and_only_audio_is_listed(monkeypatch):
    audio = {"a/data": flac(), "a/5100.230714123005": wav(), "a/b.wav": b""}
    texts = {"README": b"RIFF files", "LICENSE": "Free".encode("utf-16"), "a/empty": b""}
    write(audio | texts | {"a/log.txt": wav(), "a/.hidden": wav()})
    os.mkfifo("season/pipe")
    opened = []

    def noting_open(path, *arguments, **options):
        opened.append(path.name)
        return open(path, *arguments, **options)

    monkeypatch.setattr(discover, "open", noting_open, raising=False)
    assert discover.find_all_audio(Path("season")) == sorted(audio)
    assert sorted(opened) == ["5100.230714123005", "LICENSE", "README", "data", "empty"]
    assert discover.find_audio(Path("season")) == ["a/b.wav"]


def test_a_wac_file_has_its_time_and_gets_advice():
    head = struct.pack("<4sBBHHHIIHH", b"WAac", 2, 1, 256, 32, 0, 48_000, 0, 16, 0)
    write({"creek/CREEK_20140503_050000.wac": head})
    assert list(surveyed().values()) == [("creek", "2014-05-03T05:00:00", "")]
    with pytest.raises(BadRecordingError, match="convert it to WAV with their Kaleidoscope"):
        probe(Path("season/creek/CREEK_20140503_050000.wac"), max_minutes=1)


def test_a_damaged_header_stops_nothing():
    contents = [content for content, _ in FILES.values()]

    @settings(max_examples=150, derandomize=True, deadline=None, database=None)
    @given(st.sampled_from(contents), st.integers(-120, 480), st.binary(min_size=1, max_size=4))
    def check(content, place, damage):
        Path("a.wav").write_bytes(content[:place] + damage + content[place:][len(damage) :])
        found = provenance_of("fen/a.wav", "season", read_headers("a.wav"))
        assert found.site == "fen"
        assert found.start is None or 1900 <= found.start.year < 2100

    check()
