"""From a folder of audio to a checked table of recordings."""

import logging
import re
import unicodedata
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, dataclass
from itertools import pairwise
from pathlib import Path, PurePosixPath

import pandas as pd

from weaksound.corpus.catalogue import TAG_SEPARATOR, Corpus
from weaksound.corpus.discover import find_audio
from weaksound.corpus.probe import BadRecordingError, Probe, probe
from weaksound.corpus.tag_table import read_tag_table
from weaksound.errors import InputError
from weaksound.settings.corpus import CorpusSettings

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Entry:
    path: str
    label: str
    group: str = ""
    official_fold: str = ""
    exemplar: bool = False


def index_corpus(
    root: Path, name: str, settings: CorpusSettings, *, max_minutes: float, threads: int = 1
) -> Corpus:
    """List, label and check the recordings below `root`, for the entry ``corpora.<name>``."""
    key = f"corpora.{name}"
    files = find_audio(root)
    if not files:
        raise InputError(f"{key}.source: no WAV, FLAC, Ogg or MP3 file in {root}; correct it")
    if settings.tags:
        entries = _tagged_entries(files, root, Path(settings.tags).expanduser(), settings.pattern)
    else:
        entries = _event_entries(files, settings.pattern, key)
    if unused := sorted(set(files) - {entry.path for entry in entries}):
        reason = f"have no row in {settings.tags}" if settings.tags else f"miss {key}.pattern"
        logger.warning("%d audio files %s and are not used: %s, …", len(unused), reason, unused[0])

    classes = _choose_classes(entries, settings, key)
    entries = _restrict(entries, classes, tagged=bool(settings.tags))
    _check_counts(entries, classes, settings, key)
    if settings.exemplars:
        entries += _exemplar_entries(Path(settings.exemplars).expanduser(), classes, key)

    with ThreadPoolExecutor(threads) as pool:
        probes = [pool.submit(probe, root / e.path, max_minutes=max_minutes) for e in entries]
    table = _tabulate(entries, probes, root, settings, key)
    copies = ~table["exemplar"] & table["digest"].isin(table["digest"][table["exemplar"]])
    if copies.any():
        logger.warning("%d recordings are copies of exemplars, and only train", copies.sum())
    table = table[~copies].reset_index(drop=True)
    return Corpus(name, root, table, classes, tagged=bool(settings.tags))


def _match(pattern: str | None, path: str) -> dict[str, str] | None:
    """Return the named parts of `pattern` in `path`, or None if it does not match."""
    stem, dot, suffix = path.rpartition(".")
    match = re.search(pattern or "", path) or re.search(pattern or "", stem + dot + suffix.lower())
    return None if match is None else match.groupdict(default="")


def _event_entries(files: list[str], pattern: str | None, key: str) -> list[_Entry]:
    entries = []
    for path in files:
        if (parts := _match(pattern, path)) is None:
            continue
        label = unicodedata.normalize("NFC", parts.get("label", PurePosixPath(path).parent.name))
        if not label:
            raise InputError(
                f"{key}: {path} has no class; put it in a folder named after its class, "
                "or give a pattern with a (?P<label>…) part"
            )
        entries.append(_Entry(path, label, parts.get("group", ""), parts.get("fold", "")))
    if not entries:
        raise InputError(f"{key}.pattern matches no file; write it for paths such as {files[0]}")
    return entries


def _tagged_entries(files: list[str], root: Path, table: Path, pattern: str | None) -> list[_Entry]:
    entries = []
    for row in read_tag_table(table, files, root):
        if (parts := _match(pattern, row.path)) is not None:
            group = row.group or parts.get("group", "")
            label = TAG_SEPARATOR.join(row.tags)
            entries.append(_Entry(row.path, label, group, parts.get("fold", "")))
    return entries


