"""Getting a corpus from a URL or an archive."""

from pathlib import Path
from typing import NamedTuple

import pooch
import requests
from tqdm import tqdm

from weaksound.core.errors import InputError
from weaksound.core.storage import staged_folder
from weaksound.corpus.archives import unpack
from weaksound.corpus.settings import CorpusSettings

_CONNECT_AND_READ_SECONDS = (5, 60)


class Fetched(NamedTuple):
    """What an archive turned out to be."""

    sha256: str
    unpacked_gb: float


def fetch(name: str, settings: CorpusSettings, folder: Path, *, max_gb: float) -> Fetched:
    """Unpack the entry's archive into `folder`."""
    assert settings.source is not None
    with staged_folder(folder) as staging:
        download = staging / ".download"
        archive = download if settings.is_remote else Path(settings.source).expanduser()
        if settings.is_remote:
            _download(name, settings, download, max_gb)
        if settings.checksum:
            algorithm, expected = settings.checksum.lower().split(":")
            if (found := pooch.file_hash(str(archive), algorithm)) != expected:
                raise InputError(
                    f"corpora.{name}.checksum: {settings.source} has the {algorithm} {found}, not "
                    f"{expected}; get it again, or set checksum: null if you packed it yourself"
                )
        size = unpack(archive, staging, source=settings.source, max_gb=max_gb)
        sha256 = str(pooch.file_hash(str(archive)))
        download.unlink(missing_ok=True)
    return Fetched(sha256, size / 1e9)


def _download(name: str, settings: CorpusSettings, path: Path, max_gb: float) -> None:
    class LimitedProgress(tqdm):  # type: ignore[misc]
        """pooch reports every chunk to its progress bar, which can therefore stop a download."""

        received = 0

        def update(self, n: int = 1) -> None:
            self.received += n
            if max(self.total or 0, self.received) > max_gb * 1e9:
                raise InputError(
                    f"{settings.source} is over {max_gb:g} GB; raise limits.unpacked_gb"
                )
            super().update(n)

        def reset(self, total: int | None = None) -> None:
            self.received = 0
            super().reset(total)

    progress = LimitedProgress(total=1, unit="B", unit_scale=True, disable=None)
    downloader = pooch.HTTPDownloader(progressbar=progress, timeout=_CONNECT_AND_READ_SECONDS)
    try:
        downloader(settings.source, str(path), None)
    except requests.RequestException as error:
        response = error.response
        cause = type(error).__name__ if response is None else f"HTTP {response.status_code}"
        raise InputError(
            f"Could not download {settings.source} ({cause}). "
            f"Get the archive from {settings.homepage or 'that address'} on any machine, then add "
            f"--config 'corpora={{{name}: {{source: /path/to/the/archive}}}}'"
        ) from None
