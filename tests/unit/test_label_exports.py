"""Label files of the kinds that people publish, or that their programs export."""

from pathlib import Path

import openpyxl
import pytest

from helpers import events_of, index, read_labels, tone, write_audio
from weaksound.core.errors import InputError
from weaksound.corpus.listing import list_corpus
from weaksound.corpus.settings import CorpusSettings

RAVEN = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tHigh Freq (Hz)"
FILES = ["a.wav", "b.wav"]
TWO_SITES = ["north/0430.WAV", "south/0430.WAV"]

pytestmark = pytest.mark.usefixtures("here")


def raven(columns, *rows):
    """A selection table with further `columns`. A row has its two times, and then their cells."""
    lines = [[RAVEN, *columns]]
    lines += [[n, "Spectrogram 1", 1, *row[:2], 500, 9000, *row[2:]] for n, row in enumerate(rows)]
    return "".join("\t".join(map(str, line)) + "\n" for line in lines)


def write(texts):
    for name, text in texts.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def events(labels, files=FILES, **entry):
    """Return each file's events, from one table or from a folder's {name: text}."""
    is_folder = isinstance(labels, dict)
    write({f"labels/{n}": text for n, text in labels.items()} if is_folder else {"all.txt": labels})
    listed = read_labels(files, annotations="labels" if is_folder else "all.txt", **entry)
    return {file.path: events_of(file) for file in listed}


def tagged(text, files=FILES, **entry):
    write({"tags.csv": text})
    return read_labels(files, tags="tags.csv", **entry)


def tags(text, files=FILES, **entry):
    return [list(file.classes) for file in tagged(text, files, **entry)]


def listing(names, **entry):
    write({f"rec/{name}": "" for name in names})
    found = list_corpus(Path("rec"), "mine", CorpusSettings(source="rec", **entry))
    return found.classes, {file.path: file.classes for file in found.entries}


def test_the_table_of_a_site_that_is_not_given_is_named_and_lands_nowhere(caplog):
    labels = {
        "north/0430.Table.1.selections.txt": raven(["Species"], (1, 2, "wren")),
        "south/0430.Table.1.selections.txt": raven(["Species"], (3, 4, "owl")),
    }
    assert events(labels, TWO_SITES[:1]) == {"north/0430.WAV": [("wren", 1, 2)]}
    assert "south/0430.Table.1.selections.txt: 'south/0430' is not in /audio" in caplog.text
    with pytest.raises(InputError, match="east/0430.WAV has that name, but lies in another folder"):
        events(labels, ["east/0430.WAV", "north/0430.WAV"])


def test_pos_rows_are_events_and_unk_rows_are_neither_present_nor_absent():
    text = "Audiofilename,Starttime,Endtime,Q\na.wav,1,2,POS\na.wav,3,4,UNK\nb.wav,5,6,NEG\n"
    assert events(text) == {"a.wav": [("Q", 1, 2)], "b.wav": []}
    assert [
        tuple(label[:3] for label in file.labels if label.present is None)
        for file in read_labels(FILES, annotations="all.txt")
    ] == [
        (("Q", 3, 4),),
        (),
    ]


@pytest.mark.parametrize(
    ("column", "yes", "no", "columns"),
    [
        ("present", "PRESENT", "NOT_PRESENT", {}),
        ("Verdict", "correct", "false positive", {}),
        ("gehört", "1", "0", {"present": "Gehört"}),
    ],
)
def test_a_denied_row_is_no_label(column, yes, no, columns):
    rows = f"a.wav,1,2,dog,{yes}\na.wav,1,2,siren,{no}\nb.wav,2,3,dog,{no}\n"
    text = f"filename,onset,offset,label,{column}\n{rows}"
    assert events(text, columns=columns) == {"a.wav": [("dog", 1, 2)], "b.wav": []}
    assert tags(text, columns=columns) == [["dog"], []]


