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

_CONNECT_AND_READ_SECONDS = (30, 120)
_RETRIES, _CHUNK_BYTES = 4, 1 << 16
_PASSING_FAULTS = (408, 425, 429)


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
    def refuse_over_limit(size: int) -> None:
        if size > max_gb * 1e9:
            raise InputError(f"{settings.source} is over {max_gb:g} GB; raise limits.unpacked_gb")

    def attempt(url: str, partial: str, _: object) -> None:
        with requests.get(url, stream=True, timeout=_CONNECT_AND_READ_SECONDS) as response:
            if 400 <= (status := response.status_code) < 500 and status not in _PASSING_FAULTS:
                raise _failure(name, settings, f"HTTP {status}")
            response.raise_for_status()
            refuse_over_limit(total := int(response.headers.get("Content-Length", 0)))
            bar = tqdm(total=total or None, unit="B", unit_scale=True, disable=None)
            with bar, open(partial, "wb") as file:
                for chunk in response.iter_content(_CHUNK_BYTES):
                    bar.update(file.write(chunk))
                    refuse_over_limit(file.tell())

    # pooch tries again, after a growing pause, whenever `attempt` raises one of requests' errors.
    urls = {path.name: settings.source}
    fetcher = pooch.Pooch(path.parent, "", {path.name: None}, urls, retry_if_failed=_RETRIES)
    try:
        fetcher.fetch(path.name, downloader=attempt)
    except requests.RequestException as error:
        response = error.response
        cause = type(error).__name__ if response is None else f"HTTP {response.status_code}"
        raise _failure(name, settings, cause) from None


def _failure(name: str, settings: CorpusSettings, cause: str) -> InputError:
    return InputError(
        f"Could not download {settings.source} ({cause}). "
        f"Get the archive from {settings.homepage or 'that address'} on any machine, then add "
        f"--config 'corpora={{{name}: {{source: /path/to/the/archive}}}}'"
    )
