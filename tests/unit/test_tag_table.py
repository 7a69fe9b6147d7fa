import csv
import io

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import read_labels
from weaksound.core.errors import InputError
from weaksound.labels.facts import ListedFile

FILES = ["top/a.wav", "top/b.wav", "top/café {1}.WAV"]
EXPECTED = [
    ListedFile(FILES[0], ("cat", "dog")),
    ListedFile(FILES[1], ()),
    ListedFile(FILES[2], ("dog",)),
]
CLEAN = 'filename,tags\na.wav,"dog,cat"\nb.wav,\ncafé {1}.WAV,dog\n'


def read(tmp_path, text, files=FILES, encoding="utf-8", **entry):
    (tmp_path / "tags.csv").write_bytes(text.encode(encoding))
    return read_labels(files, tags=tmp_path / "tags.csv", **entry)


def tags_of(tmp_path, text, files=("a.wav", "b.wav"), **entry):
    return [list(row.classes) for row in read(tmp_path, text, list(files), **entry)]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "filename;tags\na.wav;dog,cat\nb.wav;\ncafé {1}.WAV;dog\n",
        'sep=;\nfilename;tags\na.wav;"dog;cat"\nb.wav\ncafé {1}.WAV;dog',
        "filename\tevent_labels\na.wav\tdog,cat\nb.wav\t\ncafé {1}.WAV\tdog\n",
        "Garden survey, 2026,\n\n" + CLEAN.replace("\nb", "\n\n,\n  \nb") + "\n\n",
        ' File Name , TAGS ,\n A.WAV , " dog ; cat "\nb.wav ,\ncafe\u0301 {1}.wav,dog\u00a0\n',
        "tags,file\ndog,a\nDog|cat,top\\a.wav\nNA,./top/b.wav\ndog,/audio/top/café {1}.WAV\n",
        ",path,labels\n0,a.wav,\"['dog', 'cat']\"\n1,b.wav,[]\n2,café {1}.WAV,['dog']\n",
        "file,dog,cat\na.wav,1,1\nb.wav,0,0\ncafé {1}.WAV,1,0\n",
        "file,dog,cat\na.wav,1E+00,+1\nb.wav,0.0,-1\ncafé {1}.WAV,present,absent\n",
        "file;dog;cat\na.wav;TRUE;x\nb.wav;;0,0\ncafé {1}.WAV;1,0;No\n",
    ],
)
def test_tables_as_people_save_them_give_the_clean_result(tmp_path, text):
    assert read(tmp_path, text) == EXPECTED


def test_groups_ignore_case(tmp_path):
    rows = read(tmp_path, "file,tags,Group\na.wav,dog,Site 1\nb.wav,cat,site 1\n")
    assert [row.group for row in rows] == ["site 1", "site 1"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "x.wav,dog\ny.wav,cat\n", r"line 5: 'x.wav' is not in /audio\n.*line 6: 'y.wav'"),
        ("file,tags\na.wav,dog,cat\n", "line 2: more cells than columns"),
        ("a.wav,dog\n", "no header row"),
        ("file,tags\n", "no rows"),
        ("file,tags,Tags\na.wav,dog,cat\n", "two columns are called 'tags'"),
        ("file,dog\na.wav,0.5\n", "line 2: '0.5' in the class column 'dog'"),
        ("clip,animal\na,dog\n", r"columns are clip, animal; set corpora.mine.columns: \{file"),
        ("file,animal\na.wav,dog\n", r"columns are file, animal; .*\{tags: \[COLUMN\]\}"),
        ("file,dog,wind speed\na.wav,1,12\n", r'\{ignore: \["wind speed"\]\}'),
        ("file,dog\na.wav,1\nb.wav,1\nb.wav,l\n", "line 4: 'l' in the class column"),
        ("file,class,species\na.wav,Aves,wren\n", "several columns could hold the classes"),
        ("file,category,dog\na.wav,urban,1\n", "several columns could hold the classes"),
        ("file,tags\nx/top/a.wav,dog\ny/top/a.wav,cat\n", "'x/top/a.wav' is not in"),
        ("file,tags,group\na.wav,dog,x\nb.wav,dog,\n", "no group, such as top/b.wav"),
        ("file,tags,group\na.wav,dog,x\na.wav,cat,y\n", "two groups"),
        ('file,tags\na.wav,"dog\nb.wav,cat\n', "quotation marks"),
    ],
)
def test_faults_name_the_table_and_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=f"(?s)tags.csv.*{message}"):
        read(tmp_path, text)


def test_a_name_that_fits_two_files_is_not_guessed(tmp_path):
    with pytest.raises(InputError, match="could be x/a.wav or y/a.wav"):
        read(tmp_path, "file,tags\na.wav,dog\n", ["x/a.wav", "y/a.wav"])


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_other_encodings_give_the_clean_result(tmp_path, encoding):
    assert read(tmp_path, CLEAN, encoding=encoding) == EXPECTED