@pytest.mark.parametrize(
    ("column", "first", "second"),
    [("heard", 1, 0), ("ok", "no", "no"), ("state", "new", "rejected"), ("valid", "x", ""),
     ("rejected", "", "x")],
)  # fmt: skip
@pytest.mark.parametrize("read", [events, tags])
def test_a_column_that_may_deny_a_row_is_asked_about(read, column, first, second):
    text = f"file,onset,offset,label,{column}\na.wav,1,2,dog,{first}\nb.wav,1,2,cat,{second}\n"
    with pytest.raises(InputError, match=rf"present: {column}.*ignore: \[{column}\]"):
        read(text)
    assert "cat" in str(read(text, columns={"ignore": column}))


def test_a_timed_label_may_be_a_list():
    assert events("filename,start,end,primary_label\na.wav,0,5,wren;owl\n") == {
        "a.wav": [("owl", 0, 5), ("wren", 0, 5)]
    }


def test_an_events_name_keeps_its_comma_as_a_tag_too():
    text = "filename\tonset\toffset\tevent_label\na.wav\t1\t2\tGate, metal\n"
    assert events(text) == {"a.wav": [("Gate, metal", 1, 2)]}
    assert tags(text) == [["Gate, metal"]]


@pytest.mark.parametrize("measures", [{}, {"Peak Freq Contour (Hz)": "4100.0;4300.5"}])
@pytest.mark.parametrize(("classes", "name"), [(None, "event"), (["owl"], "owl")])
def test_selections_without_labels_are_one_class(measures, classes, name):
    labels = {"a.selections.txt": raven(measures, (1, 2, *measures.values()))}
    assert events(labels, classes=classes) == {"a.wav": [(name, 1, 2)]}


def test_the_label_is_found_or_listed_after_any_number_of_measures():
    measures = {f"Measure {n} (dB)": 1.5 for n in range(50)} | {"Contour (Hz)": "90.0;95.5"}
    table = raven([*measures, "Sound type"], (1, 2, *measures.values(), "grunt"))
    assert events({"a.txt": table}) == {"a.wav": [("grunt", 1, 2)]}
    with pytest.raises(InputError, match="no column 'Sound'; it has .*Sound type"):
        events({"a.txt": table}, columns={"label": "Sound"})


def test_an_empty_table_with_a_column_of_files_is_a_recording_without_events():
    columns = ["Begin File", "File Offset (s)", "Species"]
    labels = {"a.Table.1.txt": raven(columns, (1, 2, "a.wav", 1, "wren")), "b.txt": raven(columns)}
    assert events(labels) == {"a.wav": [("wren", 1, 2)], "b.wav": []}


def test_a_selection_across_two_files_is_in_both_or_else_named():
    columns = ["Begin File", "End File", "File Offset (s)", "Species"]
    rows = [(5, 9, "a.wav", "b.wav", 5, "frog"), (10, 11, "b.wav", "b.wav", 4, "owl")]
    write({"night.txt": raven(columns, *rows)})
    for seed, name in enumerate(FILES):
        write_audio(Path("rec", name), tone(500, 6, 8000, seed), 8000)
    known = index(Path("rec"), annotations="night.txt").annotations
    assert known[["path", "class", "onset", "offset"]].to_numpy().tolist() == [
        ["a.wav", "frog", 5, 6],
        ["b.wav", "frog", 0, 3],
        ["b.wav", "owl", 4, 5],
    ]
    with pytest.raises(InputError, match="line 2: it runs on into b.wav"):
        events(raven(columns, rows[0]))


def test_a_species_goes_with_its_genus():
    text = "genus,species,name,filename\nParus,major,Tit,a.wav\nPicus,Picus viridis,,b.wav\n"
    assert tags(text) == [["Parus major"], ["Picus viridis"]]


def test_sonycs_verified_row_overrules_the_volunteers():
    header = "sensor_id,audio_filename,annotator_id,1_engine_presence,8_dog_presence\n"
    rows = "1,a.wav,31,1,1\n1,a.wav,0,1,0\n1,a.wav,32,0,1\n2,b.wav,31,0,1\n2,b.wav,32,0,0\n"
    assert tags(header + rows) == [["1_engine_presence"], ["8_dog_presence"]]


