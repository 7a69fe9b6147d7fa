"""``weaksound add``: put the answers that an offline page has saved into the study's tables."""

import argparse
from itertools import takewhile
from pathlib import Path

from weaksound.cli.run import snakemake_command
from weaksound.core.errors import InputError
from weaksound.labels.answer_table import AnswerTable
from weaksound.listening.adding import SavedAnswers, add_answers, contradicted
from weaksound.study.launch import Launch
from weaksound.study.loading import table_of
from weaksound.study.settings import Study
from weaksound.study.verdicts import has_any_file, ledger_of


def add(arguments: list[str]) -> int:
    """Check every file, and then add each."""
    parser = argparse.ArgumentParser(
        "weaksound add",
        description="Add answers that were saved from an offline page. None is added twice.",
        epilog="The options of `weaksound run`, such as --configfile owl.yaml, follow the files.",
    )
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE")
    names = list(takewhile(lambda argument: not argument.startswith("-"), arguments))
    files = parser.parse_args(names or arguments[:1]).files
    saved = {file: SavedAnswers.read(file) for file in files}
    study = Launch.enter(snakemake_command(arguments[len(names) :])).study()
    for file, answers in saved.items():
        _check(file, answers, study)
    for file, answers in saved.items():
        table = AnswerTable(table_of(study, answers.table))
        count = add_answers(answers, table, ledger_of(study, answers.table))
        earlier = len(answers.edits) - count
        print(f"{file}: {count} answers or changes went to {table.path}; {earlier} had gone before")
        for row in contradicted(answers, table):
            print(f"{row.line} says otherwise than the page did, and stays as it is")
    return 0


def _check(file: Path, saved: SavedAnswers, study: Study) -> None:
    """Refuse another study's answers, though it may have the same name."""
    if saved.corpus != study.corpus:
        raise InputError(
            f"{file}: its answers are on the corpus {saved.corpus}, not {study.corpus}; give that "
            "study's --configfile"
        )
    asked = set(ledger_of(study, saved.table).read().values())
    rows = [row for edit in saved.edits for row in (edit.before, edit.after) if row]
    if asked and all(row.recording_id for row in rows):
        is_ours = any(row.recording_id in asked for row in rows)
    else:
        is_ours = has_any_file(study, [row.filename for row in rows])
    if rows and not is_ours:
        raise InputError(
            f"{file}: this study has asked about none of its recordings, such as "
            f"{rows[0].filename}; add it to the study whose page it was saved from"
        )