def _choose_classes(entries: list[_Entry], settings: CorpusSettings, key: str) -> list[str]:
    found = {entry.label for entry in entries}
    if settings.tags:
        found = {tag for label in found for tag in label.split(TAG_SEPARATOR) if tag}
    wanted = {name.casefold(): name for name in settings.classes or found}
    classes = sorted(
        (name for name in found if name.casefold() in wanted), key=lambda n: (n.casefold(), n)
    )
    for first, second in pairwise(classes):
        if first.casefold() == second.casefold():
            raise InputError(f"{key}: the classes '{first}' and '{second}' differ only in case; "
                             "spell them alike")  # fmt: skip
    if absent := sorted(wanted.keys() - {name.casefold() for name in classes}):
        raise InputError(
            f"{key}.classes: no recording of {', '.join(wanted[name] for name in absent)}; "
            f"check {key}.source, or choose among {', '.join(sorted(found)[:50])}"
        )
    if len(classes) < (1 if settings.tags else 2):
        raise InputError(
            f"{key}: too few classes (found {', '.join(classes) or 'none'}); "
            "give each class a folder, or set pattern or tags"
        )
    return classes


def _restrict(entries: list[_Entry], classes: list[str], *, tagged: bool) -> list[_Entry]:
    """Drop events of other classes. A tagged recording stays, and only loses those tags."""
    kept = set(classes)
    if not tagged:
        return [entry for entry in entries if entry.label in kept]
    labels = ([t for t in entry.label.split(TAG_SEPARATOR) if t in kept] for entry in entries)
    return [
        _Entry(entry.path, TAG_SEPARATOR.join(tags), entry.group, entry.official_fold)
        for entry, tags in zip(entries, labels, strict=True)
    ]


def _check_counts(
    entries: list[_Entry], classes: list[str], settings: CorpusSettings, key: str
) -> None:
    found = Counter(entry.label for entry in entries)
    expected = {name.casefold(): count for name, count in (settings.counts or {}).items()}
    wrong = [
        f"{name} has {found[name]} recordings, not {expected[name.casefold()]}"
        for name in classes
        if expected.get(name.casefold(), found[name]) != found[name]
    ]
    if wrong:
        raise InputError(
            f"{key}.source does not hold {settings.title or 'the expected corpus'}: "
            f"{'; '.join(wrong)}. Get a whole copy, or give your data an entry of its own"
        )


def _exemplar_entries(folder: Path, classes: list[str], key: str) -> list[_Entry]:
    """Return the first recording of each class, named by its folder or else by itself."""
    first: dict[str, str] = {}
    for path in map(PurePosixPath, find_audio(folder)):
        name = unicodedata.normalize("NFC", path.parent.name or path.stem).casefold()
        first.setdefault(name, str(folder.absolute() / path))
    if absent := [name for name in classes if name.casefold() not in first]:
        raise InputError(
            f"{key}.exemplars: {folder} has no recording of {', '.join(absent)}; "
            "add <class>.wav or <class>/<any name>.wav for each"
        )
    return [_Entry(first[name.casefold()], name, exemplar=True) for name in classes]


def _tabulate(
    entries: list[_Entry],
    probes: list[Future[Probe]],
    root: Path,
    settings: CorpusSettings,
    key: str,
) -> pd.DataFrame:
    """Return a row per usable recording, and report all the others at once."""
    rows, faults, exemplar_is_bad = [], [], False
    for entry, probed in zip(entries, probes, strict=True):
        try:
            rows.append(asdict(entry) | asdict(probed.result()))
        except BadRecordingError as cause:
            faults.append(f"\n  {root / entry.path}: {cause}")
            exemplar_is_bad |= entry.exemplar
    if faults and (settings.bad_files == "stop" or exemplar_is_bad or not rows):
        fix = "" if exemplar_is_bad or not rows else f", or set {key}.bad_files: skip"
        raise InputError(f"{len(faults)} files cannot be used. Replace them{fix}.{''.join(faults)}")
    if faults:
        logger.warning("Leaving out %d files:%s", len(faults), "".join(faults))
    return pd.DataFrame(rows)