def test_urbansound_has_its_groups_under_either_name_of_the_class():
    header = "slice_file_name,fsID,start,end,salience,fold,classID,class_name\n"
    listed = tagged(f"{header}a.wav,501,0,4,1,2,3,dog_bark\nb.wav,777,3,7,1,5,8,siren\n")
    assert [(file.classes, file.group) for file in listed] == [
        (("dog_bark",), "501"),
        (("siren",), "777"),
    ]


def test_json_in_a_cell_is_refused():
    with pytest.raises(InputError, match=r"tags\.csv, line 2: .* holds JSON"):
        tags('audio,label\na.wav,"[{""start"": 0.5, ""end"": 1.5, ""labels"": [""Dog""]}]"\n')


def test_birdnets_negative_folders_are_background():
    assert listing(["owl/1.wav", "-owl/2.wav", "Noise/3.wav"]) == (
        ["owl"],
        {"owl/1.wav": ("owl",), "-owl/2.wav": (), "Noise/3.wav": ()},
    )


def test_one_class_may_be_chosen():
    write({"tags.csv": "filename,tags\na.wav,owl\nb.wav,noise\n"})
    assert listing(FILES, tags="tags.csv", classes=["owl"]) == (
        ["owl"],
        {"a.wav": ("owl",), "b.wav": ()},
    )


@pytest.mark.parametrize("in_one_table", [False, True])
def test_ravens_path_tells_apart_files_of_one_name(in_one_table):
    columns = ["Begin Path", "Begin File", "File Offset (s)", "Species"]
    rows = {
        site: (1, 2, f"E:\\survey\\rec\\{site}\\0430.WAV", "0430.WAV", 1, label)
        for site, label in (("north", "wren"), ("south", "owl"))
    }
    by_site = {f"{site}/0430.Table.1.txt": raven(columns, row) for site, row in rows.items()}
    assert events(raven(columns, *rows.values()) if in_one_table else by_site, TWO_SITES) == {
        "north/0430.WAV": [("wren", 1, 2)],
        "south/0430.WAV": [("owl", 1, 2)],
    }


def test_birdnets_tables_from_another_machine_go_by_their_own_names():
    columns = ["Common Name", "Species Code", "Confidence", "Begin Path", "File Offset (s)"]
    labels = {
        f"{name}.BirdNET.selection.table.txt": raven(
            columns, (0, 3, "Wren", "wre1", 0.8, f"D:\\field\\{month}\\{name}.wav", 0)
        )
        for name, month in (("a", "may"), ("b", "june"))
    }
    assert events(labels) == {"a.wav": [("Wren", 0, 3)], "b.wav": [("Wren", 0, 3)]}


def test_a_text_that_holds_no_labels_is_named_and_passed_over(caplog):
    settings = "Segment length,Sample rate,Minimum confidence\n3.0,48000,0.25\n"
    results = "Start (s),End (s),Scientific name,Common name,Confidence,File\n0,3,Tyto,Owl,1,a.wav"
    labels = {"BirdNET_analysis_params.csv": settings, "a.BirdNET.results.csv": results}
    assert events(labels) == {"a.wav": [("Owl", 0, 3)]}
    assert "BirdNET_analysis_params.csv: passed over" in caplog.text
    with pytest.raises(InputError, match=r"setup\.csv: no header row names an onset"):
        events({"setup.csv": settings})
    assert events({}, bad_files="skip") == {"a.wav": [("Owl", 0, 3)]}
    assert "setup.csv: passed over" in caplog.text


def test_ravens_table_in_windows_1252():
    Path("a.txt").write_bytes(raven(["Species"], (1, 2, "Mésange bleue")).encode("cp1252"))
    assert events_of(read_labels(FILES, annotations="a.txt")[0]) == [("Mésange bleue", 1, 2)]


