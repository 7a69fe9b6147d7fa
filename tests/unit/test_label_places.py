"""Labels reach only their own recording, in a corpus and in a test set alike."""

from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from weaksound.audio.discover import find_audio
from weaksound.core.errors import InputError
from weaksound.corpus.listing import list_corpus
from weaksound.corpus.settings import CorpusSettings
from weaksound.labels.label import Label
from weaksound.labels.named_columns import Columns
from weaksound.labels.placing import Folder, archive_names, paths_in_archive, places_of
from weaksound.labels.truth import read_truth

LEVELS = [["north", "south", "North 2"], ["may", "june"], ["card1", "card2"]]
# Each has the same few names, in folders of any depth.
RECORDINGS = st.builds(
    lambda folders, depth, name: "/".join([*folders[:depth], name]),
    st.tuples(*map(st.sampled_from, LEVELS)),
    st.integers(1, len(LEVELS)),
    st.sampled_from(["0000", "0000.1", "10000"]),
)


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def write_labels(folder, recordings, kind):
    """Give each recording a class that is its own path."""
    header = "filename,onset,offset,label\n"
    for own in recordings:
        if kind == "audacity":
            write(folder / f"labels/{own}.txt", f"1\t2\t{own}\n")
        elif kind == "table in each folder":
            write(folder / f"labels/{own}.Table.csv", f"{header}{Path(own).name}.wav,1,2,{own}\n")
    if kind in ("audacity", "table in each folder"):
        return folder / "labels"
    start = {"relative": "", "here": f"{folder}/rec/", "moved": "E:/survey/rec/"}[kind]
    write(folder / "all.csv", header + "".join(f"{start}{r}.wav,1,2,{r}\n" for r in recordings))
    return folder / "all.csv"


def in_a_corpus(root, labels, **entry):
    entry = CorpusSettings(
        source=str(root), bad_files="skip", **{"annotations": str(labels)} | entry
    )
    return {root / own.path: set(own.classes) for own in list_corpus(root, "mine", entry).entries}


def in_a_test_set(root, labels, classes):
    files = [root / path for path in find_audio(root)]
    truth = read_truth(labels, [root], files, classes, Columns())
    return {file: {label.name for label in labels} for file, labels in truth.labels.items()}


@settings(max_examples=200)
@given(
    tree=st.dictionaries(RECORDINGS, st.sampled_from(["both", "audio", "labels"]), max_size=10),
    kind=st.sampled_from(["audacity", "table in each folder", "relative", "here", "moved"]),
    both=RECORDINGS,
    depth=st.integers(0, len(LEVELS)),
)
def test_labels_reach_only_their_own_recording(tmp_path_factory, tree, kind, both, depth):
    folder, tree = tmp_path_factory.mktemp("tree"), tree | {both: "both"}
    labelled = [own for own in tree if tree[own] != "audio"]
    labels = write_labels(folder, labelled, kind)
    for own in tree:
        if tree[own] != "labels":
            write(folder / f"rec/{own}.wav")
    root = folder.joinpath("rec", *Path(both).parent.parts[:depth])
    expected = {folder / f"rec/{own}.wav": {own} for own in tree if tree[own] == "both"}
    expected = {file: own for file, own in expected.items() if file.is_relative_to(root)}
    assert in_a_corpus(root, labels) == expected
    assert in_a_test_set(root, labels, labelled) == expected


@settings(max_examples=100)
@given(
    audio=st.sets(RECORDINGS, min_size=1, max_size=4),
    others=st.sets(RECORDINGS, min_size=1, max_size=3),
    kind=st.sampled_from(["audacity", "table in each folder", "relative", "here", "moved"]),
    depth=st.integers(0, 1),
)
def test_labels_of_absent_recordings_reach_none(tmp_path_factory, audio, others, kind, depth):
    folder, others = tmp_path_factory.mktemp("tree"), sorted(others - audio) or ["west/0000"]
    labels = write_labels(folder, others, kind)
    for own in audio:
        write(folder / f"rec/{own}.wav")
    root = folder.joinpath("rec", *Path(min(audio)).parts[:depth])
    with pytest.raises(InputError, match="is not in"):
        in_a_corpus(root, labels)
    with pytest.raises(InputError, match="names none of the audio"):
        in_a_test_set(root, labels, others)


@pytest.mark.parametrize(
    ("audio", "texts", "labels", "expected"),
    [
        (["n/0"], {"labels/0.txt": "own"}, "labels", {"n/0"}),
        (["n/0"], {"labels/0.txt": "other", "labels/n/0.txt": "own"}, "labels", {"n/0"}),
        (["0", "n/0"], {"labels/0.txt": "own"}, "labels", {"0"}),
        (["n/audio/0", "s/audio/0"], {"rec/n/labels/0.txt": "own"}, "rec", {"n/audio/0"}),
        (["n/0", "s/0"], {"labels/s/0.txt": "own"}, "labels/s", {"s/0"}),
        (["n/0", "s/1"], {"labels/s/0.txt": "other"}, "labels/s", set()),
        (["take"], {"labels/take.2.txt": "other"}, "labels", set()),
    ],
)
def test_label_files_beside_other_folders(tmp_path, audio, texts, labels, expected):
    for own in audio:
        write(tmp_path / f"rec/{own}.wav")
    for name, label in texts.items():
        write(tmp_path / name, f"1\t2\t{label}\n")
    found = {}
    with suppress(InputError):
        found = in_a_corpus(tmp_path / "rec", tmp_path / labels)
    assert found == {tmp_path / f"rec/{own}.wav": {"own"} for own in expected}


@pytest.mark.parametrize("sites", [["north"], ["north", "south"]])
def test_a_column_of_sites_tells_apart_files_of_one_name(tmp_path, sites):
    write(tmp_path / "all.csv", "site,file,start,end,label\nNorth,0,1,2,north\nSouth,0,1,2,south\n")
    for site in sites:
        write(tmp_path / f"rec/{site}/0.wav")
    assert in_a_corpus(tmp_path / "rec", tmp_path / "all.csv") == {
        tmp_path / f"rec/{site}/0.wav": {site} for site in sites
    }


def test_a_verdict_on_another_folder_is_placed_nowhere():
    archive, source = Folder(Path("/x/season"), ["0.wav"]), Folder(Path("/x/rec"), ["0.wav"])
    names = ["0.wav", "season/0.wav", "Season\\0", "south/0.wav"]
    places = [places_of([Label("", 0, 0, file=name)], archive, source)[0] for name in names]
    assert places == [("0.wav", None), (None, "0.wav"), (None, "0.wav"), (None, None)]


def test_the_names_that_pages_give_come_back_to_their_files():
    paths = ["cafe\u0301  1.wav", *(f"{number}.wav" for number in range(20))]
    archive, source = Folder(Path("/x/season"), paths), Folder(Path("/x/rec"), paths)
    # In any other order, a page would be out of date in every new process.
    assert list(archive_names(archive, source)) == sorted(paths)
    rows = [Label("", 0, 0, file=name) for name in ("caf\u00e9 1.wav", "season/caf\u00e9 1.wav")]
    assert places_of(rows, archive, source) == [(paths[0], None), (None, paths[0])]
    assert paths_in_archive(rows, archive, source) == [paths[0]] * 2  # as an audit's rows are
