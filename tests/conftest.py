import functools
import http.server
import os
import sys
import threading
from pathlib import Path

import pytest
from hypothesis import settings

# Before numpy loads: tests run side by side, and small problems gain nothing from threads.
for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[name] = "1"
os.environ["no_proxy"] = "127.0.0.1"

settings.register_profile("quick", max_examples=25, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


class _Handler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        refusals = Path(self.directory, "refusals")
        count = len(refusals.read_text()) if refusals.exists() else 0
        if self.path.endswith("?busy") and count < 2:
            refusals.write_text("x" * (count + 1))
            self.send_error(503)
        else:
            super().do_GET()

    def send_header(self, keyword, value):
        if keyword != "Content-Length" or not self.path.endswith("?unsized"):
            super().send_header(keyword, value)

    def copyfile(self, source, outputfile):
        content = source.read()
        outputfile.write(content[: len(content) // 2] if self.path.endswith("?cut") else content)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path):
    """Serve a folder on loopback.

    An address that ends in ?cut breaks off half way, one in ?unsized states no length, and one in
    ?busy is refused twice.
    """
    folder = tmp_path / "served"
    folder.mkdir()
    handler = functools.partial(_Handler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.02,), daemon=True).start()
        yield folder, f"http://127.0.0.1:{httpd.server_port}"
        httpd.shutdown()


@pytest.fixture
def here(tmp_path, monkeypatch):
    """Work in an empty folder, as a user's study does."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def forget_plugins(monkeypatch):
    """Return a function that unregisters the plug-ins loaded since; the test's end does too."""
    from weaksound.core import plugins
    from weaksound.features.registry import KINDS
    from weaksound.models.registry import MODELS
    from weaksound.study import digests, weights

    built_in = [(registry, dict(registry)) for registry in (MODELS, KINDS)]

    def forget():
        for registry, entries in built_in:
            registry._entries = dict(entries)
        for cached in (plugins._import_file, plugins._installed, digests._digest, digests._parse):
            cached.cache_clear()
        weights.known_fingerprints.clear()

    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield forget
    forget()