def test_a_quotation_mark_in_ravens_notes_is_only_text():
    rows = [(1, 2, '"faint', "wren"), (3, 4, 'a 5" dish', "owl"), (5, 6, 'end"', '"Gate, metal"')]
    assert events({"a.txt": raven(["Notes", "Species"], *rows)}) == {
        "a.wav": [("wren", 1, 2), ("owl", 3, 4), ("Gate, metal", 5, 6)]
    }


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("filename,start,end,primary_label\na.wav,00:01:01,0:01:02.5,wren\n", {}),
        ("file,onset,duration,label\na.wav,61,1.5,wren\n", {}),
        ("segment_id\tstart_time_seconds\tend_time_seconds\tlabel\na\t61\t62.5\twren\n", {}),
        ("INDIR,FOLDER,IN FILE,OFFSET,DURATION,AUTO ID*,MANUAL ID\nE:,,a.wav,61,1.5,x,wren\n", {}),
        (raven(["Begin File", "File Offset", "Species"], (71, 72.5, "a.wav", 61, "wren")), {}),
        (
            "Mai\nDatei,von,bis,Art\na.wav,61,62.5,wren\n",
            {"file": "Datei", "onset": "von", "offset": "bis", "label": "Art"},
        ),
        (
            "file,offset,length,label\na.wav,61,1.5,wren\n",
            {"onset": "offset", "duration": "length"},
        ),
    ],
)
def test_times_under_other_names_and_in_other_forms(text, columns):
    assert events(text, columns=columns) == {"a.wav": [("wren", 61, 62.5)]}


def test_times_under_unknown_names_are_asked_about():
    with pytest.raises(InputError, match=r"are von, bis, Art; .*\{onset: COLUMN, offset: COLUMN\}"):
        events({"a.txt": "von\tbis\tArt\n1\t2\twren\n"})


def test_timed_labels_have_groups_and_folds_and_a_misspelt_column_is_refused():
    write({"all.txt": "file,onset,offset,label,plot,part\na.wav,1,2,dog,North,2\n"})
    (file,) = read_labels(FILES, annotations="all.txt", columns={"group": "plot", "fold": "part"})
    assert (file.group, file.official_fold) == ("north", "2")
    with pytest.raises(InputError, match=r"columns\.group: all\.txt has no column 'plto'"):
        read_labels(FILES, annotations="all.txt", columns={"group": "plto"})


def test_a_named_column_need_only_be_in_one_of_the_tables():
    write({"labels/a.txt": "1\t2\tdog\n"})
    (file,) = tagged(
        "file,tags,plot\na.wav,cat,n\n", annotations="labels", columns={"group": "plot"}
    )
    assert (file.classes, file.group) == (("cat", "dog"), "n")


@pytest.mark.parametrize(
    ("sites", "owls", "is_grouped"),
    [("abcdabcd", (), True), ("abcabcab", (), False), ("abcdaaaa", range(4, 8), False)],
)
def test_sites_are_groups_if_every_class_is_at_enough_of_them(sites, owls, is_grouped, caplog):
    rows = [f"{n}.wav,dog{'|owl' * (n in owls)},{site}\n" for n, site in enumerate(sites)]
    text, files = "file,tags,Site\n" + "".join(rows), [f"{n}.wav" for n in range(8)]
    assert "".join(file.group for file in tagged(text, files)) == sites * is_grouped
    assert ("sites are not held out" in caplog.text) != is_grouped
    assert not any(file.group for file in tagged(text, files, columns={"ignore": "site"}))


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def tags_in(book):
    book.save("tags.xlsx")
    return [list(file.classes) for file in read_labels(FILES, tags="tags.xlsx")]


def test_a_merged_cell_counts_in_all_of_its_rows():
    book = workbook(["Tags"], ["file", "tags"], ["a.wav", "dog"], ["b.wav"])
    book.active.merge_cells("A1:B1")
    book.active.merge_cells("B3:B4")
    assert tags_in(book) == [["dog"], ["dog"]]


def test_a_hidden_worksheet_is_not_read():
    book = workbook(["file", "tags"], ["a.wav", "draft"])
    book.active.sheet_state = "hidden"
    book.active = book.create_sheet("Final")
    for row in (["file", "tags"], ["a.wav", "dog"]):
        book.active.append(row)
    assert tags_in(book) == [["dog"]]


