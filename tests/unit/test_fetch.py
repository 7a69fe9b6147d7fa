import hashlib
import io
import socket
import tarfile
import zipfile

import pytest

from weaksound.audio.discover import find_audio
from weaksound.core.errors import InputError
from weaksound.corpus.fetch import fetch
from weaksound.corpus.settings import CorpusSettings

MEMBERS = {"top/dög/a.wav": b"a" * 5000, "top/cat/b.WAV": b"b" * 5000}
CLUTTER = {"__MACOSX/top/._a.wav": b"x", "top/.DS_Store": b"x", "top/notes.txt": b"x"}


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    monkeypatch.setattr("pooch.core.time.sleep", lambda seconds: None)


def pack(path, members):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)
    else:
        with tarfile.open(path, "w:gz") as archive:
            for name, content in members.items():
                info = tarfile.TarInfo(name)
                info.size = len(content)
                archive.addfile(info, io.BytesIO(content))
    return path


def get(source, tmp_path, max_gb=1, **entry):
    settings = CorpusSettings(source=str(source), **entry)
    return fetch("mine", settings, tmp_path / "data/audio", max_gb=max_gb).sha256


def refused(source, tmp_path, message, **options):
    with pytest.raises(InputError, match=message):
        get(source, tmp_path, **options)
    assert not list((tmp_path / "data").iterdir())


@pytest.mark.parametrize("name", ["c.zip", "c.tar.gz"])
def test_download_unpacks_only_recordings_and_reports_the_sha256(server, tmp_path, name):
    folder, address = server
    content = pack(folder / name, MEMBERS | CLUTTER).read_bytes()
    checksum = f"md5:{hashlib.md5(content).hexdigest()}"
    sha256 = get(f"{address}/{name}", tmp_path, checksum=checksum)
    assert sha256 == hashlib.sha256(content).hexdigest()
    unpacked = tmp_path / "data/audio"
    assert find_audio(unpacked) == sorted(MEMBERS)
    assert sum(path.is_file() for path in unpacked.rglob("*")) == len(MEMBERS)


def test_no_network_says_where_to_get_the_file_and_how_to_use_it(tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{unused.getsockname()[1]}/c.zip"
        refused(address, tmp_path, r"from the home page.*mine: \{source", homepage="the home page")


def test_failed_downloads_are_never_kept(server, tmp_path):
    folder, address = server
    pack(folder / "c.zip", MEMBERS)
    (folder / "page.zip").write_text("<html>Please log in</html>")
    refused(f"{address}/c.zip?cut", tmp_path, "Could not download")
    refused(f"{address}/absent.zip", tmp_path, "HTTP 404")
    refused(f"{address}/page.zip", tmp_path, "not a whole zip or tar")
    refused(f"{address}/c.zip", tmp_path, "checksum", checksum="md5:00")
    refused(f"{address}/c.zip", tmp_path, "is over 1e-08 GB", max_gb=1e-8)


@pytest.mark.parametrize("name", ["c.zip", "c.tar.gz"])
def test_truncated_archive_is_refused(tmp_path, name):
    archive = pack(tmp_path / name, MEMBERS)
    archive.write_bytes(archive.read_bytes()[:150])
    refused(archive, tmp_path, "not a whole")


@pytest.mark.parametrize("name", ["c.zip", "c.tar.gz"])
@pytest.mark.parametrize("member", ["../../out.wav", "{tmp}/out.wav", "a\\..\\..\\..\\out.wav"])
def test_archive_cannot_write_outside_its_folder(tmp_path, name, member):
    archive = pack(tmp_path / name, MEMBERS | {member.format(tmp=tmp_path): b"x"})
    refused(archive, tmp_path, "points outside")
    assert not (tmp_path / "out.wav").exists()


def test_link_in_an_archive_is_refused(tmp_path):
    with tarfile.open(tmp_path / "c.tar", "w") as archive:
        link = tarfile.TarInfo("a.wav")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / "secret")
        archive.addfile(link)
    refused(tmp_path / "c.tar", tmp_path, "is a link")


@pytest.mark.parametrize("name", ["c.zip", "c.tar.gz"])
def test_unpacked_size_is_limited(tmp_path, name):
    archive = pack(tmp_path / name, {"a.wav": bytes(2_000_000)})
    refused(archive, tmp_path, "limits.unpacked_gb", max_gb=0.001)


def test_the_size_limit_holds_when_a_server_states_no_length(server, tmp_path):
    folder, address = server
    (folder / "c.zip").write_bytes(bytes(300_000))
    refused(f"{address}/c.zip?unsized", tmp_path, "is over 0.0001 GB", max_gb=1e-4)


def test_a_passing_fault_is_tried_again(server, tmp_path):
    folder, address = server
    content = pack(folder / "c.zip", MEMBERS).read_bytes()
    assert get(f"{address}/c.zip?busy", tmp_path) == hashlib.sha256(content).hexdigest()
    assert (folder / "refusals").read_text() == "xx"
