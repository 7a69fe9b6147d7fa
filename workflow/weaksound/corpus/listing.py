"""Which files of a folder a corpus uses, and what its paths or its table say about them."""

import logging
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path, PurePosixPath

from weaksound.audio.discover import find_audio
from weaksound.core.errors import InputError
from weaksound.corpus.labelled import labelled_files
from weaksound.corpus.settings import CorpusSettings
from weaksound.labels.exemplars import find_exemplars
from weaksound.labels.facts import ListedFile
from weaksound.labels.label import timed

logger = logging.getLogger(__name__)

# BirdNET's four names for a folder with no events, and that of Google's Speech Commands.
_BACKGROUND = re.compile(r"background|noise|silence|other|_?background[ _-]noise_?", re.IGNORECASE)


@dataclass(frozen=True)
class Listing:
    """A corpus's files, and all of their classes."""

    entries: list[ListedFile]
    classes: list[str]
    tagged: bool

    @property
    def has_only_positives(self) -> bool:
        """Whether its one class is in every recording, so that nothing shows what it is not."""
        return len(self.classes) == 1 and all(
            e.classes and not timed(e.labels) for e in self.entries
        )


def list_corpus(root: Path, name: str, settings: CorpusSettings) -> Listing:
    """List and label the recordings below `root`, for the entry ``corpora.<name>``."""
    key, root = f"corpora.{name}", root.expanduser()
    files = find_audio(root)
    if not files:
        raise InputError(f"{key}.source: no audio file in {root}; correct it")
    if settings.is_tagged:
        entries = _tagged_entries(
            labelled_files(settings, key, files, root), settings.source_pattern
        )
    else:
        entries = _with_background(_event_entries(files, settings.source_pattern, key), settings)
    unused = sorted(set(files) - {entry.path for entry in entries})
    if unused and not _is_in_archive(root, settings):
        table = settings.tags or settings.annotations
        reason = f"are not in {table}" if table else f"miss {key}.pattern"
        logger.warning(
            "%d audio files %s and are not used: %s, … To search them, set %s.archive",
            *(len(unused), reason, unused[0], key),
        )

    classes = _choose_classes(entries, settings, key)
    entries = _restrict(entries, classes, tagged=settings.is_tagged)
    _check_counts(entries, classes, settings, key)
    if settings.exemplars and settings.is_tagged:
        entries += _exemplar_entries(Path(settings.exemplars), classes)
    listing = Listing(entries, classes, tagged=settings.is_tagged)
    if listing.has_only_positives and not settings.archive:
        raise InputError(
            f"{key}: every recording has the one class '{classes[0]}', so nothing shows what it "
            "is not. Add recordings without it (rows with no tag, or a folder called background), "
            f"or keep these in a folder and name unheard recordings as {key}.archive"
        )
    return listing


def classes_in_paths(root: Path, name: str, settings: CorpusSettings) -> set[str]:
    """Return the classes of a corpus that has no table of labels."""
    entries = _event_entries(find_audio(root), settings.source_pattern, f"corpora.{name}")
    return {label for entry in entries for label in entry.classes}


def _is_in_archive(root: Path, settings: CorpusSettings) -> bool:
    """Whether the files below `root` are surveyed, even those that nobody has labelled."""
    archive = Path(settings.archive).expanduser().resolve() if settings.archive else None
    return archive is not None and root.resolve().is_relative_to(archive)


def _match(pattern: str | None, path: str) -> dict[str, str] | None:
    """Return the named parts of `pattern` in `path`, or None if it does not match."""
    pattern, path = (unicodedata.normalize("NFC", text) for text in (pattern or "", path))
    stem, dot, suffix = path.rpartition(".")
    match = re.search(pattern, path) or re.search(pattern, stem + dot + suffix.lower())
    return None if match is None else match.groupdict(default="")


def _event_entries(files: list[str], pattern: str | None, key: str) -> list[ListedFile]:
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
        entries.append(ListedFile(path, (label,), parts.get("group", ""), parts.get("fold", "")))
    if not entries:
        raise InputError(f"{key}.pattern matches no file; write it for paths such as {files[0]}")
    return entries


def _with_background(entries: list[ListedFile], settings: CorpusSettings) -> list[ListedFile]:
    """Take the class off the recordings of background, unless the user has listed it as one."""
    listed = {_folded(name) for name in settings.classes or ()}
    found = {name for entry in entries for name in entry.classes}
    # BirdNET keeps the sounds that are not a class in a folder such as -owl.
    negatives = found & {f"-{name}" for name in found}
    names = negatives | set(filter(_BACKGROUND.fullmatch, found))
    if names := {name for name in names if _folded(name) not in listed}:
        logger.warning(
            "%s: taken as background, and not as a class; to make it one, list it under classes",
            ", ".join(sorted(names)),
        )
    return [replace(e, classes=()) if e.classes[0] in names else e for e in entries]


def _tagged_entries(labelled: list[ListedFile], pattern: str | None) -> list[ListedFile]:
    entries = []
    for file in labelled:
        if (parts := _match(pattern, file.path)) is not None:
            group = file.group or parts.get("group", "")
            fold = file.official_fold or parts.get("fold", "")
            entries.append(replace(file, group=group, official_fold=fold))
    return entries


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _choose_classes(entries: list[ListedFile], settings: CorpusSettings, key: str) -> list[str]:
    found = {name for entry in entries for name in entry.classes}
    wanted = {_folded(name): name for name in settings.classes or found}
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
    if not classes:
        raise InputError(f"{key}: found no class; give each a folder, or set pattern or tags")
    return classes


def _restrict(entries: list[ListedFile], classes: list[str], *, tagged: bool) -> list[ListedFile]:
    """Drop events of other classes. A tagged recording stays, and only loses those tags."""
    kept = set(classes)
    return [
        replace(
            e,
            classes=tuple(c for c in e.classes if c in kept),
            labels=tuple(label for label in e.labels if label.name in kept),
        )
        for e in entries
        if tagged or kept.issuperset(e.classes)
    ]


def _check_counts(
    entries: list[ListedFile], classes: list[str], settings: CorpusSettings, key: str
) -> None:
    found = Counter(name for entry in entries for name in entry.classes)
    expected = {_folded(name): count for name, count in (settings.counts or {}).items()}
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


def _exemplar_entries(folder: Path, classes: list[str]) -> list[ListedFile]:
    """Return the first exemplar of each of the classes that has any."""
    first: dict[str, str] = {}
    for path, name in find_exemplars(folder).items():
        # The leading "./" tells it from a recording of the corpus with the same relative path.
        first.setdefault(
            name.casefold(), f"{'' if str(folder)[0] in '/~' else './'}{folder / path}"
        )
    shown = [name for name in classes if name.casefold() in first]
    return [ListedFile(first[name.casefold()], (name,), exemplar=True) for name in shown]
