from pathlib import Path

import pytest

from weaksound.core.errors import InputError
from weaksound.corpus.tag_table import TaggedFile, read_tag_table

FILES = ["top/a.wav", "top/b.wav", "top/café {1}.WAV"]
EXPECTED = [
    TaggedFile(FILES[0], ["cat", "dog"], ""),
    TaggedFile(FILES[1], [], ""),
    TaggedFile(FILES[2], ["dog"], ""),
]
CLEAN = 'filename,tags\na.wav,"dog,cat"\nb.wav,\ncafé {1}.WAV,dog\n'


def read(tmp_path, text, files=FILES, encoding="utf-8"):
    (tmp_path / "tags.csv").write_bytes(text.encode(encoding))
    return read_tag_table(tmp_path / "tags.csv", files, Path("/audio"))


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
        (CLEAN + "x.wav,dog\ny.wav,cat\n", r"line 5: 'x.wav' is not in /audio\n  line 6: 'y.wav'"),
        ("file,tags\na.wav,dog,cat\n", "line 2: more cells than columns"),
        ("a.wav,dog\n", "no header row"),
        ("file,tags\n", "no rows"),
        ("file,tags,Tags\na.wav,dog,cat\n", "two columns are called 'tags'"),
        ("file,dog\na.wav,0.5\n", "line 2: '0.5' in the class column 'dog'"),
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
def test_other_encodings_are_named(tmp_path, encoding):
    with pytest.raises(InputError, match="save it as 'CSV UTF-8'"):
        read(tmp_path, CLEAN, encoding=encoding)