def test_a_file_that_is_no_text_is_named(tmp_path):
    with pytest.raises(InputError, match=r"tags\.csv: it is not text"):
        read(tmp_path, "PK\3\4\0\0")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("filename,label\na.wav,1\nb.wav,0\n", [["label"], []]),
        ("filename,label\na.wav,2\nb.wav,0\n", [["2"], ["0"]]),
        (
            "filename,labels\na.wav,\"['Gate, metal', 'Dog']\"\nb.wav,['Dog']\n",
            [["Dog", "Gate, metal"], ["Dog"]],
        ),
        (
            """file,tags\na.wav,"[""Cetti's warbler"" 'owl']"\nb.wav,['']\n""",
            [["Cetti's warbler", "owl"], []],
        ),
        ('filename,tags\na.wav,"dog,NA"\nb.wav,rain;None;?\n', [["dog"], ["rain"]]),
        ("filename,fold,category\na.wav,1,dog\nb.wav,2,rain\n", [["dog"], ["rain"]]),
        (
            "file,start_time,end_time,wren,robin\na.wav,0,1,1,0\nb.wav,0,1,0,1\n",
            [["wren"], ["robin"]],
        ),
        ("filename,dog,rain,remarks\na.wav,1,0,windy\nb.wav,0,1,\n", [["dog"], ["rain"]]),
        ("filename,dog,weather,checked\na.wav,1,wet,1\nb.wav,0,,1\n", [["dog"], []]),
        (
            "filename,dog_presence,siren_presence\na.wav,1,-1\nb.wav,0,1\n",
            [["dog_presence"], ["siren_presence"]],
        ),
        (
            "primary_label,secondary_labels,filename\nwren,['robin'],a.wav\nrobin,[],b.wav\n",
            [["robin", "wren"], ["robin"]],
        ),
        ("file,tag 1,tag 2\na.wav,dog,rain\nb.wav,rain,\n", [["dog", "rain"], ["rain"]]),
        ("filename,tags\naudio/a.wav,dog\nb.wav,rain\n", [["dog"], ["rain"]]),
        ("filename,tags\nC:\\old\\a.wav,dog\nC:\\old\\b.wav,rain\n", [["dog"], ["rain"]]),
        ("itemid,hasbird\na,1\nb,0\n", [["hasbird"], []]),
        (",wren,robin\na.wav,1,0\nb.wav,0,1\n", [["wren"], ["robin"]]),
        ("Recording, spring\nfile,tags\na.wav,dog\nb.wav,path\n", [["dog"], ["path"]]),
    ],
)
def test_no_column_or_placeholder_becomes_a_class(tmp_path, text, expected):
    assert tags_of(tmp_path, text) == expected


