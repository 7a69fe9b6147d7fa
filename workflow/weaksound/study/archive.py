"""A study's archive as planning sees it: its files in shards, and the model that surveys it."""

import json
import os
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from weaksound.audio.discover import find_audio
from weaksound.core.contents import digest_of, stamp_of
from weaksound.core.errors import InputError
from weaksound.core.section import suggest
from weaksound.features.registry import KINDS, FeatureKind
from weaksound.models.detector_settings import LinearSettings
from weaksound.store.tree import WHOLE, plan_shards
from weaksound.study.settings import Study, once_per_study
from weaksound.study.sources import users_file

_LEVELS_IN_A_BATCH = 3
"""Scoring stored vectors is quicker than starting a job, so one job takes up to 2³ shards."""

Shards = dict[int, dict[str, str]]
"""For each shard, the stamp of each file, by its path below the archive."""


class Surveyor(NamedTuple):
    """What planning needs to know about the model that surveys the archive."""

    name: str
    """One of the study's models, or else the path of a stored one."""
    kinds: list[FeatureKind]
    code: list[str | type | None]
    """The classes that score."""
    has_vectors: bool
    """Whether all that it reads is vectors. Other features are too large to store."""
    stored_rows: str | None = None
    """For a stored model, a digest of its features and axes."""


def archive_root(study: Study) -> str:
    """Return the archive's folder."""
    if study.entry.archive is None:
        raise InputError(
            f"corpora.{study.corpus}.archive: this target needs a folder of recordings to survey; "
            "give one"
        )
    return os.path.expanduser(study.entry.archive)


@once_per_study
def archive_shards(study: Study) -> Shards:
    """List the archive, and divide it. No audio is read."""
    key, root = f"corpora.{study.corpus}.archive", archive_root(study)
    with users_file(key, root, folder=True) as folder:
        # An archive may hold the working directory. Exported clips and exemplars are no recordings.
        clips = map(os.path.expanduser, filter(None, [study.folder.parent, study.entry.exemplars]))
        left_out = tuple(f"{os.path.relpath(own, root)}/" for own in clips)
        names = [name for name in find_audio(folder) if not name.startswith(left_out)]
    if not names:
        raise InputError(f"{key}: no audio file in {root}; correct it")
    name_of = {os.path.join(root, name): name for name in names}
    stamps = {path: stamp_of(path) for path in name_of}
    sizes = {path: int(stamp.partition(":")[0] or 0) for path, stamp in stamps.items()}
    return {
        shard: {name_of[path]: stamps[path] for path in paths}
        for shard, paths in plan_shards(sizes).items()
    }


def use_listing(study: Study, listing: Path) -> None:
    """Take the shards from the manifest's `listing`, as a compute node does.

    Hundreds of jobs then do not each list the archive, and all see it as the plan did.
    """
    if study.entry.archive and listing.exists():
        shards = json.loads(listing.read_bytes())["shards"]
        study.remembered[archive_shards] = {int(shard): files for shard, files in shards.items()}


def digest_stamps(stamps: object) -> str:
    """Return a digest of files' names and stamps. A name need not be valid text."""
    return digest_of(json.dumps(stamps))


def dimensions_of(study: Study, model: str) -> int | None:
    """Return how many axes a model projects whole recordings on, if it does."""
    settings = study.settings_of(model)
    streams = study.form_of(model, whole_recordings=True).streams
    return settings.dimensions if isinstance(settings, LinearSettings) and streams else None


@once_per_study
def surveyor(study: Study) -> Surveyor:
    """Return the model of ``survey.model``."""
    name = study.surveying
    if name not in study.model_names:
        return _stored_surveyor(study, name)
    forms = study.forms_behind(name, whole_recordings=True)
    return Surveyor(
        name,
        [KINDS[form.features] for form in forms],
        [form.code for form in forms],
        all(dimensions_of(study, member) for member in study.members(name) or [name]),
    )


@once_per_study
def batches(study: Study) -> dict[int, list[int]]:
    """Return the shards of each batch, which is named after the shard that they were cut from."""
    members = defaultdict(list)
    levels = _LEVELS_IN_A_BATCH if surveyor(study).has_vectors else 0
    for shard in archive_shards(study):
        members[max(shard >> levels, WHOLE)].append(shard)
    return members


def _stored_surveyor(study: Study, name: str) -> Surveyor:
    # Late, because other plans need no model's code.
    from weaksound.models.stored import StoredModel
    from weaksound.store.sources import rows_digest, sources_of

    if not (path := Path(name).expanduser()).is_file():
        fix = suggest(name, study.model_names) if name.isidentifier() else "correct it"
        raise InputError(f"survey.model: there is no file {path}, and no such model; {fix}")
    model = StoredModel.load(path)
    if not model.scores_frames:
        raise InputError(f"{path}: it scores whole clips only; use a model that gives times")
    model.decoder.overridden(**study.survey.decoding)  # so that an unknown class shows at once
    sources = sources_of(model).values()
    return Surveyor(
        str(path),
        [KINDS.stored(source.spec["kind"], path) for source in sources],
        [type(member.model) for member in model.members.values()],
        all(source.projection for source in sources),
        rows_digest(sources),
    )
