"""As much of Hugging Face's protocol as a download needs, on loopback."""

import hashlib
import http.server
import json
import re
from urllib.parse import urlsplit


def commit_of(revision):
    return hashlib.sha1(revision.encode()).hexdigest()


class Hub(http.server.ThreadingHTTPServer):
    """Serves the repository some/encoder, with a folder for each revision."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder, self.is_gated, self.downloaded = folder, False, []


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        pattern = r"(?:/api/models)?/some/encoder/(revision|tree|resolve)/([^/]+)/?(.*)"
        if not (asked := re.fullmatch(pattern, urlsplit(self.path).path)):
            return self._answer(401, {"X-Error-Code": "RepoNotFound"})
        action, revision, name = asked.groups()
        folders = self.server.folder.iterdir()
        if not (found := [own for own in folders if revision in (own.name, commit_of(own.name))]):
            return self._answer(404, {"X-Error-Code": "RevisionNotFound"})
        folder, commit = found[0], commit_of(found[0].name)
        if action == "revision":
            return self._answer(200, {}, json.dumps({"id": "some/encoder", "sha": commit}).encode())
        if action == "tree":
            files = [
                {"type": "file", "path": path.name, "size": path.stat().st_size, "oid": _oid(path)}
                for path in folder.iterdir()
            ]
            return self._answer(200, {}, json.dumps(files).encode())
        # A gated repository shows its list of files to anyone, and withholds the files.
        if self.server.is_gated:
            return self._answer(401, {"X-Error-Code": "GatedRepo"})
        if self.command == "GET":
            self.server.downloaded.append(name)
        headers = {"X-Repo-Commit": commit, "ETag": f'"{_oid(folder / name)}"'}
        return self._answer(200, headers, (folder / name).read_bytes())

    def do_HEAD(self):
        self.do_GET()

    def _answer(self, status, headers, body=b""):
        self.send_response(status)
        for key, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(key, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


def _oid(path):
    return hashlib.sha1(path.read_bytes()).hexdigest()