LAYOUTS = {
    "ESC-50": (
        "filename,fold,target,category,esc10,src_file,take\n1-7-A-0.wav,1,0,dog,True,7,A",
        ListedFile("1-7-A-0.wav", ("dog",), "7"),
    ),
    "UrbanSound8K": (
        "slice_file_name,fsID,start,end,salience,fold,classID,class\n7-3.wav,7,0.0,0.3,1,5,3,dog_bark",
        ListedFile("fold5/7-3.wav", ("dog_bark",), "7"),
    ),
    "FSD50K": (
        'fname,labels,mids,split\n64760,"Guitar,Music","/m/0342h,/m/04rlf",train',
        ListedFile("64760.wav", ("Guitar", "Music")),
    ),
    "BirdCLEF": (
        "primary_label,secondary_labels,type,latitude,common_name,rating,filename\n"
        "wren,\"['owl', 'jay']\",['call'],4.3,Wren,5.0,wren/XC1.ogg",
        ListedFile("train_audio/wren/XC1.ogg", ("jay", "owl", "wren")),
    ),
    "DESED": (
        "filename\tevent_labels\nY-a_30.000_40.000.wav\tDog,Speech",
        ListedFile("Y-a_30.000_40.000.wav", ("Dog", "Speech")),
    ),
    "SONYC-UST": (
        "split,sensor_id,audio_filename,annotator_id,borough,8-1_dog_presence,8-1_dog_proximity,"
        "1_engine_presence\ntrain,4,04_1.wav,1,1,1,near,0\ntrain,4,04_1.wav,0,1,-1,-1,0",
        ListedFile("04_1.wav", ("8-1_dog_presence",), "4"),
    ),
    "AudioSet": (
        "# Segments csv created on a Sunday\n# num_ytids=1, num_segs=1, num_unique_labels=2\n"
        "# YTID, start_seconds, end_seconds, positive_labels\n"
        '--ab_12-cdE, 30.000, 40.000, "/m/1,/t/2"',
        ListedFile("Y--ab_12-cdE_30.000_40.000.wav", ("/m/1", "/t/2")),
    ),
    "opensoundscape": (
        "file,start_time,end_time,wren,owl\n./x/a.wav,0.0,3.0,True,False\n./x/a.wav,3.0,6.0,0,1",
        ListedFile("x/a.wav", ("owl", "wren")),
    ),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_public_layouts_are_read_as_they_are(tmp_path, name):
    text, expected = LAYOUTS[name]
    assert read(tmp_path, text, [expected.path, "other.wav"]) == [expected]


def test_the_columns_setting_settles_a_doubt(tmp_path):
    text = "Survey,2026\nclip,first,second,owl,site,part\na,dog,rain,1,N,1\nb,,,0,S,2\n"
    columns = {"file": "Clip", "tags": ["first", "second", "owl"], "group": "site", "fold": "part"}
    assert read(tmp_path, text, ["a.wav", "b.wav"], columns=columns) == [
        ListedFile("a.wav", ("dog", "owl", "rain"), "n", "1"),
        ListedFile("b.wav", (), "s", "2"),
    ]
    assert tags_of(tmp_path, "file,dog,far\na.wav,1,1\n", columns={"ignore": "far"}) == [["dog"]]
    with pytest.raises(InputError, match=r"columns\.tags: .* no column 'third'; it has file, dog"):
        tags_of(tmp_path, "file,dog\na.wav,1\n", columns={"tags": "third"})


def test_what_is_passed_over_is_named(tmp_path, caplog):
    text = "filename,dog,remarks\na.wav,1,windy\nb.wav,0,\ngone.wav,1,\n"
    assert tags_of(tmp_path, text, bad_files="skip") == [["dog"], []]
    assert "ignoring the columns remarks" in caplog.text
    assert "line 4: 'gone.wav' is not in" in caplog.text


def test_a_workbook_gives_its_first_table_and_a_broken_one_is_named(tmp_path, caplog):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    for row in (["file", "dog"], [412.0, True], [413, 0]):
        (book["Tags"] if "Tags" in book else book.create_sheet("Tags")).append(row)
    book.save(path := tmp_path / "tags.xlsx")
    assert [row.classes for row in read_labels(["412.wav", "413.wav"], tags=path)] == [("dog",), ()]
    assert "only Tags is read" in caplog.text
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(InputError, match=r"tags\.xlsx: not a whole"):
        read_labels(["412.wav"], tags=path)


NAMES = ["dog", "Cetti's warbler", "mésange", "=1+1", "a (b)", "雨", "2 cats"]


@settings(max_examples=150)
@given(
    truth=st.lists(st.sets(st.sampled_from(NAMES)), min_size=1, max_size=5).filter(any),
    layout=st.sampled_from(
        [",", "; ", "|", "python", "long", ("1", "0"), ("x", ""), ("TRUE", "FALSE")]
    ),
    separator=st.sampled_from([",", ";", "\t", "xlsx"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    case=st.sampled_from([str, str.upper, str.title]),
    title=st.sampled_from([[], [["Garden survey"], []], [["Tags, by file", "2026"]]]),
    newline=st.sampled_from(["\n", "\r\n"]),
    padding=st.sampled_from(["", " "]),
    random=st.randoms(use_true_random=False),
)
def test_a_table_says_the_same_however_it_is_saved(
    tmp_path_factory, truth, layout, separator, quoting, case, title, newline, padding, random
):
    files = [f"clip {number}.wav" for number in range(len(truth))]
    header, rows = [case("filename"), case("tags")], []
    for file, tags in zip(map(case, files), map(sorted, truth), strict=True):
        if isinstance(layout, tuple):
            header[1:] = NAMES
            rows.append([file, *(layout[name not in tags] for name in NAMES)])
        elif layout == "long":
            rows += [[file, tag] for tag in tags or ["NA"]]
        else:
            rows.append([file, repr(tags) if layout == "python" else layout.join(tags)])
    rows += [[], [""] * len(header)]
    order = random.sample(range(len(header)), len(header))
    rows = [header, *random.sample(rows, len(rows))]
    rows = title + [[row[i] + padding for i in order] if row else [] for row in rows]

    path = tmp_path_factory.mktemp("table") / f"tags.{'xlsx' if separator == 'xlsx' else 'csv'}"
    if separator == "xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for cell in (cell for row in book.active.rows for cell in row if cell.value):
            cell.data_type = "s"
        book.save(path)
    else:
        text = io.StringIO()
        csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=newline).writerows(
            rows
        )
        path.write_bytes(text.getvalue().encode("utf-8-sig"))
    assert [set(row.classes) for row in read_labels(files, tags=path)] == truth
