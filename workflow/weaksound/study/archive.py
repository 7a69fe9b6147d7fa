"""A study's archive as planning sees it: its files in shards, and the model that surveys it."""

import json
import os
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from weaksound.audio.discover import find_all_audio
from weaksound.core.contents import digest_of, stamp_of
from weaksound.core.errors import InputError
from weaksound.core.section import suggest
from weaksound.features.registry import KINDS, FeatureKind
from weaksound.models.detector_settings import LinearSettings
from weaksound.released.shards import vectors_of
from weaksound.store import listing
from weaksound.store.listing import Branch, Shards
from weaksound.store.shard import shards_in
from weaksound.store.sources import VECTORS_VERSION
from weaksound.store.tree import WHOLE, branch_of, plan_shards
from weaksound.study.settings import Study, once_per_study
from weaksound.study.sources import users_file

_LEVELS_IN_A_BATCH = 3
"""Scoring stored vectors is quicker than starting a job, so one job takes up to 2³ shards."""

_LISTING = "the listing that a compute node reads"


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
    version: int = VECTORS_VERSION
    """Of the vectors that it reads."""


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
    if _LISTING in study.remembered:
        files = (listing_file(study, branch) for branch in branches(study))
        return {n: paths for file in files for n, paths in listing.read_branch(file).shards.items()}
    key, root = f"corpora.{study.corpus}.archive", archive_root(study)
    with users_file(key, root, folder=True) as folder:
        # An archive may hold the working directory. Exported clips and exemplars are no recordings.
        clips = map(os.path.expanduser, filter(None, [study.folder.parent, study.entry.exemplars]))
        left_out = tuple(f"{os.path.relpath(excluded, root)}/" for excluded in clips)
        names = [name for name in find_all_audio(folder) if not name.startswith(left_out)]
    if not names:
        raise InputError(f"{key}: no audio file in {root}; correct it")
    name_of = {os.path.join(root, name): name for name in names}
    stamps = {path: stamp_of(path) for path in name_of}
    sizes = {path: int(stamp.partition(":")[0] or 0) for path, stamp in stamps.items()}
    return {
        shard: {name_of[path]: stamps[path] for path in paths}
        for shard, paths in plan_shards(
            sizes, [int(file.stem) for file in stored_shards(study)]
        ).items()
    }


@once_per_study
def branches(study: Study) -> dict[int, Branch]:
    """Return the parts of the archive that one job each stores."""
    if _LISTING in study.remembered:
        return listing.read_index(listing_folder(study))
    return listing.branches_of(archive_shards(study))


def use_listing(study: Study) -> None:
    """Take the archive's files from the manifest's listing, as a compute node does.

    Hundreds of jobs then do not each list the archive, and all see it as the plan did.
    """
    if study.entry.archive and listing_folder(study).exists():
        study.remembered[_LISTING] = True


def listing_folder(study: Study) -> Path:
    """Return where the manifest's job lists the files of each branch."""
    return study.folder / "archive/listing"


def listing_file(study: Study, branch: int) -> Path:
    """Return the list of one branch's files."""
    return listing_folder(study) / f"{branch}.json"


def shard_folder(study: Study, *, has_vectors: bool) -> Path:
    """Return where shards lie. A model that stores no vectors leaves those of others alone."""
    return study.folder / ("archive/features" if has_vectors else "archive/recordings")


def stored_shards(study: Study) -> list[Path]:
    """Return the files of the shards that earlier runs have stored."""
    folders = (shard_folder(study, has_vectors=has_vectors) for has_vectors in (False, True))
    return [folder / f"{shard}.h5" for folder in folders for shard in sorted(shards_in(folder))]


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
    """Return the branches of each batch, which is named after a shard that they were cut from."""
    members = defaultdict(list)
    levels = _LEVELS_IN_A_BATCH if surveyor(study).has_vectors else 0
    for number, branch in branches(study).items():
        members[branch_of(max(min(branch.shards) >> levels, WHOLE))].append(number)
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
        vectors_of([source.spec for source in sources], VECTORS_VERSION),
    )
