"""Putting the server together, and running it."""

import html
import logging
import os
import secrets
import sys
import threading
import webbrowser
from pathlib import Path

import waitress

from weaksound.audio.chosen_channel import hearing
from weaksound.core.errors import InputError
from weaksound.labels.answer_table import AnswerTable
from weaksound.labels.label import VERDICT_SECONDS
from weaksound.listening.page.rendering import render
from weaksound.listening.queues import QUEUES
from weaksound.server.app import create_app
from weaksound.server.desk import MOST_SECONDS, Desk
from weaksound.server.foreman import Foreman
from weaksound.server.tables import Tables
from weaksound.study import sources
from weaksound.study.launch import Launch
from weaksound.study.loading import table_of
from weaksound.study.searching import asking_model
from weaksound.study.settings import Study
from weaksound.study.steps.pages import page_context, suspect_files


def serve(launch: Launch, port: int, *, opens: bool) -> None:
    """Serve a study on loopback until Ctrl-C."""
    study = launch.study()
    sources.check_ownership(study)
    if not (study.entry.is_tagged or study.entry.archive):
        raise InputError(
            f"corpora.{study.corpus}: there is nothing to listen to; give it tags or an archive"
        )
    verdicts, audit = (
        AnswerTable(table_of(study, "verdicts")),
        AnswerTable(table_of(study, "audit")),
    )
    for table in (verdicts, audit) if study.entry.audit else (verdicts,):
        if not table.path.exists():
            table.edit([])
    study = launch.study()
    context, foreman = page_context(study), Foreman(launch, verdicts.path)
    desk = Desk(foreman, Tables(verdicts, audit, context.takes_new_classes), context.calendar)
    data = {
        "title": study.title,
        "queues": {name: QUEUES[name]._asdict() for name in _queues_of(study)},
        "tables": {"verdicts": str(verdicts.path), "audit": str(audit.path)},
        "takesNewClasses": context.takes_new_classes,
        "margin": VERDICT_SECONDS,
        "mostSeconds": MOST_SECONDS,
        "listener": os.environ.get("USER", ""),
    }
    secret = secrets.token_urlsafe(24)
    app = create_app(desk, render(data, served=True), secret)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        server = waitress.create_server(app, host="127.0.0.1", port=port, threads=8)
    except OSError as error:
        raise InputError(
            f"--port: {port} cannot be used ({error.strerror}); choose another"
        ) from None
    address = f"http://127.0.0.1:{server.effective_port}/{secret}/"
    stop_learning = foreman.start()
    print(f"Listening at {address}\nAnswers go to {verdicts.path}. Ctrl-C stops.", flush=True)
    threading.Thread(target=_repeat, args=(address, foreman.has_built), daemon=True).start()
    if opens:
        _open(address, study.folder / "listen.html")
    try:
        with hearing(study.entry.channel):
            server.run()
    finally:
        stop_learning()


def _queues_of(study: Study) -> list[str]:
    names = ["suspects"] * bool(suspect_files(study)) + ["search"] * bool(asking_model(study))
    return names + ["presence", "audit"] * bool(study.entry.archive)


def _repeat(address: str, has_built: threading.Event) -> None:
    """Print it again once Snakemake has finished, whose lines may have pushed it out of sight."""
    has_built.wait()
    print(f"Listening at {address}", file=sys.stderr)


def _open(address: str, file: Path) -> None:
    """Go by a private file, since other users of the machine can read a browser's command line."""
    file.parent.mkdir(parents=True, exist_ok=True)
    file.unlink(missing_ok=True)
    file.touch(0o600)
    file.write_text(f'<meta http-equiv="refresh" content="0; url={html.escape(address)}">')
    threading.Thread(target=webbrowser.open, args=(file.absolute().as_uri(),), daemon=True).start()
