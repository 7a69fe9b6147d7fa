import numpy as np
import pytest

from helpers import events_of, index, read_labels, tone, write_audio
from weaksound.core.errors import InputError
from weaksound.runs.tasks.excerpts import cut_excerpts

RAVEN = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\t"
FILES = ["x/a.wav", "x/b.wav"]
WREN, ROBIN = ("wren", 0.2, 0.55), ("robin", 0.8, 0.8)


def spans_of(folder, texts, single=False, **entry):
    for name, text in texts.items():
        (folder / name).write_text(text)
    rows = read_labels(FILES, annotations=folder / name if single else folder, **entry)
    return {row.path: events_of(row) for row in rows}


def test_ravens_two_views_are_one_selection_and_audacitys_frequencies_no_label(tmp_path):
    rows = [f"1\t{view} 1\t1\t0.20\t0.55\t2100.0\twren" for view in ("Waveform", "Spectrogram")]
    texts = {
        "a.Table.1.selections.txt": "\r\n".join([f"{RAVEN}Species", *rows]),
        "b.txt": "0,200000\t0,550000\tWren\n\\\t2100.0\t6400.0\n0.800000\t0.800000\trobin\n",
        "README.txt": "Made in spring.",
    }
    assert spans_of(tmp_path, texts) == {"x/a.wav": [WREN], "x/b.wav": [WREN, ROBIN]}


def test_a_file_without_labels_is_a_recording_without_events(tmp_path):
    texts = {"a_labels.txt": "", "b.selections.txt": f"{RAVEN}Annotation\n"}
    assert spans_of(tmp_path, texts) == {"x/a.wav": [], "x/b.wav": []}


@pytest.mark.parametrize(
    "text",
    [
        "filename\tonset\toffset\tevent_label\na.wav\t0.2\t0.55\twren\nb.wav\t\t\t\n",
        "Spring\n\nFile;Start (s);End (s);Species\nA.WAV;0,2;0,55;wren\n\nb;NA;NA;NA\n",
        "x/a.wav\t0.200\t0.550\twren\nx/b.wav\n",
        "x/a.wav\tpark\t0.2\t0.55\twren\tmixture\nx/b.wav\tpark\n",
        f"{RAVEN}Begin File\tFile Offset (s)\tBird\n"
        "1\tS\t1\t60.2\t60.55\t0\ta.wav\t0.2\twren\n2\tS\t1\t1\t2\t0\tb.wav\t1\t\n",
    ],
)
def test_one_table_may_cover_many_recordings(tmp_path, text):
    assert spans_of(tmp_path, {"events.tsv": text}, single=True) == {
        "x/a.wav": [WREN],
        "x/b.wav": [],
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0.5\t0.2\twren\n", "line 1: it ends at 0.2 s, before it starts"),
        ("onset,offset,label\n0:01,0:02,wren\n", "line 2: '0:01' is no time"),
        ("onset;offset;label\n900;901;wren\n1,200;1,201;owl\n", "line 3: '1,200' may have a thou"),
        ("wren at dawn\n", "no header row"),
        (f"{RAVEN}Species\tCall type\n1\tS\t1\t1\t2\t0\twren\tsong\n", r"\{label: COLUMN\}"),
        (f"{RAVEN}Begin File\n1\tS\t1\t1\t2\t0\ta.wav\n2\tS\t1\t9\t9\t0\tb.wav\n", "File Offset"),
    ],
)
def test_faults_name_the_file_and_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"a\.txt.*{message}"):
        spans_of(tmp_path, {"a.txt": text})


def test_a_name_or_a_label_that_is_a_number_is_no_time(tmp_path):
    for name, text in (("all.txt", "412\t1\t2\towl\n"), ("413.txt", "1\t2\t7\n")):
        (tmp_path / name).write_text(text)
    rows = read_labels(["412.wav", "413.wav"], annotations=tmp_path)
    assert list(map(events_of, rows)) == [[("owl", 1, 2)], [("7", 1, 2)]]


def test_the_label_column_can_be_chosen(tmp_path):
    texts = {"a.txt": f"{RAVEN}Species\tCall type\n1\tS\t1\t1\t2\t0\twren\tsong\n"}
    assert spans_of(tmp_path, texts, columns={"label": "call type"}) == {
        "x/a.wav": [("song", 1, 2)]
    }


def test_times_are_cut_at_the_recordings_end_or_refused_beyond_it(tmp_path):
    write_audio(tmp_path / "a.wav", tone(500, 1))
    (labels := tmp_path / "a.txt").write_text("0.5\t1.2\twren\n")
    assert index(tmp_path, annotations=str(labels)).annotations["offset"].tolist() == [1]
    labels.write_text("500\t700\twren\n")
    with pytest.raises(InputError, match="starts at 500 s, but the recording lasts 1.00 s"):
        index(tmp_path, annotations=str(labels))


@pytest.mark.parametrize("untimed", [False, True])
def test_excerpts_by_hand(untimed):
    clip, spans = np.arange(40.0)[:, None], np.array([[1.0, 2.0], [1.5, 3.0], [3.9, 3.9]])
    found = cut_excerpts(clip, spans, np.eye(3, dtype=bool), 0.1, gaps=not untimed)
    excerpts = [(part[0, 0], part[-1, 0]) for part in found.clips]
    assert excerpts == [(9, 20), (14, 30), (37, 39), (0, 8), (31, 36)][: 3 if untimed else 5]
    assert (
        found.labels.tolist()
        == [[1, 1, 0], [1, 1, 0], [0, 0, 1], [0] * 3, [0] * 3][: len(excerpts)]
    )