@pytest.mark.parametrize(("cell", "cause"), [("=A2", "no stored value"), ("#REF!", "an error")])
@pytest.mark.parametrize("column", ["tags", "dog"])
def test_a_formula_without_a_value_is_named_where_it_matters(column, cell, cause):
    with pytest.raises(InputError, match=rf"tags\.xlsx, line 2: .*{cause}"):
        tags_in(workbook(["file", column, "cat"], ["a.wav", cell, 1]))
    assert tags_in(workbook(["file", "tags", "notes"], ["a.wav", "dog", cell])) == [["dog"]]


@pytest.mark.parametrize("other", ["Analyst", "Quality"])
def test_what_stands_beside_the_labels_of_one_table_is_no_label_in_another(other, caplog):
    unnamed = raven(["Annotation", other], (1, 2, "", "QX"), (3, 4, "", "QX"))
    named = {"b.txt": raven(["Annotation", other], (2, 3, "wren", "QX"))}
    for table in (unnamed, raven([other], (1, 2, "QX"), (3, 4, "QX"))):
        caplog.clear()
        assert events({"a.txt": table} | named) == {"a.wav": [], "b.wav": [("wren", 2, 3)]}
        assert "2 rows have no label, and count as no event: labels/a.txt" in caplog.text
    with pytest.raises(InputError, match="a.txt: it is not clear which column holds the label"):
        events({"a.txt": unnamed, "b.txt": raven(["Annotation"], (2, 3, "wren"))})


def test_a_selection_in_a_later_file_does_not_land_in_the_first():
    columns, first = ["File Offset (s)", "Species"], (1.00004, 2, 1, "owl")
    assert events({"a.txt": raven(columns, first)}) == {"a.wav": [("owl", 1, 1.99996)]}
    with pytest.raises(InputError, match="a.txt, line 3: .* later file of a sequence"):
        events({"a.txt": raven(columns, first, (9, 10, 3, "frog"))})


DAS = "name,start_seconds,stop_seconds\n"
AUDITION = "Name\tStart\tDuration\tTime Format\tType\tDescription\n"
CHIRPITY = (
    "File,Detection start,Detection end,Common name,Latin name,Confidence,Label,Comment,"
    "Call count,File offset,Start (s),Latitude,Longitude,Place,Model\n"
    "/data/audio/a.wav,{},{},rooster,Gallus gallus,confirmed,Song,,1,00:01:1.5,61.5,50,1,Yard,x\n"
)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a_annotations.csv", DAS + "rooster,61.5,62.25\ndog,,0.0\ncat,nan,nan\n"),
        ("a.csv", AUDITION + "rooster\t1:01.500\t0:00.750\tdecimal\tCue\tfar off\n"),
        ("a.csv", AUDITION + "rooster\t0:01:01.500\t0:00.750\tdecimal\tCue\t\n"),
        ("a.csv", AUDITION + "rooster\t2952000\t36000\t48000 Hz\tCue\t\n"),
        ("a.csv", AUDITION + "Marker 01\t1:01.500\t0:00.750\tdecimal\tCue\trooster\n"),
        ("export.csv", CHIRPITY.format("2024-03-31 01:59:59.500", "2024-03-31 03:00:00.250")),
        ("export.csv", CHIRPITY.format("2024-10-27 02:59:59.500", "2024-10-27 02:00:00.250")),
        ("export.csv", CHIRPITY.format("2024-05-01 23:59:59.500", "2024-05-02 00:00:00.250")),
    ],
)
def test_das_audition_and_chirpity_need_no_setting(name, text):
    assert events({name: text}) == {"a.wav": [("rooster", 61.5, 62.25)]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DAS + "dog,,3.5\n", "line 2: '' is no time"),
        (AUDITION + "dog\t00:00:01:15\t00:00:00:10\t30 fps\tCue\t\n", "line 2: .* to Decimal"),
        (CHIRPITY.format("2024-05-01 02:00", "2024-05-01 02:01"), "line 2: .* drop the seconds"),
        (CHIRPITY.format("2024-05-01 02:00:09", "2024-05-01 02:00:06"), "line 2: it ends before"),
    ],
)
def test_their_times_that_cannot_be_read_are_named(text, message):
    with pytest.raises(InputError, match=message):
        events({"a.csv": text})
