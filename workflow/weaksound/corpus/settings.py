"""Settings that say where recordings come from."""

import os
import re
import unicodedata
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, field_validator, model_validator

from weaksound.audio.provenance import PATTERN_PARTS, Clock, Offset
from weaksound.audio.start_times import CLOCK_PARTS
from weaksound.core.section import Section, Text
from weaksound.labels.named_columns import Columns

LEAST_GROUPS = 4
"""Those that a class must be in, to be learned and measured with groups held out."""
_LABEL_PARTS = ("label", "group", "fold")


class CorpusSettings(Section):
    """One entry of ``corpora``."""

    source: Text | None = None
    synthetic_takes: Annotated[int, Field(ge=4, le=1000)] | None = None
    checksum: Annotated[str, Field(pattern=r"^(md5|sha1|sha256):[0-9a-fA-F]+$")] | None = None
    title: str | None = None
    homepage: str | None = None
    pattern: str | None = None
    classes: Annotated[list[Text], Field(min_length=1)] | None = None
    counts: dict[str, PositiveInt] | None = None
    folds: Annotated[int, Field(ge=2, le=100)] | None = None
    tags: Text | None = None
    annotations: Text | None = None
    verdicts: Text | None = None
    audit: Text | None = None
    archive: Text | None = None
    timezone: Offset | None = None
    clocks: dict[Text, Clock] = {}
    channel: PositiveInt | Literal["mix"] | None = None
    columns: Columns = Columns()
    exemplars: Text | None = None
    bad_files: Literal["stop", "skip"] = "stop"
    copies: Literal["similar", "identical"] = "similar"

    @field_validator("source")
    @classmethod
    def _holds_no_password(cls, source: str | None) -> str | None:
        # Settings are copied into logs and reports, which get passed around.
        if re.match(r"https?://[^/]*@", source or "", re.IGNORECASE):
            raise ValueError("holds a user name or password; move them to ~/.netrc")
        return source

    @field_validator("pattern")
    @classmethod
    def _names_known_groups(cls, pattern: str | None) -> str | None:
        try:
            parts = _parts_of(pattern)
        except re.error as error:
            raise ValueError(f"is not a regular expression ({error}); correct it") from None
        if unknown := parts - {*_LABEL_PARTS, *PATTERN_PARTS}:
            known = ", ".join((*_LABEL_PARTS, *PATTERN_PARTS))
            raise ValueError(f"names the part '{min(unknown)}'; use {known}")
        if parts & set(CLOCK_PARTS) and not parts >= set(CLOCK_PARTS[:4]):
            raise ValueError("a time needs at least the parts year, month, day and hour; add them")
        return pattern

    @field_validator("clocks")
    @classmethod
    def _are_spelt_as_paths(cls, clocks: dict[str, Clock]) -> dict[str, Clock]:
        keys = (unicodedata.normalize("NFC", key).replace("\\", "/").strip("/") for key in clocks)
        return dict(zip(keys, clocks.values(), strict=True))

    @field_validator("channel", mode="before")
    @classmethod
    def _is_a_channel(cls, channel: object) -> object:
        if channel is not None and not re.fullmatch(r"[1-9]\d*|mix", str(channel)):
            raise ValueError(f"should be a number from 1 (the left), or mix, not {channel!r}")
        return channel

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        is_only_an_archive = self.archive and not self.synthetic_takes and not self.is_tagged
        if (self.source is None) == (self.synthetic_takes is None) and not is_only_an_archive:
            raise ValueError(
                "give either source (a URL, an archive or a folder) or synthetic_takes"
            )
        for name in ("exemplars", "verdicts"):
            if getattr(self, name) and not (self.is_tagged or self.archive):
                raise ValueError(f"{name} goes with tags, annotations or an archive; give one too")
        if self.audit and not self.archive:
            raise ValueError("audit goes with an archive; give one too")
        if _are_one(self.audit, self.verdicts):
            raise ValueError("audit and verdicts are one file; an audit's answers must never train")
        return self

    @property
    def has_corpus(self) -> bool:
        """Whether it has labelled recordings, and not only an archive."""
        is_unheard = self.exemplars and not self.is_tagged and _are_one(self.source, self.archive)
        return bool(self.source or self.synthetic_takes) and not is_unheard

    @property
    def searches(self) -> bool:
        """Whether its final models may learn more than its labels say."""
        return bool(self.archive or self.exemplars or self.verdicts)

    @property
    def archive_pattern(self) -> str | None:
        """The pattern, if it says anything about the archive's files."""
        return self.pattern if _parts_of(self.pattern) & set(PATTERN_PARTS) else None

    @property
    def source_pattern(self) -> str | None:
        """The pattern, unless it names only sites and times, and so is only for the archive."""
        names_labels = _parts_of(self.pattern) & set(_LABEL_PARTS)
        return None if self.archive_pattern and not names_labels else self.pattern

    @property
    def is_tagged(self) -> bool:
        """Whether tables say what is in its recordings, as opposed to their paths."""
        return bool(self.tags or self.annotations)

    @property
    def has_official_folds(self) -> bool:
        """Whether its paths or its table give each recording a fold."""
        return "(?P<fold>" in (self.pattern or "") or bool(self.columns.fold)

    @property
    def is_remote(self) -> bool:
        """Whether the source has to be downloaded."""
        return (self.source or "").lower().startswith(("http://", "https://"))


def _are_one(path: str | None, other: str | None) -> bool:
    if not path or not other:
        return False
    return os.path.realpath(os.path.expanduser(path)) == os.path.realpath(os.path.expanduser(other))


def _parts_of(pattern: str | None) -> set[str]:
    return set(re.compile(pattern or "").groupindex)


class Limits(Section):
    """Sizes past which input is refused."""

    unpacked_gb: PositiveFloat = 50
    recording_minutes: PositiveFloat = 30
    mixture_hours: PositiveFloat = 500
