"""The jobs that store the vectors of an archive, and of exemplars."""

import json
from pathlib import Path

from weaksound.core.contents import digest_of
from weaksound.core.storage import write_text
from weaksound.labels.ledger import Ledger
from weaksound.models.stored import StoredModel
from weaksound.store.axes import AxesFiles
from weaksound.store.filling import RowMaker, filling
from weaksound.store.listing import BranchListing, read_branch
from weaksound.store.receipt import Receipt
from weaksound.store.sources import by_key, sources_of
from weaksound.store.tracking import Tracker
from weaksound.store.tree import WHOLE


def archive_features(
    root: str,
    axes: list[AxesFiles],
    shard_folder: str,
    forget: list[str],
    *,
    model: str | None,
    listing: Path,
    ledgers: list[Ledger],
    version: str,
    device: str,
    receipt: Path,
) -> None:
    """Store the shards of one branch of the archive, which its `listing` names.

    Their vectors lie on the study's `axes`, or else on those of a stored `model`. With neither,
    the shards only list their recordings.
    """
    asked_about = {recording for ledger in ledgers for recording in ledger.read().values()}
    maker = _maker(axes, model, version, device)
    _store(root, read_branch(listing), Path(shard_folder), maker, receipt, forget, asked_about)


def exemplar_features(
    files: list[str],
    axes: list[AxesFiles],
    model: Path | None,
    *,
    version: str,
    device: str,
    receipt: Path,
) -> None:
    """Store the exemplars in one shard, and keep none that has been taken away."""
    listing = BranchListing(0, {WHOLE: dict.fromkeys(files, "")})
    _store("", listing, receipt.parent, _maker(axes, model, version, device), receipt, ["*"], set())


def _maker(axes: list[AxesFiles], model: str | Path | None, version: str, device: str) -> RowMaker:
    if model:
        return RowMaker(by_key(sources_of(StoredModel.load(Path(model))).values()), version, device)
    return RowMaker(by_key(files.load() for files in axes), version, device)


def _store(
    root: str,
    listing: BranchListing,
    folder: Path,
    maker: RowMaker,
    receipt: Path,
    forget: list[str],
    asked_about: set[str],
) -> None:
    shard_files, contents, unread = [], [], []
    for shard, paths in listing.shards.items():
        with filling(file := folder / f"{shard}.h5", maker) as filler:
            tracker = Tracker(filler, root, shard, listing.edition, forget)
            for path in paths:
                tracker.add(path)
            tracker.add_absent(asked_about)
        held = [
            (recording.path, recording.key, recording.fault, recording.state, recording.notes)
            for recording in filler.writer.recordings
        ]
        shard_files.append(str(file))
        contents.append(digest_of(json.dumps([maker.origin, held])))
        unread += [str(Path(root, path)) for path in tracker.unread]
    written = Receipt(shard_files, digest_of(contents), unread)
    write_text(receipt, json.dumps(written._asdict()))
