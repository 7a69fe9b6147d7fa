"""Settings that say where recordings come from."""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, field_validator, model_validator

from weaksound.core.section import Listed, Section, Text


class Columns(Section):
    """Which columns of a corpus's tables hold what, where their names do not say."""

    file: Text | None = None
    tags: Listed[Text] = []
    label: Text | None = None
    group: Text | None = None
    fold: Text | None = None
    ignore: Listed[Text] = []


class CorpusSettings(Section):
    """One entry of ``corpora``."""

    source: Text | None = None
    synthetic_takes: Annotated[int, Field(ge=4, le=1000)] | None = None
    checksum: Annotated[str, Field(pattern=r"^(md5|sha1|sha256):[0-9a-fA-F]+$")] | None = None
    title: str | None = None
    homepage: str | None = None
    pattern: str | None = None
    classes: Annotated[list[Text], Field(min_length=2)] | None = None
    counts: dict[str, PositiveInt] | None = None
    folds: Annotated[int, Field(ge=2, le=100)] | None = None
    tags: Text | None = None
    annotations: Text | None = None
    verdicts: Text | None = None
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
            unknown = set(re.compile(pattern or "").groupindex) - {"label", "group", "fold"}
        except re.error as error:
            raise ValueError(f"is not a regular expression ({error}); correct it") from None
        if unknown:
            raise ValueError(f"names the part '{min(unknown)}'; use label, group or fold")
        return pattern

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if (self.source is None) == (self.synthetic_takes is None):
            raise ValueError(
                "give either source (a URL, an archive or a folder) or synthetic_takes"
            )
        if self.exemplars and not self.is_tagged:
            raise ValueError("exemplars goes with tags; an event corpus supplies its own")
        if self.verdicts and not self.is_tagged:
            raise ValueError("verdicts goes with tags or annotations; give one of those too")
        return self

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


class Limits(Section):
    """Sizes past which input is refused."""

    unpacked_gb: PositiveFloat = 50
    recording_minutes: PositiveFloat = 30
    mixture_hours: PositiveFloat = 500
