"""Writing answers into a user's table, and adding those of an offline page."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from pydantic import ValidationError

from helpers import answers_in, room_for
from weaksound.cli.main import main
from weaksound.core.errors import InputError
from weaksound.labels import answer_table
from weaksound.labels.answer_lines import OutdatedEditError
from weaksound.labels.answer_table import AnswerTable
from weaksound.labels.edits import AnswerRow, Edit
from weaksound.labels.sheet import read_sheet
from weaksound.labels.verdicts import header_merit

TABLE = Path("verdicts.csv")


@pytest.fixture(autouse=True)
def in_a_study(here):
    Path("season").mkdir()
    for name in "abc":
        Path(f"season/{name}.wav").touch()
    entry = {"archive": "season", "verdicts": str(TABLE)}
    Path("my.yaml").write_text(json.dumps({"corpus": "mine", "corpora": {"mine": entry}}))


def row(name, present, answered="", **more):
    values = {"filename": f"{name}.wav", "class": "dog", "seconds": 1.5, "answered": answered}
    return AnswerRow(**values | {"present": present} | more)


def edit(before, after):
    AnswerTable(TABLE).edit([Edit(before=before, after=after)])


def said(table=TABLE):
    return [
        f"{file[0]} {'yes' if present else 'no'}" for file, _, _, present, *_ in answers_in(table)
    ]


def test_a_table_keeps_its_title_its_separator_its_notes_and_its_unsure_rows():
    text = (
        'Notes of "May\n\nPresent;Class;File;Seconds;Note;;\nY;dog;a.wav;1,5;"faint,  far\nand é"\n'
        "?;dog;b.wav;1,5;=odd\nPresent;Class;File;Seconds;Note\nn;dog;c.wav;1,5;"
    )
    TABLE.write_text(text, encoding="cp1252", newline="\r\n")
    edit(row("a", True), row("a", False, "noon", listener="=me"))
    edit(None, row("b", True, onset=1.2, offset=1.9))
    edit(row("c", False), None)
    assert TABLE.read_text("cp1252") == (
        'Notes of "May\n\n'
        "Present;Class;File;Seconds;Note;onset;offset;recording_id;listener;answered\n"
        'no;dog;a.wav;1,5;"faint,  far\nand é";;;;\'=me;noon\n'
        "?;dog;b.wav;1,5;=odd\nPresent;Class;File;Seconds;Note\nyes;dog;b.wav;1,5;;1,2;1,9;;;\n"
    )
    assert [(label.listener, label.onset) for label in AnswerTable(TABLE).read()] == [
        ("=me", 1.5),
        ("", 1.2),
    ]


def test_undoing_a_removal_brings_back_the_note():
    TABLE.write_text("filename,class,seconds,present,note\na.wav,dog,1,yes,windy\n")
    table = AnswerTable(TABLE)
    removed = AnswerRow.of(*table.read())
    table.edit([Edit(before=removed)])
    assert said() == []
    table.edit([Edit(after=removed)])
    assert TABLE.read_text().splitlines()[1].startswith("a.wav,dog,1,yes,windy,")


@pytest.mark.parametrize(
    ("rows", "notes", "answers"),
    [
        ('b,dog,1,no,"far\na,dog,1.5,no,5" away', ['"far', '5" away'], ["b no", "a yes", "c no"]),
        ('a,dog,1.5,no,\nb,dog,1,no,"far', ["", '"far'], ["a yes", "b no", "c no"]),
        ("a,dog,1.5,yes,wind\na,dog,1.5,no,bark", ["wind / bark"], ["a yes", "c no"]),
    ],
)
def test_a_change_between_tabs_keeps_every_note(rows, notes, answers):
    text = "filename,class,seconds,present,note\n" + rows.replace(",dog", ".wav,dog")
    TABLE.write_text(text.replace(",", "\t"))
    edit(row("a", False), row("a", True, "noon"))
    edit(None, row("c", False))
    assert said() == answers
    assert read_sheet(TABLE, header_merit).column(4) == [*notes, ""]


def test_an_open_quotation_and_a_foreign_code_page_survive_an_answer():
    saved = 'filename;class;seconds;present;note\na.wav;dog;0:01,234;no;"собака'.encode("cp1251")
    TABLE.write_bytes(saved)
    edit(None, row("b", True, seconds=2.345))
    edit(row("a", False, seconds=1.234), row("a", True, seconds=1.234))
    assert [(label.moment, label.present) for label in AnswerTable(TABLE).read()] == [
        (1.234, True),
        (2.345, True),
    ]
    with pytest.raises(InputError, match="save it as UTF-8"):
        edit(None, row("c", True, listener="Иван"))
    assert ";собака;" in TABLE.read_text("cp1251")


def test_an_edit_is_made_once_and_never_over_a_row_that_has_changed():
    first, second = row("a", True, "1"), row("a", False, "2")
    for before, after in [(None, first)] * 2 + [(first, second)] * 2:
        edit(before, after)
    assert said() == ["a no"]
    TABLE.write_text(TABLE.read_text().replace(",no,", ",yes,"))
    for after in (None, first):
        with pytest.raises(OutdatedEditError, match="dog in a.wav at 1.5 s"):
            edit(second, after)
    assert said() == ["a yes"]


def test_a_save_from_an_editor_during_a_write_is_kept(monkeypatch):
    edit(None, row("a", True))
    sync, by_hand = answer_table.os.fsync, ["b.wav,dog,1,no\n"]

    def save_meanwhile(file):
        if by_hand:
            TABLE.write_text(TABLE.read_text() + by_hand.pop())
        sync(file)

    monkeypatch.setattr(answer_table.os, "fsync", save_meanwhile)
    edit(None, row("c", True))
    assert said() == ["a yes", "b no", "c yes"]


def test_many_writers_a_link_and_a_full_disk_lose_nothing():
    (real := Path("season/real.csv")).touch(0o640)
    TABLE.symlink_to(real)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: edit(None, row("a", True, str(n))), range(12)))
    with pytest.raises(OSError, match="too large"), room_for(100):
        edit(None, row("b", True))
    assert (said(real), real.stat().st_mode & 0o777) == (["a yes"] * 12, 0o640)


def test_what_a_table_cannot_hold_is_refused():
    with pytest.raises(ValidationError, match="cannot hold"):
        row("a", True, **{"class": "#REF!"})
    with pytest.raises(InputError, match="save it as CSV"):
        AnswerTable(Path("verdicts.xlsx"))
    TABLE.write_text("filename,class,seconds,present\na.wav,dog,1,perhaps\n")
    with pytest.raises(InputError, match="line 2: 'perhaps'"):
        edit(None, row("b", True))


def saved(name, changes, table="verdicts", corpus="mine"):
    edits = [
        Edit(id=str(n), before=old, after=new).model_dump() for n, (old, new) in enumerate(changes)
    ]
    content = {"format": "weaksound.answers 1", "corpus": corpus, "table": table, "edits": edits}
    Path(name).write_text(json.dumps(content))
    return name


def add(*files):
    return main(["add", *files, "--configfile", "my.yaml"])


GIVEN = [(None, row(name, False, name)) for name in "abc"]
CORRECTED = [(old, row(old.filename[0], True, "later")) for _, old in GIVEN]


@pytest.mark.parametrize("order", [("old", "new"), ("new", "old"), ("new", "new", "old")])
def test_an_older_save_and_a_newer_one_give_the_corrections_in_any_order(order):
    saved("old", GIVEN)
    saved("new", GIVEN + CORRECTED)
    assert add(*order) == 0
    assert said() == ["a yes", "b yes", "c yes"]


def test_a_row_that_was_edited_by_hand_does_not_come_back_and_a_change_keeps_its_note():
    add(saved("old", GIVEN))
    header, _, second, third = TABLE.read_text().splitlines()
    TABLE.write_text(f"{header},note\n{second.replace('dog', 'fox')}\n{third},windy\n")
    add("old", saved("new", [*GIVEN, CORRECTED[2]]))
    assert TABLE.read_text().splitlines()[1:] == [
        "b.wav,fox,1.5,no,,,,,b",
        "c.wav,dog,1.5,yes,,,,,later,windy",
    ]


def test_an_old_pages_answers_reach_a_packed_source_and_a_contradiction_is_named(capsys):
    Path("tags.csv").write_text("filename,tags\na.wav,dog\nb.wav,\n")
    Path("packed.zip").touch()
    entry = {"source": "packed.zip", "tags": "tags.csv", "verdicts": str(TABLE)}
    Path("my.yaml").write_text(json.dumps({"corpus": "mine", "corpora": {"mine": entry}}))
    edit(None, row("a", True))
    assert add(saved("old", [(None, row("a", False)), (None, row("b", False))])) == 0
    assert said() == ["a yes", "b no"]
    assert "line 2 says otherwise" in capsys.readouterr().out


def test_a_page_with_few_answers_never_cuts_the_table():
    TABLE.write_text(
        "filename,class,seconds,present\n" + "".join(f"a.wav,dog,{n},no\n" for n in range(110))
    )
    add(saved("few", GIVEN[1:]))
    assert len(said()) == 112


def test_an_audits_answers_go_to_the_audit_and_no_other_file_is_taken(capsys):
    TABLE.touch()
    assert add(saved("audit", GIVEN, table="audit")) == 0
    assert said(Path("mine.audit.csv")) == ["a no", "b no", "c no"]
    for file, cause in (
        ("mine.audit.csv", "not a file of answers"),
        (saved("theirs", GIVEN, corpus="theirs"), "on the corpus theirs"),
        (saved("namesake", [(None, row("z", True))]), "none of its recordings"),
    ):
        assert add(saved("good", GIVEN), file) == 1
        assert cause in capsys.readouterr().err
    assert not TABLE.read_text()
